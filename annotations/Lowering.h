// The parts of AnnotatePass.

#ifndef KFE_ANNOTATIONS_LOWERING_H
#define KFE_ANNOTATIONS_LOWERING_H

namespace llvm {
class CallInst;
class Module;
} // namespace llvm

namespace kfe {

/// Gives variables and fields the names that their `annotate` calls carry, and
/// returns whether there were any. The calls stay, as they mark declarations.
bool applySourceNames(llvm::Module &M);

/// Removes the calls that applySourceNames has read.
void eraseSourceNameCalls(llvm::Module &M);

/// Makes the statement between two atomic markers indivisible.
void lowerAtomic(llvm::CallInst &Begin, llvm::CallInst &End);

/// Erases \p Call, and the string constants that only it used.
void eraseMarker(llvm::CallInst &Call);

} // namespace kfe

#endif // KFE_ANNOTATIONS_LOWERING_H
