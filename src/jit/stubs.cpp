#include "jit/stubs.h"

#include "runtime/board.h"

#include <llvm/Support/EndianStream.h>
#include <llvm/Support/MathExtras.h>

namespace cairn::jit {

std::string stubCode(llvm::Triple::ArchType architecture) {
  std::string code;
  llvm::raw_string_ostream out(code);
  llvm::support::endian::Writer writer(out, llvm::endianness::little);
  if (architecture == llvm::Triple::x86_64) {
    out << "\x4c\x8d\x1d\xf9\xff\xff\xff"; // lea -7(%rip), %r11
    out << "\x41\xff\xa3";                 // jmp *-slotDistance(%r11)
    writer.write(static_cast<uint32_t>(-runtime::slotDistance));
  } else {
    static_assert(runtime::slotDistance == 0x1000'0000);
    writer.write(ArrayRef<uint32_t>{
        0x1000'0010, // adr x16, .
        0xd2a2'0011, // mov x17, slotDistance
        0xcb11'0211, // sub x17, x16, x17
        0xc8df'fe31, // ldar x17, [x17]
        0xd61f'0220, // br x17
    });
  }
  code.resize(llvm::alignTo(code.size(), stubAlignment));
  return code;
}

} // namespace cairn::jit
