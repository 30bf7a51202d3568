// The encoding of annotated IR, shared by its readers, writers and verifier.

#ifndef KFE_ANNOTATIONS_FORMAT_H
#define KFE_ANNOTATIONS_FORMAT_H

#include "annotations/Annotations.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Error.h"

namespace kfe::format {

/// The kinds of metadata that KFE attaches to instructions. NameKind is also
/// the attribute that names an argument.
inline constexpr llvm::StringLiteral ClauseKind = "kfe.clause";
inline constexpr llvm::StringLiteral AtomicKind = "kfe.atomic";
inline constexpr llvm::StringLiteral NameKind = "kfe.name";

inline constexpr llvm::StringLiteral ParallelProperty = "kfe.parallel";

/// The name of \p Node if it has the form !{!"kfe.NAME", ...}, else "".
llvm::StringRef propertyName(const llvm::Metadata *Node);

/// Whether \p ID lists the property kfe.parallel.
bool isParallelID(const llvm::MDNode *ID);

/// The branches whose loop ID describes \p L. One that closes two loops
/// describes the inner.
llvm::SmallVector<llvm::Instruction *, 2> latchBranches(const llvm::Loop &L);

/// The clause calls in the straight-line code that leads into \p L, in order.
llvm::SmallVector<llvm::CallInst *> clauseCalls(const llvm::Loop &L);

bool isClauseFunction(const llvm::Function &F);
bool isDirectiveFunction(const llvm::Function &F);

/// The decoders say what is wrong with anything that is malformed.
llvm::Error decodeProperty(const llvm::MDNode &Property, LoopAnnotation &Into);
llvm::Error decodeClause(const llvm::CallInst &Call, LoopAnnotation &Into);
llvm::Expected<DataDirective> decodeDirective(const llvm::CallInst &Call);

llvm::SmallVector<llvm::MDNode *>
encodeProperties(llvm::LLVMContext &Context, const LoopAnnotation &Annotation);
void encodeClauses(llvm::IRBuilderBase &Builder,
                   const LoopAnnotation &Annotation);
void encodeDirective(llvm::IRBuilderBase &Builder,
                     const DataDirective &Directive);

} // namespace kfe::format

#endif // KFE_ANNOTATIONS_FORMAT_H
