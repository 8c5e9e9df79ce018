// The shim's part in resolving tickets. When a process opens a ticket or an archive, the shim asks
// cairn for a file to read in its place. So the linker sees every path as the command spells it,
// however it came by the path.
//
// Each message is an empty one of support/channel.h, and carries a descriptor:
//
//   shim to cairn, on the socket that all processes share:  a socket for this one question
//   shim to cairn, on that socket:                          the file that was opened
//   cairn to shim:                                          its stand-in, or the socket's end
#pragma once

namespace cairn::shim {

/// `fd` has just been opened for reading. Leaves errno alone.
void swapTickets(int fd);

} // namespace cairn::shim
