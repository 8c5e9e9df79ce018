#include "tune/merge.h"

#include "tune/part.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Parallel.h>
#include <llvm/Support/xxhash.h>

#include <mutex>
#include <set>

namespace cairn::tune {
namespace {

Expected<std::vector<std::optional<ReadyPart>>> readyAll(std::vector<Source>& sources,
                                                         ArrayRef<std::string> wrapped) {
  std::vector<std::optional<ReadyPart>> parts(sources.size());
  std::mutex lock;
  Error errors = Error::success();
  llvm::parallelFor(0, sources.size(), [&](size_t number) {
    const std::optional<std::string> bitcode = std::exchange(sources[number].bitcode, {});
    auto part = bitcode ? readyPart(*bitcode, number, wrapped) : std::nullopt;
    const std::scoped_lock guard(lock);
    if (part)
      parts[number] = std::move(*part);
    else
      errors = llvm::joinErrors(std::move(errors), part.takeError());
  });
  CAIRN_TRY(std::move(errors));
  return parts;
}

/// The merge may rename a static if another file has its name, but not in the text of assembly.
void dropClashingParts(llvm::MutableArrayRef<std::optional<ReadyPart>> parts) {
  for (std::optional<ReadyPart>& part : parts) {
    const auto clashes = [&](StringRef name) {
      return llvm::count_if(parts, [&](const std::optional<ReadyPart>& each) {
               return each && llvm::is_contained(each->symbols, llvm::xxh3_64bits(name));
             }) > 1;
    };
    if (part && llvm::any_of(part->namedStatics, clashes))
      part.reset();
  }
}

Expected<std::string> objectOf(Inputs& inputs, PartIndex index) {
  CAIRN_ASSIGN(const StringRef bytes, inputs.bytesOf(index));
  return isBitcode(bytes) ? compileAlone(bytes) : bytes.str();
}

} // namespace

bool isBitcode(StringRef bytes) { return llvm::identify_magic(bytes) == llvm::file_magic::bitcode; }

Expected<Merged> merge(std::vector<Source> sources, Inputs& inputs, Linker& linker,
                       ArrayRef<std::string> wrapped) {
  CAIRN_ASSIGN(auto parts, readyAll(sources, wrapped));
  dropClashingParts(parts);
  Merged merged;
  std::vector<StandIn> all;
  std::set<std::string> assemblyWords;
  for (auto [source, part] : llvm::zip(sources, parts)) {
    const uint32_t input = source.index.input;
    if (!part) {
      CAIRN_ASSIGN(std::string object, objectOf(inputs, source.index));
      all.push_back({input, inputs.isArchive(input), std::move(object)});
      merged.rest.push_back(all.back());
      merged.untouched.push_back(inputs.nameOf(source.index));
      continue;
    }
    ++merged.files;
    assemblyWords.insert(part->assemblyWords.begin(), part->assemblyWords.end());
    all.push_back({input, inputs.isArchive(input), std::move(part->bitcode)});
    if (!part->stub.empty()) {
      all.push_back({input, false, std::move(part->stub)});
      merged.rest.push_back(all.back());
    }
  }
  if (merged.files == 0)
    return makeError(
        "none of the program's sources was compiled through cairn, or can be made into "
        "IR; compile them with cairn before the compiler, and link again");

  std::vector<std::string> flags{"-Wl,--lto-emit-llvm,--lto-newpm-passes=no-op-module,--verbose"};
  for (const std::string& word : assemblyWords)
    flags.push_back("-Wl,--undefined-glob=" + word);
  CAIRN_ASSIGN(merged.bitcode, linker.link(all, std::move(flags)));
  merged.filesRead = linker.filesRead();
  return merged;
}

} // namespace cairn::tune
