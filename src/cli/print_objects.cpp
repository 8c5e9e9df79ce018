#include "cli/print_objects.h"

#include "job/stored_fragments.h"
#include "support/units.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>

namespace cairn {
namespace {

using llvm::outs;

void printField(StringRef label, const Twine& value) {
  outs() << llvm::formatv("{0,-14}", (label + ":").str()) << value << "\n";
}

void printWords(StringRef label, ArrayRef<std::string> words) {
  std::string line;
  llvm::raw_string_ostream stream(line);
  llvm::interleave(
      words, stream, [&](StringRef word) { llvm::sys::printArg(stream, word, /*Quote=*/false); },
      " ");
  printField(label, line);
}

void print(const Command& command) {
  printWords("command", command.arguments);
  printField("compiler", command.program);
  printField("directory", command.directory);
  for (const std::string& variable : command.variables)
    printField("variable", variable);
}

void print(const JobSetup& setup) { print(setup.command); }

void print(const JobRecord& record) {
  printField("setup", toUrl(record.setup));
  printField("facts", toUrl(record.facts));
  printField("result", toUrl(record.result));
  if (record.includeTree)
    printField("include tree", toUrl(*record.includeTree));
}

void print(const StoredResult& result) {
  for (const StoredOutput& output : result.outputs)
    printField("output", toUrl(output.content) + " " + output.path);
  for (const auto& [label, text] :
       {std::pair("stdout", &result.out), std::pair("stderr", &result.err)})
    if (!text->empty())
      outs() << label << ":\n" << *text;
}

void print(const IncludeTree& tree) {
  printWords("cc1", tree.cc1);
  for (const IncludeTree::Node& node : tree.nodes) {
    outs().indent(2 * node.depth);
    const IncludeTree::Input* input =
        node.input && *node.input < tree.inputs.size() ? &tree.inputs[*node.input] : nullptr;
    outs() << (input != nullptr ? input->path : node.spelling + " (absent)")
           << (node.isSystem ? " (system)" : "");
    if (node.use == IncludeTree::Use::Skipped || node.use == IncludeTree::Use::Probed)
      outs() << (node.use == IncludeTree::Use::Skipped ? " (again)" : " (probed)");
    else if (input != nullptr && input->content)
      outs() << " " << toUrl(*input->content);
    outs() << "\n";
  }
}

void print(const FactList& facts) {
  for (const Fact& fact : facts.expand())
    printField(nameOf(fact.kind),
               fact.subject +
                   (fact.kind == FactKind::Content ? " " + toUrl(ObjectId{fact.value}) : ""));
}

void print(const Candidates& candidates) {
  for (const auto& [job, facts] : candidates.all)
    printField("candidate", toUrl(job) + " if " + toUrl(facts));
}

void print(const JobEntry& entry) {
  printField("job", toUrl(entry.record));
  printField("result", toUrl(entry.result));
  printField("content key", toUrl(entry.contentKey));
  printField("took", formatDuration(std::chrono::microseconds(entry.microseconds)));
}

void print(const FragmentList& list) {
  for (const auto& [function, key, codeBytes] : list.items)
    printField("fragment",
               llvm::formatv("{0} {1,7} {2}", toUrl(key), codeBytes, llvm::demangle(function)));
}

template <class T> bool printAs(const Object& object) {
  if (!StringRef(object.bytes).starts_with(schemaTag<T>))
    return false;
  const std::optional<T> value = fromObject<T>(object);
  if (value)
    print(*value);
  return value.has_value();
}

} // namespace

void printObject(const Object& object) {
  if (!printAs<JobRecord>(object) && !printAs<JobSetup>(object) && !printAs<StoredResult>(object) &&
      !printAs<IncludeTree>(object) && !printAs<FactList>(object) && !printAs<Candidates>(object) &&
      !printAs<JobEntry>(object))
    outs() << object.bytes;
}

Error printJob(Store& store, const ObjectId& id) {
  const auto record = load<JobRecord>(store, id);
  if (!record)
    return makeError("the job " + toUrl(id) + " is no longer in the store");
  printField("job", toUrl(id));
  print(record->command);
  print(*record);
  if (const auto result = load<StoredResult>(store, record->result)) {
    print(*result);
    for (const StoredOutput& output : result->outputs)
      if (const auto fragments = findFragmentList(store, output.content))
        print(*fragments);
  }
  if (const auto tree =
          record->includeTree ? load<IncludeTree>(store, *record->includeTree) : std::nullopt)
    print(*tree);
  return Error::success();
}

} // namespace cairn
