// The DIEs inside functions. What they say of code comes from fragments, and what they say of the
// source from today's metadata, in the shapes that LLVM gives them.
#pragma once

#include "fragments/debug_survey.h"
#include "fragments/entry_writer.h"

namespace cairn::fragments {

class FunctionEntries {
public:
  FunctionEntries(const DebugSurvey& survey, const Skeleton& skeleton, DwarfSections& sections,
                  EntryWriter& out)
      : survey_(survey), skeleton_(skeleton), sections_(sections), out_(out) {}

  /// These go on with a subprogram's DIE, whose attributes from the source have been written, and
  /// leave its list of children open.
  void continueAbstract(llvm::DISubprogram& subprogram);
  void continueConcrete(const BoundCode& code, const Address& start);

  /// Whether a variable gets a DIE that has its name and type.
  bool isDescribed(llvm::DINode& variable) const;

private:
  struct Function {
    const BoundCode& code;
    Address start;
  };
  using Members = llvm::DenseMap<llvm::DINode*, llvm::SmallVector<llvm::DINode*>>;

  void writeAbstractMembers(const Members& members, llvm::DINode* scope);
  void writeEntry(const Function& function, const CodeEntry& entry, bool hasAbstract);
  void writeCode(const Function& function, const CodeEntry& entry);
  void writeSource(llvm::DINode& local);
  void writePlace(llvm::dwarf::Attribute fileName, llvm::dwarf::Attribute lineName,
                  SourceLine line);
  void writeObjectPointer(llvm::DISubprogram& subprogram);

  const DebugSurvey& survey_;
  const Skeleton& skeleton_;
  DwarfSections& sections_;
  EntryWriter& out_;
};

} // namespace cairn::fragments
