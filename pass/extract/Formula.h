// Writes the formulas of kfe/formula.h, from straight-line IR.

#ifndef KFE_PASS_EXTRACT_FORMULA_H
#define KFE_PASS_EXTRACT_FORMULA_H

#include "kfe/formula.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"
#include <functional>
#include <map>

namespace kfe {

class Formula {
public:
  /// \p IsAtHand says which values the caller has computed anyway.
  Formula(const llvm::DataLayout &Layout,
          std::function<bool(llvm::Value *)> IsAtHand)
      : Layout(Layout), IsAtHand(std::move(IsAtHand)) {}

  /// Adds as many 8-byte outputs as \p V needs. Zeros fill the last.
  void output(llvm::Value *V);

  /// Returns what stands for the address of the next output.
  llvm::Value *nextAddress(llvm::LLVMContext &Context);

  /// What the formula cannot compute itself. The caller supplies these, in as
  /// many slots as each needs.
  llvm::ArrayRef<llvm::Value *> inputs() const { return Inputs; }
  std::string encode() const;

private:
  /// A step's number, or if negative the complement of a constant.
  using Step = int64_t;

  Step of(llvm::Value *V);
  std::optional<Step> translate(llvm::Instruction &I, unsigned Width);
  std::optional<Step> translateCall(llvm::CallInst &Call, unsigned Width);
  Step compare(llvm::CmpInst::Predicate P, llvm::Value *Left,
               llvm::Value *Right);
  Step zeroExtend(llvm::Value *V, unsigned Width);
  Step constant(const llvm::APInt &Number);
  Step withNumber(kfe_operation Operation, unsigned Width,
                  const llvm::APInt &Number);
  Step apply(kfe_operation Operation, unsigned Width,
             llvm::ArrayRef<Step> Operands);
  Step append(kfe_operation Operation, unsigned Width,
              llvm::ArrayRef<Step> Operands);
  void appendOutput(Step Result);
  unsigned widthOf(const llvm::Value *V) const;

  const llvm::DataLayout &Layout;
  std::function<bool(llvm::Value *)> IsAtHand;
  std::string Steps;
  unsigned StepCount = 0, InputSlots = 0, OutputCount = 0;
  llvm::SmallVector<llvm::Value *> Inputs;
  llvm::SmallVector<llvm::unique_value> Addresses;
  llvm::DenseMap<llvm::Value *, Step> Known;
  llvm::DenseMap<llvm::APInt, Step> Constants;
  /// By operation, width and operands.
  std::map<std::tuple<kfe_operation, unsigned, std::vector<Step>>, Step>
      Applied;
};

} // namespace kfe

#endif // KFE_PASS_EXTRACT_FORMULA_H
