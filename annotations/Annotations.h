// Reads, writes and verifies annotated IR. docs/annotated-ir.md is the format.

#ifndef KFE_ANNOTATIONS_ANNOTATIONS_H
#define KFE_ANNOTATIONS_ANNOTATIONS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/PassManager.h"
#include <optional>
#include <string>

namespace llvm {
class CallInst;
class Loop;
} // namespace llvm

namespace kfe {

struct SourcePlace {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
};

/// A piece of memory that a clause names.
struct Section {
  std::string Name;   ///< The base, as the user wrote it.
  llvm::Value *Base;  ///< The address of element 0.
  llvm::Value *Begin; ///< The address of the section's first element.
  llvm::Value *Bytes; ///< An i64.
};

enum class Direction { In, Out, InOut, Scratch };

struct DataClause {
  Direction Way;
  Section Memory;
};

enum class ReductionOperator {
  Add,
  Multiply,
  Min,
  Max,
  And,
  Or,
  Xor,
  LogicalAnd,
  LogicalOr
};

struct ReductionClause {
  ReductionOperator Operator;
  Section Memory;
  llvm::Type *Element; ///< For a complex number, the type of one part.
  bool IsSigned;
  bool IsScalar; ///< A variable, as opposed to an array section.
};

/// A reduction with an operator of the user's own. The variable is an alloca,
/// and holds the operator's identity when the loop starts.
struct CombinerClause {
  Section Memory;
  /// `void (ptr into, ptr from)`
  llvm::Function *Combine;
};

/// Everything that the annotations say about one parallel loop.
struct LoopAnnotation {
  SourcePlace Place;      ///< Of the `for`; from debug info if not stated.
  std::string SourceText; ///< The loop's first line; may be empty.
  std::string KernelName; ///< May be empty.
  llvm::SmallVector<uint64_t, 3> Group; ///< Innermost loop first.
  llvm::Value *Condition = nullptr;     ///< The `if` clause's i1.
  /// An i1: whether the iterations must run in order at this launch.
  llvm::Value *InOrder = nullptr;
  /// It stands in for a `for` that is no loop, as its body always leaves it.
  bool AlwaysLeaves = false;
  /// Its iterations may depend on each other. KFE takes it if it can prove that
  /// they do not, and else tries the marked loops inside it.
  bool IsTentative = false;
  /// It is tentative, and has no directive at all. So its floating-point
  /// arithmetic keeps its order, unless that has flags which say otherwise.
  bool IsAutomatic = false;
  /// It may use the device's copy of a mapped section, whatever unseen code has
  /// done to the host's.
  bool UsesMaps = false;
  llvm::SmallVector<DataClause, 0> Data;
  llvm::SmallVector<ReductionClause, 0> Reductions;
  llvm::SmallVector<CombinerClause, 0> Combiners;
  /// Memory of which each iteration has its own copy: the `private` clause,
  /// and the variables and temporaries of the body. Bytes is a constant,
  /// except for a variable-length array.
  llvm::SmallVector<Section, 0> Privates;
};

/// A cheap test for whether \p M has anything for KFE to do.
bool hasAnnotations(const llvm::Module &M);
bool hasParallelLoop(const llvm::Function &F);

bool isParallel(const llvm::Loop &L);

/// Reads the properties of \p L and the clause calls in its preheader.
LoopAnnotation readAnnotation(const llvm::Loop &L);

/// Marks \p L as parallel, and writes clause calls into its preheader.
void writeAnnotation(llvm::Loop &L, const LoopAnnotation &Annotation);

/// Whether \p I is a call that states a clause of a parallel loop.
bool isClauseCall(const llvm::Instruction &I);

/// Makes \p L an ordinary loop: drops KFE's properties and the clause calls.
void eraseAnnotation(llvm::Loop &L);

/// Whether \p I is atomic only because of `#pragma kfe atomic`, so that a
/// sequential run may do it with plain loads and stores.
bool isAtomicForKFEOnly(const llvm::Instruction &I);

/// Whether \p F has the type of a signal handler, and its address is taken.
bool mayHandleSignals(const llvm::Function &F);

/// The user's name for an alloca, argument or global, or "" if unknown.
std::string sourceName(const llvm::Value &Variable);

/// One section of a `data`, `enter`, `exit` or `update` directive, or of their
/// kin in OpenMP.
struct DataDirective {
  enum Kind {
    Enter,
    Exit,
    UpdateHost,
    UpdateDevice,
    Map,
    Unmap,
    Delete,
    MapFrom,
    MapTo
  } Action;
  DataClause Clause;
  SourcePlace Place;
};

std::optional<DataDirective> readDataDirective(const llvm::Instruction &I);

/// The named metadata of a module that follows OpenMP's maps. It lists the
/// functions that other code may call while mapped data is on the device.
inline constexpr llvm::StringLiteral EntriesMetadata = "kfe.entries";

/// The property of a loop that -kfe-auto must leave alone.
inline constexpr const char *SerialProperty = "kfe-serial";

/// The module flag of files whose extraction waits for the link. Its value is
/// their level of optimisation.
inline constexpr llvm::StringLiteral DeferredFlag = "kfe.deferred";

/// Turns the markers that the Clang plugin leaves into annotated IR.
struct AnnotatePass : llvm::PassInfoMixin<AnnotatePass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Reports each malformed annotation as an error through the module's context.
/// The readers above may be used only on a module for which this returns true.
bool verifyAnnotations(llvm::Module &M);

} // namespace kfe

#endif // KFE_ANNOTATIONS_ANNOTATIONS_H
