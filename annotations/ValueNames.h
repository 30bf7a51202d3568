// Lets a module have named values although Clang was told to discard them.

#ifndef KFE_ANNOTATIONS_VALUENAMES_H
#define KFE_ANNOTATIONS_VALUENAMES_H

namespace llvm {
class Module;
} // namespace llvm

namespace kfe {

/// May replace every function of \p M, so no analysis survives it.
void keepValueNames(llvm::Module &M);

} // namespace kfe

#endif // KFE_ANNOTATIONS_VALUENAMES_H
