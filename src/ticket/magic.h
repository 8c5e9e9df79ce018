// How tickets and archives begin. The shim includes this file, so it needs no library.
#pragma once

#include <string_view>

namespace cairn {

constexpr std::string_view ticketMagic = "cairn ticket\n";
constexpr size_t ticketMagicOffset = 64; ///< Right behind the ELF header.

constexpr std::string_view archiveMagic = "!<arch>\n";
constexpr std::string_view thinArchiveMagic = "!<thin>\n";

} // namespace cairn
