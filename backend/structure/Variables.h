// Takes a function out of SSA form: which instructions nest inside the
// expression that uses them, and which C variable holds each of the others.

#ifndef KFE_BACKEND_STRUCTURE_VARIABLES_H
#define KFE_BACKEND_STRUCTURE_VARIABLES_H

#include "backend/structure/Nesting.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Dominators.h"
#include <deque>
#include <string>

namespace kfe {

struct Variable {
  /// What it would like to be called; may be empty or unsafe.
  std::string Hint;
  llvm::Type *Type = nullptr;
  /// The IR values that live in it, one at a time. A flag has none.
  llvm::SmallVector<const llvm::Value *, 1> Values;
};

class Variables {
public:
  Variables(const llvm::Function &F, const llvm::DominatorTree &Dominators);

  /// Null for constants, allocas, nested instructions and unused results.
  const Variable *holding(const llvm::Value *V) const {
    return Homes.lookup(V);
  }

  bool isNested(const llvm::Value *V) const { return Nested.contains(V); }

  /// Visits the variables that are read to compute \p I.
  void forEachRead(const llvm::Instruction &I,
                   llvm::function_ref<void(const Variable *)> Visit) const;

  const Variable *add(Variable New) {
    return &Storage.emplace_back(std::move(New));
  }

private:
  void coalesce(const llvm::Function &F, const llvm::DominatorTree &Dominators);

  NestedSet Nested;
  std::deque<Variable> Storage;
  llvm::DenseMap<const llvm::Value *, Variable *> Homes;
};

} // namespace kfe

#endif // KFE_BACKEND_STRUCTURE_VARIABLES_H
