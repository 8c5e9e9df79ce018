// A ticket is a small ELF object that stands for one in the store.
//
// It defines the object's global symbols in their order, so an archive of tickets has the index
// that the objects would give it, and a plain linker extracts the same members. It then fails: the
// ticket's .init_array, which no linker drops, points to a hidden symbol that nothing defines, and
// that symbol's name says what to do. A second reference to it cannot fit its field, which stops a
// linker that has been told to ignore undefined symbols.
//
//   ticket  := elf-header "cairn ticket\n" checksum:u64le payload:string elf-sections
//
// The checksum (XXH3) covers all that follows it, so a ticket that objcopy or strip has edited is
// not taken for the object as it was. See support/serial.h for `string`.
#pragma once

#include "support/error.h"

#include <string>

namespace cairn {

/// `name` is for the linker's message. Nothing for bytes that a ticket cannot stand for: all but
/// x86-64 ELF objects, and those that LTO, a debugger or clang (-gmodules) would open by
/// themselves.
std::optional<std::string> makeTicket(StringRef object, StringRef name, StringRef payload);

bool isTicket(StringRef bytes);

/// Fails if the ticket is not as it was made.
Expected<std::string> payloadOf(StringRef ticket);

} // namespace cairn
