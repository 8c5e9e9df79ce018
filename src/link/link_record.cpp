#include "link/link_record.h"

#include "job/keys.h"
#include "job/outputs.h"
#include "job/producers.h"
#include "job/tickets.h"
#include "ticket/archive.h"
#include "ticket/ticket.h"

#include <llvm/Support/MemoryBuffer.h>

namespace cairn {

struct PartList {
  std::vector<LinkedPart> all;

  static auto fields(auto& self) { return std::tie(self.all); }
};

template <> inline constexpr StringRef schemaTag<PartList> = "cairn parts\n";
template <> inline constexpr StringRef schemaTag<LinkRecord> = "cairn link\n";

std::vector<ObjectId> referencesOf(const PartList& parts) {
  std::vector<ObjectId> ids;
  for (const LinkedPart& part : parts.all)
    if (part.compile)
      ids.push_back(part.compile->facts);
  return ids;
}

std::vector<ObjectId> referencesOf(const LinkRecord& record) {
  std::vector<ObjectId> ids;
  for (const LinkRecord::Input& input : record.inputs)
    if (input.parts)
      ids.push_back(*input.parts);
  return ids;
}

namespace {

/// LLVM bitcode, or ELF whose type is ET_REL in either byte order.
bool isObject(StringRef bytes) {
  constexpr size_t typeOffset = 16;
  return bytes.starts_with("BC\xC0\xDE") ||
         (bytes.starts_with("\177ELF") && bytes.substr(typeOffset, 2).trim('\0') == "\1");
}

std::optional<LinkedPart::Compile> findCompile(Store& store, const ObjectId& object,
                                               StringRef place) {
  auto producer = findProducer(store, object, place);
  auto job = producer ? load<JobRecord>(store, producer->record) : std::nullopt;
  if (!job)
    return std::nullopt;
  return LinkedPart::Compile{std::move(job->command), job->facts, std::move(producer->place)};
}

/// `content` is the id of `bytes`, if that is known.
LinkedPart describePart(Store& store, StringRef place, StringRef member, StringRef bytes,
                        std::optional<ObjectId> content = std::nullopt) {
  const auto ticket = isTicket(bytes) ? orNothing(Ticket::parse(bytes)) : std::nullopt;
  const ObjectId object = ticket ? ticket->object : content ? *content : objectId(bytes);
  return {member.str(), object, findCompile(store, object, place)};
}

ObjectId addParts(Workspace& space, const PartList& parts) {
  return space.pending.add(ObjectKind::Metadata, toObject(parts));
}

/// Many programs share an archive, so its members are hashed once.
std::optional<ObjectId> describeArchive(Workspace& space, StringRef place, StringRef bytes,
                                        const ObjectId& content) {
  const ActionKey key = archiveKey(content, place);
  const auto known = orNothing(space.store.find(key)).value_or(std::nullopt);
  if (known && !known->refs.empty() && space.store.contains(known->refs.front()))
    return known->refs.front();
  const auto members = orNothing(readArchive(bytes));
  if (!members || objectId(bytes) != content)
    return std::nullopt;
  PartList parts;
  for (const ArchiveMember& member : *members)
    if (!member.name.empty())
      parts.all.push_back(describePart(space.store, place, member.name, member.bytes));
  const ObjectId id = addParts(space, parts);
  space.pending.entries.push_back({key, {.refs = {id}}});
  return id;
}

std::optional<LinkRecord::Input> describeInput(Workspace& space, StringRef directory,
                                               const std::string& path, const ObjectId& content) {
  const auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
  const StringRef bytes = file ? (*file)->getBuffer() : "";
  const std::string place = placeOf(directory, path);
  std::optional<ObjectId> parts;
  if (isArchive(bytes))
    parts = describeArchive(space, place, bytes, content);
  else if (isTicket(bytes) ? objectId(bytes) == content : isObject(bytes))
    parts = addParts(space, {{describePart(space.store, place, "", bytes, content)}});
  if (!parts && !findLinkRecord(space.store, content, place))
    return std::nullopt;
  return LinkRecord::Input{path, place, content, parts};
}

} // namespace

std::optional<LinkRecord> findLinkRecord(Store& store, const ObjectId& program, StringRef place) {
  auto record = find<LinkRecord>(store, linkKey(program, place));
  return record ? record : find<LinkRecord>(store, linkKey(program, ""));
}

std::vector<LinkedPart> partsOf(Store& store, const LinkRecord::Input& input) {
  PartList parts =
      (input.parts ? load<PartList>(store, *input.parts) : std::nullopt).value_or(PartList());
  for (LinkedPart& part : parts.all)
    if (auto compile = findCompile(store, part.object, input.place);
        compile && (!part.compile || nearness(input.place, compile->place) >=
                                         nearness(input.place, part.compile->place)))
      part.compile = std::move(compile);
  return std::move(parts.all);
}

void addLinkRecord(Workspace& space, LinkRecord record, const ObjectId& program, StringRef place,
                   ArrayRef<Fact> facts) {
  for (const Fact& fact : facts)
    if (fact.kind == FactKind::Content)
      if (auto input = describeInput(space, record.command.directory, fact.subject, {fact.value}))
        record.inputs.push_back(std::move(*input));
  std::ranges::sort(record.inputs, {}, &LinkRecord::Input::path);
  for (const StringRef where : {place, StringRef()})
    space.pending.entries.push_back({linkKey(program, where), toObject(record)});
}

void anchorLinkRecord(Workspace& space, const ObjectId& program, const std::string& place) {
  anchorOutput(space, {.path = place,
                       .entries = {linkKey(program, place), linkKey(program, "")},
                       .content = program});
}

} // namespace cairn
