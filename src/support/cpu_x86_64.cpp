#include "support/cpu.h"

#include <array>
#include <cstdint>

#include <cpuid.h>

namespace cairn {
namespace {

struct Leaf {
  uint32_t number;
  uint32_t subleaf;
  /// Of EAX, EBX, ECX and EDX. They leave out the bits that number the core.
  std::array<uint32_t, 4> masks{~0U, ~0U, ~0U, ~0U};
};

constexpr std::array<uint32_t, 4> cacheMasks{0x3fff, ~0U, ~0U, ~0U};

// The leaves that LLVM's Host.cpp and GCC's driver-i386.cc and cpuinfo.h read: vendor, model,
// features, and the cache sizes that GCC turns into --param values.
constexpr std::array leaves{
    Leaf{0, 0},
    Leaf{1, 0, {~0U, 0xffff, ~0U, ~0U}},
    Leaf{2, 0},
    Leaf{4, 0, cacheMasks},
    Leaf{4, 1, cacheMasks},
    Leaf{4, 2, cacheMasks},
    Leaf{4, 3, cacheMasks},
    Leaf{7, 0},
    Leaf{7, 1},
    Leaf{0xd, 0, {~0U, 0, 0, ~0U}},
    Leaf{0xd, 1, {~0U, 0, 0, 0}},
    Leaf{0x14, 0},
    Leaf{0x19, 0},
    Leaf{0x1e, 1},
    Leaf{0x24, 0},
    Leaf{0x80000001, 0},
    Leaf{0x80000005, 0},
    Leaf{0x80000006, 0},
    Leaf{0x80000008, 0, {0, ~0U, 0, 0}},
    Leaf{0x80000021, 0},
};

/// Which register files the kernel saves. A feature is usable only with its own.
uint32_t enabledRegisterState() {
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & bit_OSXSAVE) == 0)
    return 0;
  __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  return eax;
}

} // namespace

std::string describeCpu() {
  std::string description = std::to_string(enabledRegisterState());
  for (const Leaf& leaf : leaves) {
    std::array<uint32_t, 4> values{};
    __get_cpuid_count(leaf.number, leaf.subleaf, &values[0], &values[1], &values[2], &values[3]);
    for (size_t i = 0; i < values.size(); ++i)
      description += " " + std::to_string(values[i] & leaf.masks[i]);
  }
  return description;
}

} // namespace cairn
