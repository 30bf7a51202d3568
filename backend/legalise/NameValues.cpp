// Drops the names that LLVM's passes invent, and names what has an obvious
// name.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace kfe::legalise {

static constexpr StringLiteral Invented =
    "and cond conv exitcond foldExtExtBinop gep idxprom invariant isel lcmp "
    "lftr narrow not or reass scevgep smax smin spec umax umin unroll_iter "
    "wide xtraiter";

/// The first word is the source's, if any is.
static StringRef firstWord(const Value &V) {
  return V.getName().split('.').first;
}

static std::string chooseName(const Instruction &I) {
  StringRef Word = firstWord(I);
  StringRef Stem = Word.rtrim("0123456789");
  if (Stem == "indvars" || Stem == "indvar" || Stem == "niter")
    return "i";
  if (!Word.empty() && !is_contained(split(Invented, ' '), Stem))
    return Word.str();
  if (std::optional<Builtin> Callee = calledBuiltin(&I);
      Callee && Callee->Name.consume_front("get_"))
    return Callee->Name.str();
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    const Value *Array = Load->getPointerOperand();
    if (const auto *Element = dyn_cast<GetElementPtrInst>(Array);
        Element && !Element->hasName())
      Array = Element->getPointerOperand();
    if (!firstWord(*Array).empty())
      return firstWord(*Array).str() + "_value";
  }
  if (const Value *Scalar = getSplatValue(&I);
      Scalar && !firstWord(*Scalar).empty())
    return firstWord(*Scalar).str() + "_lanes";
  return "";
}

Error nameValues(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (!I.getType()->isVoidTy()) {
        // What LLVM adds to make a name unique must stay out of the first word.
        std::string Name = chooseName(I);
        I.setName(Name.empty() ? Name : Name + ".");
      }
  return Error::success();
}

} // namespace kfe::legalise
