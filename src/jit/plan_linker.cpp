#include "jit/plan_linker.h"

#include "job/outputs.h"
#include "recipe/archives.h"
#include "recipe/scratch.h"
#include "trace/traced_executor.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/Path.h>

namespace cairn::jit {
namespace {

using llvm::NewArchiveMember;
using llvm::sys::path::filename;

class PlanLinker {
public:
  PlanLinker(const LinkSetting& setting, ArrayRef<std::string> objects, std::string folder)
      : setting_(setting), objects_(objects), folder_(std::move(folder)) {}

  /// `more` are further arguments.
  Error link(const Plan::Link& link, ArrayRef<std::string> more) {
    CAIRN_ASSIGN(const Visit visit, Visit::to(link.command.directory));
    facts_.clear();
    llvm::StringMap<std::string> paths;
    for (const auto& [index, input] : llvm::enumerate(link.inputs)) {
      CAIRN_ASSIGN(paths[Plan::placeholder(index)],
                   std::visit([&](const auto& each) { return place(each); }, input));
    }
    Command command = link.command;
    for (std::string& word : command.arguments)
      if (const auto path = paths.find(word); path != paths.end())
        word = path->second;
    const CompilePlan driver{.output = folder_ + "/" + link.name};
    llvm::append_range(command.arguments, more);
    llvm::append_values(command.arguments, "-o", driver.output);
    // Without a name of its own a library would be sought by its path.
    if (&link != &setting_.plan.links.back())
      command.arguments.insert(command.arguments.begin() + 1, {"-Xlinker", "-soname=" + link.name});

    CAIRN_ASSIGN(Execution execution,
                 traceDriver({command, driver, command.arguments, setting_.space.digests},
                             Stage::Link, {setting_.shim}));
    if (execution.exitCode != 0)
      return makeError(withoutFolder(execution.out + execution.err));
    CAIRN_ASSIGN(std::string bytes, readFile(driver.output));
    CAIRN_ASSIGN(std::string name, nameToLoad(bytes, link.name));
    linked_.files.push_back({std::move(name), std::move(bytes)});
    keepFacts(std::move(execution));
    return Error::success();
  }

  Expected<std::string> write(StringRef name, StringRef bytes) {
    std::string path = (folder_ + "/" + Twine(written_++) + "-" + name).str();
    CAIRN_TRY(writeOutput(path, WriteMode::InPlace, bytes));
    return path;
  }

  Linked finish() {
    std::ranges::rotate(linked_.files, linked_.files.end() - 1);
    return std::move(linked_);
  }

private:
  static Expected<std::string> nameToLoad(StringRef bytes, const std::string& fallback) {
    CAIRN_ASSIGN(const auto file, llvm::object::ELF64LEFile::create(bytes));
    CAIRN_ASSIGN(const auto sections, file.sections());
    CAIRN_ASSIGN(const auto entries, file.dynamicEntries());
    for (const auto& section : sections)
      for (const auto& entry : entries)
        if (section.sh_type == llvm::ELF::SHT_DYNAMIC && entry.d_tag == llvm::ELF::DT_SONAME) {
          CAIRN_ASSIGN(const StringRef names, file.getLinkAsStrtab(section));
          return filename(names.substr(entry.getVal()).split('\0').first).str();
        }
    return fallback;
  }

  Expected<std::string> place(SourceIndex source) {
    return write(filename(setting_.plan.sources[source].name).str() + ".o", objects_[source]);
  }

  Expected<std::string> place(const Plan::Library& library) {
    return folder_ + "/" + setting_.plan.links[library.link].name;
  }

  Expected<std::string> place(const Plan::Archive& archive) {
    std::string bytes;
    std::unique_ptr<llvm::object::Archive> original;
    std::vector<NewArchiveMember> members(archive.members.size());
    if (!llvm::all_of(archive.members, [](const auto& member) { return member.source; })) {
      CAIRN_ASSIGN(const FileDigest digest, setting_.space.digests.of(archive.path));
      facts_.push_back(
          {FactKind::Content, archive.path, digest.content.digest, digest.status.identity});
      CAIRN_ASSIGN(bytes, readFile(archive.path));
      CAIRN_ASSIGN(original, llvm::object::Archive::create({bytes, archive.path}));
      CAIRN_TRY(takeMembers(*original, archive, members));
    }
    for (auto [planned, member] : llvm::zip_equal(archive.members, members))
      if (planned.source)
        member = NewArchiveMember({objects_[*planned.source], filename(planned.name)});
    CAIRN_ASSIGN(const std::string packed, packArchive(members));
    return write(filename(archive.path), packed);
  }

  static Error takeMembers(const llvm::object::Archive& original, const Plan::Archive& archive,
                           std::vector<NewArchiveMember>& members) {
    Error broken = Error::success();
    size_t index = 0;
    for (const llvm::object::Archive::Child& child : original.children(broken)) {
      auto member = orNothing(NewArchiveMember::getOldMember(child, /*Deterministic=*/true));
      if (!member || index == members.size() ||
          filename(member->MemberName) != filename(archive.members[index].name))
        break;
      members[index++] = std::move(*member);
    }
    if (llvm::errorToBool(std::move(broken)) || index != members.size())
      return makeError(archive.path + " no longer has the same members; link the program again");
    return Error::success();
  }

  void keepFacts(Execution execution) {
    if (execution.spoiled)
      linked_.facts.reset();
    if (!linked_.facts)
      return;
    const std::string work = workFolderOf(setting_.storeFolder);
    for (Fact& fact : execution.facts)
      if (!StringRef(fact.subject).starts_with(work))
        facts_.push_back(std::move(fact));
    linked_.facts->push_back(FactList::from(facts_));
  }

  /// Leaves the names of the sources and archives.
  std::string withoutFolder(StringRef messages) const {
    const std::string prefix = folder_ + "/";
    std::string text;
    for (const StringRef piece : llvm::split(messages, prefix))
      text += piece.data() == messages.data() ? piece : piece.drop_while(llvm::isDigit).ltrim('-');
    return text;
  }

  const LinkSetting& setting_;
  ArrayRef<std::string> objects_;
  std::string folder_;
  unsigned written_ = 0;
  std::vector<Fact> facts_;
  Linked linked_{.facts = std::vector<FactList>()};
};

} // namespace

Expected<Linked> linkPlan(const LinkSetting& setting, ArrayRef<std::string> objects,
                          ArrayRef<std::string> bodies, bool isWhole) {
  CAIRN_ASSIGN(const Scratch scratch, Scratch::create(setting.storeFolder));
  PlanLinker linker(setting, objects, scratch.path());
  for (const Plan::Link& library : ArrayRef(setting.plan.links).drop_back())
    CAIRN_TRY(linker.link(library, {}));

  std::vector<std::string> more;
  // Only bodies that are yet to be compiled may need a variable.
  if (!isWhole)
    more.emplace_back("-Wl,--no-gc-sections");
  if (!bodies.empty()) {
    std::vector<NewArchiveMember> members;
    members.reserve(bodies.size());
    for (const std::string& body : bodies)
      members.emplace_back(llvm::MemoryBufferRef(body, "body.o"));
    CAIRN_ASSIGN(const std::string packed, packArchive(members));
    CAIRN_ASSIGN(std::string path, linker.write("bodies.a", packed));
    llvm::append_values(more, "-Wl,--whole-archive", std::move(path), "-Wl,--no-whole-archive");
  }
  CAIRN_TRY(linker.link(setting.plan.links.back(), more));
  return linker.finish();
}

} // namespace cairn::jit
