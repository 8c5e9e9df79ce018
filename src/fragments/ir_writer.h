// Spells out IR for hashing. Equal text means that the copies in a unit will be equal.
//
// Each value and node is spelled at its first mention and numbered from then on, so the text holds
// which things are the same thing, but not where they lie in memory or in the module.
#pragma once

#include "fragments/loose_numbers.h"

#include <llvm/IR/Attributes.h>

namespace llvm {
class BasicBlock;
class CallBase;
class Constant;
class DbgRecord;
class DILocation;
class Function;
class Instruction;
class MDNode;
class Metadata;
class Type;
class Value;
} // namespace llvm

namespace cairn::fragments {

class IrWriter {
public:
  explicit IrWriter(const SymbolTable& symbols) : symbols_(symbols) {}

  void number(uint64_t value);
  void text(StringRef value);
  void digest(const Digest& value) { text_ += value.raw(); }
  void type(llvm::Type* type);
  void attributes(llvm::AttributeList list);
  void value(const llvm::Value* value);
  void metadata(const llvm::Metadata* node);
  void attachment(unsigned kind, const llvm::MDNode& node);
  void body(const llvm::Function& function, LooseTest isLoose);

  /// Ends one text, and starts the next.
  Expected<Definition> finish();

private:
  /// Writes the thing's number. True if it had none yet.
  bool isNew(const void* thing);
  /// Spells `thing` once for the whole module, and from then on writes the digest of that.
  void shared(const void* thing, function_ref<void()> spell);
  void refuse(const Twine& what, FragmentUse reason = FragmentUse::Construct);

  void attribute(llvm::Attribute attribute);
  void constant(const llvm::Constant& constant);
  /// `call` is the one that it is the callee of.
  void reference(const llvm::GlobalValue& global, const llvm::CallBase* call = nullptr);
  bool looseNumber(const llvm::Use& operand, LooseTest isLoose);
  void instruction(const llvm::Instruction& instruction, LooseTest isLoose);
  void specialState(const llvm::Instruction& instruction);
  void attachments(const llvm::Instruction& instruction);
  bool isPlain(const llvm::MDNode& node);

  void record(const llvm::DbgRecord& record);
  void location(const llvm::DILocation* location);
  void line(llvm::DIFile* file, unsigned number);
  void entity(llvm::DINode* node);

  const SymbolTable& symbols_;
  llvm::DenseMap<const void*, Digest> digests_;
  llvm::DenseMap<const llvm::MDNode*, bool> plainNodes_;
  llvm::SmallVector<StringRef> kindNames_;
  bool isSharing_ = false;

  std::string text_;
  Definition definition_;
  std::optional<Obstacle> refusal_;
  llvm::DenseMap<const void*, uint32_t> numbers_;
  llvm::DenseMap<const Symbol*, uint32_t> references_;
  llvm::DenseMap<std::pair<llvm::DIFile*, unsigned>, uint32_t> lines_;
  llvm::DenseMap<uint64_t, uint32_t> cookies_;
  llvm::DenseMap<uint32_t, uint32_t> looseNumbers_;
};

} // namespace cairn::fragments
