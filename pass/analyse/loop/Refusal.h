// Why a loop stays on the host.

#ifndef KFE_PASS_ANALYSE_LOOP_REFUSAL_H
#define KFE_PASS_ANALYSE_LOOP_REFUSAL_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

namespace kfe {

/// docs/diagnostics.md explains each of these under its ID.
enum class Reason {
  OpaqueCall,
  LibraryCall,
  InputOutput,
  Allocation,
  Recursion,
  IndirectCall,
  InlineAssembly,
  LongDouble,
  EarlyExit,
  AlwaysLeft,
  Ends,
  Uncounted,
  CarriedScalar,
  Dependence,
  Unproven,
  SharedTemporary,
  SectionReduction,
  UnknownExtent,
  PrivatePointer,
  PrivateAlias,
  PrivateContents,
  PrivateResult,
  InOrder,
  LibraryState,
  VariableArray,
  Synchronisation,
  Unsupported,
  Limit,
  NeverRuns,
  // Only a loop with no directive gets these.
  OrderedSum,
  Observable,
  KeptOut,
  HasDirective,
  Short,
  Repeats,
  Large
};

// What a loop may have, after its calls have been inlined.
constexpr unsigned MaxInstructions = 100000;
constexpr unsigned MaxAccesses = 4096;
constexpr unsigned MaxLoopDepth = 32;
/// Each iteration may have to copy this much of a private array.
constexpr uint64_t MaxCopiedPrivateBytes = 16 << 10;

class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  static char ID;

  Refusal(Reason Why, llvm::DebugLoc Place, std::string Subject)
      : Why(Why), Place(std::move(Place)), Subject(std::move(Subject)) {}

  Reason reason() const { return Why; }
  llvm::StringRef identifier() const;
  /// Whether one edit would cure both, as when two loops call one function.
  bool hasSameCause(const Refusal &Other) const;
  bool hasPlace() const { return Place && Place.getLine(); }

  void adviseInOpenMP() { IsOpenMP = true; }
  /// For a loop of \p Host that has no directive: names one that would take it.
  void adviseDirective(const llvm::Function &Host);
  /// Prints the cause, its place, the fix and the ID.
  void log(llvm::raw_ostream &Stream) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  Reason Why;
  llvm::DebugLoc Place;
  std::string Subject;
  bool IsOpenMP = false;
  const char *Directive = nullptr;
};

/// \p Subject is what the message names: a variable, a function or a construct.
llvm::Error refuse(Reason Why, const llvm::Instruction *At,
                   const llvm::Twine &Subject = "");

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_REFUSAL_H
