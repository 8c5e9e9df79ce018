#include "tune/tune.h"

#include "job/claim.h"
#include "job/outputs.h"
#include "job/producers.h"
#include "recipe/compiles.h"
#include "recipe/scratch.h"
#include "ticket/elf_file.h"
#include "tune/ir_command.h"
#include "tune/merge.h"
#include "tune/profile.h"
#include "tune/report.h"
#include "tune/steps.h"
#include "tune/training.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>
#include <unistd.h>

namespace cairn::tune {
namespace {

/// Before the work, not after it.
Error checkOutput(const std::string& path) {
  const StringRef parent = llvm::sys::path::parent_path(path);
  const std::string folder = parent.empty() ? "." : parent.str();
  if (::access(folder.c_str(), W_OK) != 0)
    return systemError("cannot write " + path);
  if (llvm::errorToBool(checkOutputPath(path)))
    return makeError("cannot write " + path + ": something other than a writable file is there");
  return Error::success();
}

Error checkRequest(const Request& request) {
  if (request.training && !StringRef(*request.training).contains("{}"))
    return makeError("the training command has no {}, which stands for the program to run");
  CAIRN_TRY(checkOutput(request.output));
  if (!request.report)
    return Error::success();
  for (const std::string& path : {request.program, request.output})
    if (placeOf(".", path) == placeOf(".", *request.report))
      return makeError("the report would overwrite " + path);
  return checkOutput(*request.report);
}

Expected<FileKind> kindOf(StringRef file, const Command& link) {
  const auto parsed = orNothing(elf::File::create(file));
  if (parsed && parsed->getHeader().e_machine == llvm::ELF::EM_X86_64) {
    if (parsed->getHeader().e_type == llvm::ELF::ET_EXEC)
      return FileKind::Program;
    if (parsed->getHeader().e_type == llvm::ELF::ET_DYN)
      return llvm::is_contained(link.arguments, "-shared") ? FileKind::SharedLibrary
                                                           : FileKind::MovableProgram;
  }
  return makeError("only an x86-64 program or shared library can be tuned");
}

bool hasExecutableStack(StringRef file) {
  const auto parsed = orNothing(elf::File::create(file));
  const auto segments = parsed ? orNothing(parsed->program_headers()) : std::nullopt;
  return segments && llvm::any_of(*segments, [](const auto& segment) {
           return segment.p_type == llvm::ELF::PT_GNU_STACK &&
                  (segment.p_flags & llvm::ELF::PF_X) != 0;
         });
}

bool isByLld(StringRef file) {
  const auto object = orNothing(llvm::object::ELF64LEObjectFile::create({file, "program"}));
  return object && llvm::any_of(object->sections(), [](const llvm::object::SectionRef& section) {
           return orNothing(section.getName()) == ".comment" &&
                  orNothing(section.getContents()).value_or("").contains(" LLD ");
         });
}

template <class... Ts>
ActionKey keyOf(StringRef step, const ActionKey& earlier, const Ts&... more) {
  Hasher hasher(step);
  hasher.add(earlier);
  (hasher.add(encode(more)), ...);
  return {hasher.finish()};
}

class Tuner {
public:
  Tuner(const Request& request, const Settings& settings, const Installation& installation,
        Workspace& space, Inputs& inputs, Linker& linker, std::string scratch)
      : request_(request), settings_(settings), installation_(installation), space_(space),
        inputs_(inputs), linker_(linker), scratch_(std::move(scratch)), steps_(space, settings) {}

  Error run() {
    CAIRN_ASSIGN(original_, readFile(request_.program));
    CAIRN_ASSIGN(kind_, kindOf(original_, inputs_.recipe().link));
    if (hasExecutableStack(original_))
      linker_.makeStackExecutable();
    CAIRN_TRY(startKey());
    CAIRN_ASSIGN(loaded_, steps_.run<std::vector<PartIndex>>(
                              "finding the objects of " + request_.program,
                              keyOf("tune parts", key_), [&] { return linker_.findLoaded(); }));
    CAIRN_TRY(checkSources());
    CAIRN_TRY(compileToIr());
    key_ = keyOf("tune merge", key_, request_.training.has_value());
    CAIRN_ASSIGN(merged_, steps_.run<Merged>(
                              "merging", key_, [&] { return mergeAll(); },
                              [&](const Merged& known) {
                                return contentsOf(known.filesRead) == known.contentsRead;
                              }));
    key_ = keyOf("tune merged", key_, merged_.contentsRead);
    std::optional<std::string> profile;
    if (request_.training) {
      CAIRN_ASSIGN(profile, findProfile());
    }
    CAIRN_ASSIGN(const Optimized optimized,
                 steps_.run<Optimized>("optimizing", keyOf("tune object", key_, profile, level_),
                                       [&] { return optimize(merged_.bitcode, profile, level_); }));
    printMessage("linking " + request_.output);
    CAIRN_ASSIGN(const std::string order,
                 linker_.write("order", llvm::join(optimized.order, "\n")));
    CAIRN_ASSIGN(const std::string tuned,
                 link(optimized.object, {"-Xlinker", "--symbol-ordering-file=" + order}));
    return deliver(tuned, optimized);
  }

private:
  std::vector<ObjectId> contentsOf(ArrayRef<std::string> paths) {
    std::vector<ObjectId> contents;
    for (const std::string& path : paths) {
      const auto file = orNothing(space_.digests.of(path));
      contents.push_back(file ? file->content : ObjectId());
    }
    return contents;
  }

  /// Of the tools, and of the link with the files that it reads as they are now.
  Error startKey() {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&llvm::errs), &library);
    Hasher hasher("tune");
    for (const std::string& tool : {std::string("/proc/self/exe"), std::string(library.dli_fname),
                                    installation_.tools + "/ld.lld"}) {
      CAIRN_ASSIGN(const FileDigest file, space_.digests.of(realPath(tool).value_or(tool)));
      hasher.add(file.content);
    }
    hasher.add(objectId(original_)).add(encode(inputs_.recipe().link));
    for (const Recipe::Input& input : inputs_.all())
      for (const LinkedPart& part : input.parts)
        hasher.add(input.path).add(part.object);
    hasher.add(encode(contentsOf(inputs_.others())));
    key_ = {hasher.finish()};
    return Error::success();
  }

  Error checkSources() {
    for (const PartIndex index : loaded_) {
      const auto& compile = inputs_[index].compile;
      if (!compile)
        continue;
      if (const auto flag = findInstrumentation(compile->command))
        return makeError(inputs_.nameOf(index) + " was compiled with " + *flag +
                         "; tune a build without it");
      if (const auto changed = findChangedSource(space_, *compile))
        return makeError(*changed + " has changed since " + request_.program +
                         " was built; build it again, and then tune it");
    }
    return Error::success();
  }

  /// A file that clang rejects, as it may one written for GCC, stays as it is.
  Error compileToIr() {
    std::vector<Command> commands;
    std::vector<size_t> places;
    for (const auto [place, index] : llvm::enumerate(loaded_)) {
      if (const auto& compile = inputs_[index].compile; compile && !needsGcc(compile->command)) {
        CAIRN_ASSIGN(commands.emplace_back(), irCommand(compile->command, installation_.tools));
        places.push_back(place);
        level_ = asksForO3(compile->command) ? Level::O3 : level_;
      }
    }
    printMessage("compiling " + Twine(commands.size()) +
                 (commands.size() == 1 ? " file" : " files") + " to IR");
    products_.resize(loaded_.size());
    Compiles compiles(space_, settings_, installation_.launcher);
    CAIRN_ASSIGN(const bool allCompiled, compiles.run(commands, Compiles::Messages::OfMisses,
                                                      [&](size_t index, Product product) {
                                                        products_[places[index]] =
                                                            std::move(product);
                                                        return Error::success();
                                                      }));
    if (!allCompiled)
      printMessage("what clang could not compile will be linked as it is");
    for (const std::optional<Product>& product : products_)
      key_ = keyOf("tune module", key_, product ? product->content : ObjectId());
    return Error::success();
  }

  Expected<Merged> mergeAll() {
    std::vector<Source> sources;
    for (auto [index, product] : llvm::zip(loaded_, products_)) {
      sources.push_back({index});
      std::string bytes;
      if (product) {
        CAIRN_ASSIGN(bytes, bytesOf(space_.store, std::move(*product)));
      } else {
        CAIRN_ASSIGN(bytes, inputs_.bytesOf(index));
      }
      // An assembly file gives an object, and an object for LTO is bitcode already.
      if (isBitcode(bytes))
        sources.back().bitcode = std::move(bytes);
    }
    CAIRN_ASSIGN(Merged merged,
                 merge(std::move(sources), inputs_, linker_,
                       isByLld(original_) ? std::vector<std::string>() : linker_.wrappedSymbols()));
    merged.contentsRead = contentsOf(merged.filesRead);
    CAIRN_ASSIGN(merged.bitcode, simplify(merged.bitcode, kind_, request_.training.has_value()));
    return merged;
  }

  Expected<std::string> link(std::string object, std::vector<std::string> flags) {
    std::vector<StandIn> all{{loaded_.front().input, false, std::move(object)}};
    llvm::append_range(all, merged_.rest);
    return linker_.link(all, std::move(flags));
  }

  /// Few programs repeat their counts exactly, so the last profile stands while new ones are like
  /// it.
  Expected<std::string> findProfile() {
    CAIRN_ASSIGN(std::vector<std::string> runtime, profileRuntime(installation_.tools));
    CAIRN_ASSIGN(std::string object,
                 steps_.run<std::string>("instrumenting", keyOf("tune counters", key_),
                                         [&] { return instrument(merged_.bitcode); }));
    CAIRN_ASSIGN(const std::string program, link(std::move(object), std::move(runtime)));
    printMessage("training");
    CAIRN_ASSIGN(std::string profile,
                 train(*request_.training, program, request_.program, scratch_));
    const ActionKey key = keyOf("tune profile", key_, *request_.training);
    if (auto earlier = steps_.recall<std::string>(key); earlier && areAlike(*earlier, profile))
      return std::move(*earlier);
    steps_.keep(key, profile);
    return profile;
  }

  Error deliver(StringRef tuned, const Optimized& optimized) const {
    Report report{.before = {request_.program},
                  .after = {request_.output},
                  .isTrained = request_.training.has_value(),
                  .untouched = merged_.untouched};
    CAIRN_TRY(report.measure(original_, tuned, optimized));
    CAIRN_TRY(writeOutput(request_.output, WriteMode::ReplaceProgram, tuned));
    if (request_.report)
      CAIRN_TRY(writeOutput(*request_.report, WriteMode::Replace, toHtml(report)));
    return writeAll(STDOUT_FILENO, toText(report));
  }

  const Request& request_;
  const Settings& settings_;
  const Installation& installation_;
  Workspace& space_;
  Inputs& inputs_;
  Linker& linker_;
  std::string scratch_;
  Steps steps_;

  std::string original_;
  FileKind kind_ = FileKind::Program;
  ActionKey key_; ///< Of all that the steps so far depend on.
  std::vector<PartIndex> loaded_;
  std::vector<std::optional<Product>> products_; ///< For each of `loaded_`.
  Level level_ = Level::O2;
  Merged merged_;
};

} // namespace

Error tuneProgram(const Request& request, const Settings& settings,
                  const Installation& installation) {
  CAIRN_TRY(checkRequest(request));
  awaitBackground(settings.folder);
  CAIRN_ASSIGN(const std::unique_ptr<Store> store, Store::open(settings.folder, settings.maxSize));
  Workspace space(*store);
  CAIRN_ASSIGN(Inputs inputs, Inputs::of(space, request.program));
  CAIRN_ASSIGN(const Scratch scratch, Scratch::create(settings.folder));
  CAIRN_ASSIGN(Linker linker, Linker::of(inputs, scratch.path(), installation.tools));
  CAIRN_TRY(Tuner(request, settings, installation, space, inputs, linker, scratch.path()).run());
  llvm::consumeError(store->commit(space.pending));
  llvm::consumeError(store->trim());
  return Error::success();
}

} // namespace cairn::tune
