#include "job/keys.h"

#include "support/serial.h"

namespace cairn {
namespace {

/// Raise it when a schema changes, or when results stored so far may lack a fact.
constexpr uint64_t keyVersion = 3;

Hasher keyHasher(StringRef purpose) { return Hasher(purpose).add(keyVersion); }

Hasher commandHasher(StringRef purpose, const Command& command) {
  Hasher hasher = keyHasher(purpose).add(encode(command));
  if (command.mode == Mode::Functions)
    hasher.add(functionModeRevision());
  return hasher;
}

} // namespace

ActionKey quickKey(const Command& command) { return {commandHasher("quick", command).finish()}; }

ActionKey contentKey(const Command& command, const CompilePlan& plan, const ObjectId& source) {
  Command content = command;
  content.arguments.resize(1);
  llvm::append_range(content.arguments, plan.contentArguments);
  if (plan.family == CompilerFamily::Clang)
    content.responseFiles = {};
  return {commandHasher("content", content).add(source).finish()};
}

ActionKey portableKey(const Command& portable, ArrayRef<ObjectId> inputs) {
  return {commandHasher("portable", portable).add(encode(inputs.vec())).finish()};
}

ActionKey jobKey(const ActionKey& quick, const ObjectId& facts) {
  return {keyHasher("job").add(quick).add(facts).finish()};
}

ActionKey producerKey(const ObjectId& output) {
  return {keyHasher("producer").add(output).finish()};
}

ActionKey linkKey(const ObjectId& program, StringRef place) {
  return {keyHasher("link").add(program).add(place).finish()};
}

ActionKey archiveKey(const ObjectId& archive, StringRef place) {
  return {keyHasher("archive").add(archive).add(place).finish()};
}

ActionKey backendKey(const BackendInput& input, ArrayRef<ObjectId> compiler) {
  return {keyHasher("back end").add(input.digest).add(encode(compiler.vec())).finish()};
}

} // namespace cairn
