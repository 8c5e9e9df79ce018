#include "tune/linker.h"

#include "job/driver_options.h"
#include "job/outputs.h"
#include "recipe/archives.h"
#include "recipe/respell.h"
#include "support/process.h"
#include "ticket/archive.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace cairn::tune {
namespace {

using namespace clang::options;

/// No word of a command holds a null byte.
constexpr StringRef placeholder("\0", 1);
constexpr StringRef numberedSuffix = ".cairn";
constexpr size_t memberNameSize = 16;

/// The numbers in the names of the form "p12.cairn", without repeats.
std::vector<size_t> numbersIn(StringRef text) {
  std::vector<size_t> numbers;
  std::set<size_t> seen;
  for (const StringRef line : llvm::split(text, '\n')) {
    const size_t end = line.rfind(numberedSuffix);
    const StringRef stem = line.substr(0, end);
    if (size_t number = 0; end != StringRef::npos &&
                           llvm::to_integer(stem.rsplit('p').second, number, 10) &&
                           seen.insert(number).second)
      numbers.push_back(number);
  }
  return numbers;
}

Expected<Command> withLld(const Command& link, const std::string& tools) {
  CAIRN_ASSIGN(Command command, withoutOptions(link, [](const llvm::opt::Arg& option) {
                 return isAny(option, {OPT_fuse_ld_EQ, OPT_ld_path_EQ, OPT_flto, OPT_flto_EQ});
               }));
  // The last word has lld accept what GNU ld does.
  command.arguments.insert(
      command.arguments.begin() + 1,
      {"-fuse-ld=lld", "-B" + tools,
       "-Wl,--undefined-version,-z,nostart-stop-gc,--no-warn-symbol-ordering"});
  return command;
}

} // namespace

Expected<Linker> Linker::of(Inputs& inputs, std::string folder, std::string tools) {
  std::map<std::string, Words> replacements;
  for (const auto [index, input] : llvm::enumerate(inputs.all()))
    replacements[input.path] = {placeholder.str() + std::to_string(index)};
  Linker linker(inputs, std::move(folder), std::move(tools));
  CAIRN_ASSIGN(linker.command_, bareLink(inputs.recipe(), replacements));
  Words& kept = linker.command_.arguments;
  const Words all = std::exchange(kept, {});
  for (StringRef word : all) {
    uint32_t input = 0;
    if (!word.consume_front(placeholder) || !llvm::to_integer(word, input)) {
      kept.push_back(word.str());
      continue;
    }
    if (kept.back() == "-Xlinker")
      kept.pop_back();
    linker.mentions_.push_back({kept.size(), input});
  }
  return linker;
}

std::vector<std::string> Linker::wrappedSymbols() const {
  std::vector<std::string> symbols;
  bool isNext = false;
  for (const StringRef word : command_.arguments) {
    if (word == "-Xlinker")
      continue;
    const auto [flag, value] = word.split('=');
    const bool isWrap = flag == "--wrap" || flag == "-wrap";
    if (isNext || (isWrap && !value.empty()))
      symbols.push_back((isNext ? word : value).str());
    isNext = isWrap && value.empty();
  }
  return symbols;
}

Command Linker::filled(ArrayRef<Words> byMention) const {
  Command command = command_;
  Words& words = command.arguments;
  for (size_t index = mentions_.size(); index-- != 0;)
    words.insert(words.begin() + static_cast<ptrdiff_t>(mentions_[index].position),
                 byMention[index].begin(), byMention[index].end());
  return command;
}

/// With --verbose, lld names each file that it opens. It writes no depfile when it stops at IR.
Expected<std::string> Linker::run(const Command& link) {
  CAIRN_ASSIGN(CapturedRun result, runCaptured(withoutCairn(link)));
  filesRead_.clear();
  std::string messages;
  for (const StringRef line : llvm::split(StringRef(result.err).trim(), '\n')) {
    StringRef name = line;
    if (!name.consume_front("ld.lld: ") || !statPath(pathFrom(link.directory, name)))
      messages += ("\n" + line).str();
    else if (!name.starts_with(folder_))
      filesRead_.push_back(pathFrom(link.directory, name));
  }
  if (!result.status.succeeded())
    return makeError("the program cannot be linked again:" + messages);
  return std::move(result.out);
}

Expected<std::string> Linker::write(StringRef name, StringRef bytes) {
  const std::string folder = folder_ + "/" + std::to_string(files_++);
  if (::mkdir(folder.c_str(), S_IRWXU) != 0)
    return systemError("cannot create " + folder);
  std::string path = folder + "/" + name.str();
  CAIRN_TRY(writeOutput(path, WriteMode::InPlace, bytes));
  return path;
}

/// Members of an archive may share a name, so each part is renamed for its place in `numbered`.
Expected<std::string> Linker::writeNumbered(uint32_t input, std::vector<PartIndex>& numbered) {
  uint32_t part = 0;
  const auto nextName = [&] {
    numbered.push_back({input, part++});
    return "p" + std::to_string(numbered.size() - 1) + numberedSuffix.str();
  };
  CAIRN_ASSIGN(const StringRef bytes, inputs_.bytesOf(input));
  if (!inputs_.isArchive(input))
    return write(nextName(), bytes);
  CAIRN_ASSIGN(const std::vector<ArchiveMember> members, readArchive(bytes));
  std::string archive = bytes.str();
  for (const ArchiveMember& member : members) {
    if (member.name.empty())
      continue;
    std::string name = nextName() + "/";
    name.resize(memberNameSize, ' ');
    archive.replace(member.offset, memberNameSize, name);
  }
  return write("archive.a", archive);
}

Expected<std::vector<PartIndex>> Linker::findLoaded() {
  std::vector<PartIndex> loaded;
  if (llvm::none_of(mentions_,
                    [&](const Mention& each) { return inputs_.isArchive(each.input); })) {
    for (const Mention& mention : mentions_)
      loaded.push_back({mention.input, 0});
    return loaded;
  }
  std::vector<PartIndex> numbered;
  std::map<uint32_t, std::string> paths;
  std::vector<Words> words;
  for (const Mention& mention : mentions_) {
    if (!paths.contains(mention.input)) {
      CAIRN_ASSIGN(paths[mention.input], writeNumbered(mention.input, numbered));
    }
    words.push_back({paths[mention.input]});
  }
  Command command = filled(words);
  const std::string map = folder_ + "/map";
  // GNU ld names members only at the second --trace.
  llvm::append_values(command.arguments, "-Wl,--trace,--trace", "-Xlinker", "-Map=" + map, "-o",
                      folder_ + "/probe");
  CAIRN_ASSIGN(const std::string trace, run(command));
  std::vector<size_t> numbers = numbersIn(trace);
  if (trace.starts_with("trace: ")) { // mold traces every member.
    CAIRN_ASSIGN(const std::string placed, readFile(map));
    const std::vector<size_t> mapped = numbersIn(placed);
    std::erase_if(numbers, [&](size_t number) { return !llvm::is_contained(mapped, number); });
  }
  for (const size_t number : numbers)
    if (number < numbered.size())
      loaded.push_back(numbered[number]);
  return loaded;
}

/// A member stays in an archive of the same name, for --exclude-libs.
Expected<Linker::Words> Linker::wordsFor(const StandIn& standIn) {
  if (!standIn.isMember) {
    CAIRN_ASSIGN(std::string path, write("part.o", standIn.bytes));
    return Words{std::move(path)};
  }
  CAIRN_ASSIGN(const std::string archive,
               packArchive(llvm::NewArchiveMember({standIn.bytes, "part.o"})));
  const StringRef name = llvm::sys::path::filename(inputs_.all()[standIn.input].path);
  CAIRN_ASSIGN(std::string path, write(name, archive));
  return Words{"-Wl,--push-state,--whole-archive", std::move(path), "-Wl,--pop-state"};
}

Expected<std::string> Linker::link(ArrayRef<StandIn> standIns, Words flags) {
  std::vector<Words> words(mentions_.size());
  auto place = mentions_.begin();
  for (const StandIn& standIn : standIns) {
    // A member that a later file asked for comes after that file.
    if (const auto next = std::ranges::find(place, mentions_.end(), standIn.input, &Mention::input);
        next != mentions_.end())
      place = next;
    CAIRN_ASSIGN(const Words more, wordsFor(standIn));
    llvm::append_range(words[place - mentions_.begin()], more);
  }
  CAIRN_ASSIGN(Command command, withLld(filled(words), tools_));
  CAIRN_ASSIGN(const std::string output, write("output", ""));
  llvm::append_range(command.arguments, flags);
  llvm::append_values(command.arguments, "-o", output);
  CAIRN_TRY(run(command).takeError());
  return readFile(output);
}

} // namespace cairn::tune
