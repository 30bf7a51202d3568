// A function parsed from text, with LLVM's analyses of it.

#ifndef KFE_TEST_UNIT_PASS_PARSEDFUNCTION_H
#define KFE_TEST_UNIT_PASS_PARSEDFUNCTION_H

#include "pass/ir/Optimiser.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/SourceMgr.h"

namespace kfe::test {

/// The text must define a function `f`.
class ParsedFunction {
public:
  explicit ParsedFunction(const std::string &Text) {
    llvm::SMDiagnostic Problem;
    M = llvm::parseAssemblyString(Text, Problem, Context);
    if (!M)
      llvm::reportFatalUsageError(Problem.getMessage() + " in\n" + Text);
  }

  llvm::Function &function() { return *M->getFunction("f"); }
  llvm::Value *value(llvm::StringRef Name) {
    return function().getValueSymbolTable()->lookup(Name);
  }
  llvm::Instruction &instruction(llvm::StringRef Name) {
    return *llvm::cast<llvm::Instruction>(value(Name));
  }
  /// The end of the entry block, where code for a launch goes.
  llvm::Instruction &launch() {
    return *function().getEntryBlock().getTerminator();
  }

  Optimiser &passes() { return Passes; }
  template <typename Analysis> typename Analysis::Result &get() {
    return Passes.get<Analysis>(function());
  }
  llvm::ScalarEvolution &evolution() {
    return get<llvm::ScalarEvolutionAnalysis>();
  }
  llvm::Loop &loop() { return **get<llvm::LoopAnalysis>().begin(); }

private:
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> M;
  Optimiser Passes;
};

/// Computes integers of straight-line code from given arguments and phis.
class Evaluator {
public:
  Evaluator &set(llvm::Value *V, int64_t Number) {
    Known[V] = llvm::ConstantInt::getSigned(V->getType(), Number);
    return *this;
  }

  /// Gives nothing for poison.
  std::optional<llvm::APInt> operator()(llvm::Value *V) {
    auto *Number = llvm::dyn_cast_or_null<llvm::ConstantInt>(fold(V));
    return Number ? std::optional(Number->getValue()) : std::nullopt;
  }

private:
  llvm::Constant *fold(llvm::Value *V) {
    if (auto *Given = llvm::dyn_cast<llvm::Constant>(V))
      return Given;
    if (llvm::Constant *Earlier = Known.lookup(V))
      return Earlier;
    auto *I = llvm::cast<llvm::Instruction>(V);
    llvm::SmallVector<llvm::Constant *> Operands;
    for (llvm::Value *Operand : I->operands())
      Operands.push_back(fold(Operand));
    return Known[V] =
               llvm::ConstantFoldInstOperands(I, Operands, I->getDataLayout());
  }

  llvm::DenseMap<llvm::Value *, llvm::Constant *> Known;
};

} // namespace kfe::test

#endif // KFE_TEST_UNIT_PASS_PARSEDFUNCTION_H
