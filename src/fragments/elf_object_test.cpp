#include "fragments/object_merger.h"
#include "support/serial.h"

#include <gtest/gtest.h>
#include <llvm/BinaryFormat/ELF.h>

#include <random>

namespace cairn::fragments {
namespace {

using namespace llvm::ELF;

/// Locals come first and every group has a symbol, so that writing changes no order.
ElfObject randomObject(std::mt19937& random, size_t sections) {
  const auto below = [&](size_t limit) { return static_cast<uint32_t>(random() % limit); };
  ElfObject object{.listsSignificantAddresses = true};
  const uint32_t symbols = 2 + below(30);
  for (uint32_t index = 0; index < symbols; ++index)
    object.symbols.push_back(
        {.name = "s" + std::to_string(index),
         .binding = static_cast<uint8_t>(index < symbols / 2 ? STB_LOCAL : STB_WEAK),
         .type = STT_FUNC,
         .visibility = static_cast<uint8_t>(below(4)),
         .place = SymbolPlace::Section,
         .section = below(sections),
         .value = below(100),
         .size = below(100),
         .isAddressSignificant = below(2) == 0});
  for (size_t index = 0; index < sections; ++index) {
    ElfSection& section = object.sections.emplace_back(
        ".text." + std::to_string(below(9)), SHT_PROGBITS, SHF_ALLOC, uint64_t{1} << below(7));
    if (below(5) == 0) {
      section.type = SHT_NOBITS;
      section.zeros = below(1000);
      continue;
    }
    section.bytes.assign(below(40), static_cast<char>(random()));
    if (below(3) == 0) {
      section.flags |= SHF_GROUP;
      section.group = {object.symbols[below(symbols)].name, GRP_COMDAT};
    }
    if (below(6) == 0) {
      section.flags |= SHF_LINK_ORDER;
      section.linkedTo = below(sections);
    }
    for (uint32_t count = below(4); count > 0; --count)
      section.relocations.push_back(
          {below(40), R_X86_64_PC32, below(symbols), 4 - int64_t{below(9)}});
  }
  return object;
}

TEST(ElfObject, ReadsBackWhatItWrote) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    // One has more sections than the file header can count.
    const ElfObject object = randomObject(random, seed == 0 ? 70'000 : 1 + (random() % 20));
    const ElfObject again =
        llvm::cantFail(readElf(writeElf(object), [](StringRef) { return true; }));
    ASSERT_TRUE(encode(again) == encode(object)) << "seed " << seed;
  }
}

ElfObject function(StringRef name, uint8_t binding, StringRef callee) {
  return {.sections = {{.name = ".text",
                        .type = SHT_PROGBITS,
                        .flags = SHF_ALLOC | SHF_EXECINSTR,
                        .alignment = 16,
                        .bytes = "12345",
                        .relocations = {{1, R_X86_64_PLT32, 1, -4}, {1, R_X86_64_PC32, 2, 3}}}},
          .symbols = {{name.str(), binding, STT_FUNC, STV_HIDDEN, SymbolPlace::Section},
                      {callee.str(), STB_GLOBAL},
                      {"", STB_LOCAL, STT_SECTION, STV_DEFAULT, SymbolPlace::Section}}};
}

TEST(ObjectMerger, ResolvesSymbolsAndShiftsRelocations) {
  ObjectMerger merger(/*keepsSectionsApart=*/false);
  llvm::cantFail(merger.add(function("f", STB_GLOBAL, "g")));
  llvm::cantFail(merger.add(function("g", STB_GLOBAL, "f")));
  llvm::cantFail(merger.makeLocal("g", "g.local"));

  const ElfObject& object = merger.object();
  ASSERT_EQ(object.sections.size(), 1U);
  EXPECT_EQ(object.sections[0].bytes, "12345" + std::string(11, '\xcc') + "12345");
  const std::vector<ElfRelocation>& relocations = object.sections[0].relocations;
  const ElfSymbol& callee = object.symbols[*relocations[0].symbol];
  EXPECT_EQ(std::tie(callee.name, callee.binding, callee.visibility, callee.value),
            std::tuple("g.local", STB_LOCAL, STV_DEFAULT, 16U));
  EXPECT_EQ(relocations[3].offset, 17U);
  EXPECT_EQ(relocations[3].addend, 19);
}

TEST(ObjectMerger, RefusesASecondStrongDefinition) {
  ObjectMerger merger(/*keepsSectionsApart=*/true);
  llvm::cantFail(merger.add(function("weak", STB_WEAK, "g")));
  llvm::cantFail(merger.add(function("weak", STB_WEAK, "g")));
  llvm::cantFail(merger.add(function("f", STB_GLOBAL, "g")));
  EXPECT_EQ(merger.object().sections.size(), 3U);
  EXPECT_EQ(llvm::toString(merger.add(function("f", STB_GLOBAL, "g"))), "f is defined twice");
}

} // namespace
} // namespace cairn::fragments
