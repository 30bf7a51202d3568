// What the passes that replace each value of some types by several values have
// in common: the walk, and the instructions that only pass values on.

#ifndef KFE_BACKEND_LEGALISE_SPLITTER_H
#define KFE_BACKEND_LEGALISE_SPLITTER_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace kfe::legalise {

using Parts = llvm::SmallVector<llvm::Value *, 4>;

class Splitter {
public:
  explicit Splitter(llvm::Module &M)
      : M(M), Layout(M.getDataLayout()), B(M.getContext()) {}
  virtual ~Splitter() = default;

  llvm::Error run();

protected:
  virtual bool isSplit(const llvm::Type *T) const = 0;

  /// Whether \p I is to be replaced; by default, if it involves a split type.
  virtual bool replaces(const llvm::Instruction &I) const;

  virtual Parts splitConstant(llvm::Constant &C) = 0;

  /// Builds the parts of \p I's result: one if its type is not split, none if
  /// it is void. Nothing means that it cannot be done.
  virtual std::optional<Parts> lower(llvm::Instruction &I) = 0;

  /// A value whose type is not split is its own only part.
  Parts parts(llvm::Value *V);

  /// Makes \p Access's load or store for one part, \p Offset bytes in.
  llvm::Value *loadPart(llvm::LoadInst &Access, llvm::Type *T, uint64_t Offset);
  void storePart(llvm::StoreInst &Access, llvm::Value *Part, uint64_t Offset);

  /// Does \p I's operation on other operands, with a result of type \p T.
  llvm::Value *applyTo(llvm::Instruction &I, llvm::Type *T,
                       llvm::ArrayRef<llvm::Value *> Operands);

  llvm::Module &M;
  const llvm::DataLayout &Layout;
  llvm::IRBuilder<> B;

private:
  llvm::Error run(llvm::Function &F);
  std::optional<Parts> lowerAny(llvm::Instruction &I);

  llvm::DenseMap<llvm::Value *, Parts> Known;
};

} // namespace kfe::legalise

#endif // KFE_BACKEND_LEGALISE_SPLITTER_H
