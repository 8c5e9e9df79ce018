#include "tune/inputs.h"

#include "job/producers.h"
#include "link/redeem.h"
#include "recipe/archives.h"
#include "recipe/respell.h"
#include "ticket/archive.h"
#include "ticket/ticket.h"

#include <llvm/Object/Archive.h>

#include <set>

namespace cairn::tune {
namespace {

constexpr StringRef thinMagic = "!<thin>\n";

Error changedSinceLink(const std::string& path) {
  return makeError(path + " has changed or gone since the link; build the program again");
}

/// The bytes of its members' files.
Expected<std::vector<std::string>> readThinArchive(StringRef bytes, const std::string& path) {
  CAIRN_ASSIGN(const auto archive, llvm::object::Archive::create({bytes, path}));
  std::vector<llvm::object::Archive::Child> children;
  Error error = Error::success();
  for (const auto& child : archive->children(error))
    children.push_back(child);
  CAIRN_TRY(std::move(error));
  std::vector<std::string> members;
  for (const auto& child : children) {
    CAIRN_ASSIGN(const StringRef member, child.getBuffer());
    members.push_back(member.str());
  }
  return members;
}

Expected<std::string> fatten(StringRef thin, const std::string& path) {
  CAIRN_ASSIGN(const std::vector<std::string> files, readThinArchive(thin, path));
  std::vector<llvm::NewArchiveMember> members;
  members.reserve(files.size());
  for (const std::string& file : files)
    members.emplace_back(llvm::MemoryBufferRef(file, "member"));
  return packArchive(members, llvm::SymtabWritingMode::NormalSymtab);
}

Expected<std::string> withoutTickets(Store& store, std::string file) {
  if (!holdsTickets(file))
    return file;
  std::string redeemed;
  CAIRN_TRY(writeRedeemed(
                file, [&](StringRef ticket) { return redeem(store, ticket); },
                [&](StringRef piece) {
                  redeemed += piece;
                  return Error::success();
                })
                .takeError());
  return redeemed;
}

} // namespace

Expected<Inputs> Inputs::of(Workspace& space, const std::string& program) {
  CAIRN_ASSIGN(Recipe recipe, findRecipe(space, program));
  std::erase_if(recipe.inputs, [](const Recipe::Input& input) {
    return input.kind == Recipe::InputKind::SharedLibrary;
  });
  Inputs inputs(std::move(recipe), space.store);
  inputs.gatherThinArchives();
  Recipe& whole = inputs.recipe_;
  std::erase_if(whole.inputs, [&](const Recipe::Input& input) {
    return !llvm::is_contained(whole.link.arguments, input.path) &&
           !orNothing(bareLink(whole, {{input.path, {}}}));
  });
  CAIRN_ASSIGN(const FileDigest file, space.digests.of(program));
  const auto record = findLinkRecord(space.store, file.content, placeOf(".", program));
  CAIRN_TRY(inputs.addUnrecorded(record.value_or(LinkRecord()), space.digests));
  return inputs;
}

bool Inputs::has(StringRef path) const {
  return std::ranges::find(recipe_.inputs, path, &Recipe::Input::path) != recipe_.inputs.end();
}

Error Inputs::addUnrecorded(const LinkRecord& record, FileDigests& digests) {
  for (const LinkRecord::Input& input : record.inputs) {
    if (has(input.path))
      continue;
    std::vector<LinkedPart> parts;
    if (input.parts && llvm::is_contained(recipe_.link.arguments, input.path))
      parts = partsOf(store_, input);
    if (parts.size() == 1 && parts.front().member.empty()) {
      recipe_.inputs.push_back({.path = input.path, .content = input.content, .parts = parts});
      continue;
    }
    others_.push_back(pathFrom(recipe_.link.directory, input.path));
    if (const auto file = orNothing(digests.of(others_.back()));
        input.parts && file && file->content != input.content)
      return changedSinceLink(others_.back());
  }
  return Error::success();
}

/// The record has the members that the linker opened, as if each were an input.
void Inputs::gatherThinArchives() {
  std::map<ObjectId, LinkedPart> opened;
  for (const Recipe::Input& input : recipe_.inputs)
    if (input.kind == Recipe::InputKind::Object)
      opened.try_emplace(input.content, LinkedPart{input.path, input.parts.front().object,
                                                   input.parts.front().compile});
  const auto& words = recipe_.link.arguments;
  for (const std::string& word : std::set(words.begin(), words.end())) {
    if (!StringRef(word).ends_with(".a") || has(word))
      continue;
    const std::string path = pathFrom(recipe_.link.directory, word);
    const std::string bytes = orNothing(readFile(path)).value_or("");
    const auto members =
        bytes.starts_with(thinMagic) ? orNothing(readThinArchive(bytes, path)) : std::nullopt;
    if (!members)
      continue;
    Recipe::Input archive{Recipe::InputKind::Archive, word, objectId(bytes)};
    for (const std::string& member : *members) {
      const ObjectId id = objectId(member);
      archive.parts.push_back(opened.contains(id) ? opened[id] : LinkedPart{"a member", id});
    }
    recipe_.inputs.push_back(std::move(archive));
  }
}

std::string Inputs::nameOf(PartIndex index) const {
  const std::string& path = all()[index.input].path;
  return isArchive(index.input) ? path + "(" + (*this)[index].member + ")" : path;
}

Expected<std::string> Inputs::read(const Recipe::Input& input) const {
  const std::string path = pathFrom(recipe_.link.directory, input.path);
  if (auto bytes = orNothing(readFile(path)); bytes && objectId(*bytes) == input.content) {
    if (bytes->starts_with(thinMagic)) {
      CAIRN_ASSIGN(bytes, fatten(*bytes, path));
    }
    return withoutTickets(store_, std::move(*bytes));
  }
  if (input.kind == Recipe::InputKind::Object)
    if (auto stored = orNothing(loadContent(store_, input.parts.front().object)))
      return std::move(*stored);
  return changedSinceLink(path);
}

Expected<StringRef> Inputs::bytesOf(size_t input) {
  if (!bytes_.contains(input)) {
    CAIRN_ASSIGN(std::string bytes, read(all()[input]));
    bytes_[input] = std::move(bytes);
  }
  return bytes_[input];
}

Expected<StringRef> Inputs::bytesOf(PartIndex index) {
  CAIRN_ASSIGN(const StringRef bytes, bytesOf(index.input));
  if (!isArchive(index.input))
    return bytes;
  CAIRN_ASSIGN(std::vector<ArchiveMember> members, readArchive(bytes));
  std::erase_if(members, [](const ArchiveMember& member) { return member.name.empty(); });
  return members.at(index.part).bytes;
}

} // namespace cairn::tune
