// Runs a program's own link again, with other files in the places of its objects.
#pragma once

#include "tune/inputs.h"

namespace cairn::tune {

/// The bytes that stand for a part.
struct StandIn {
  uint32_t input = 0;
  bool isMember = false;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.input, self.isMember, self.bytes); }
};

class Linker {
public:
  /// It keeps its files in `folder`. `tools` is the folder of ld.lld.
  static Expected<Linker> of(Inputs& inputs, std::string folder, std::string tools);

  /// GNU ld does so where an object asks for it, and lld only by a flag.
  void makeStackExecutable() { command_.arguments.emplace_back("-Wl,-z,execstack"); }

  /// Those of its --wrap options.
  std::vector<std::string> wrappedSymbols() const;

  /// The parts that the program's own linker loads, in its order. Linkers differ in which member
  /// they take for a symbol, so this asks that linker, with the objects as they were.
  Expected<std::vector<PartIndex>> findLoaded();

  /// Links with lld, which loads every stand-in, in this order. Gives the output's bytes.
  Expected<std::string> link(ArrayRef<StandIn> standIns, std::vector<std::string> flags);

  /// What the last `link` read besides its stand-ins, such as libraries and version scripts.
  const std::vector<std::string>& filesRead() const { return filesRead_; }

  /// Gives the path of a new file.
  Expected<std::string> write(StringRef name, StringRef bytes);

private:
  /// A place where the command names an input. It may name an archive several times.
  struct Mention {
    size_t position;
    uint32_t input;
  };
  using Words = std::vector<std::string>;

  Linker(Inputs& inputs, std::string folder, std::string tools)
      : inputs_(inputs), folder_(std::move(folder)), tools_(std::move(tools)) {}

  Command filled(ArrayRef<Words> byMention) const;
  /// Gives what it printed to stdout.
  Expected<std::string> run(const Command& link);
  Expected<Words> wordsFor(const StandIn& standIn);
  Expected<std::string> writeNumbered(uint32_t input, std::vector<PartIndex>& numbered);

  Inputs& inputs_;
  std::string folder_;
  std::string tools_;
  Command command_; ///< Without the inputs.
  std::vector<Mention> mentions_;
  std::vector<std::string> filesRead_;
  size_t files_ = 0;
};

} // namespace cairn::tune
