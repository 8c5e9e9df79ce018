#include "fragments/suitability.h"

#include <gtest/gtest.h>

namespace cairn::fragments {
namespace {

TEST(Suitability, LetsOrdinaryAssemblyPass) {
  for (const StringRef code :
       {"", "cpuid", "rep; nop", ".byte 0x0f, 0x31", "1: jmp 1b\n\t.P2ALIGN 4", "jmp .Lend${:uid}",
        ".Lend${:uid}: nop", ".pushsection .note.x, \"a\"; .quad 1f - .; .popsection\n1:",
        ".cfi_undefined rip", "vaddps %xmm0, %xmm1, %xmm2 # add. them"})
    EXPECT_FALSE(reachesBeyondFunction(code)) << code.str();
}

TEST(Suitability, FindsDirectivesThatOutlastTheirFunction) {
  for (const StringRef code :
       {".macro m\n.endm", "nop; .set X, 1", "x = 1", "label: .incbin \"f\"",
        "nop\n\t.Include \"f\"", "/* why */ .globl f", "$(.weak f$|nop$)", ".ifndef once",
        ".cfi_sections .debug_frame", ".loc 1 1", "nop\r.symver f, f@V1"})
    EXPECT_TRUE(reachesBeyondFunction(code)) << code.str();
}

} // namespace
} // namespace cairn::fragments
