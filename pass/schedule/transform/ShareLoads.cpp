// Neighbouring rows of a stencil load the same elements, but compute their
// addresses differently, as `(i + 1) * n` and `i * n + n` do. EarlyCSE does
// not see that these are equal.

#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxExpandedSize = 32;

/// Multiplies out the products in \p S.
static const SCEV *expanded(const SCEV *S, ScalarEvolution &SE) {
  const auto *Operation = dyn_cast<SCEVCommutativeExpr>(S);
  if (!isa<SCEVAddExpr, SCEVMulExpr>(S))
    return S;
  SmallVector<const SCEV *> Parts;
  for (const SCEV *Part : Operation->operands())
    Parts.push_back(expanded(Part, SE));
  auto *Sum = find_if(Parts, IsaPred<SCEVAddExpr>);
  if (isa<SCEVAddExpr>(S))
    return SE.getAddExpr(Parts);
  if (Sum == Parts.end() || S->getExpressionSize() > MaxExpandedSize)
    return SE.getMulExpr(Parts);
  SmallVector<const SCEV *> Terms((*Sum)->operands());
  Parts.erase(Sum);
  const SCEV *Factor = SE.getMulExpr(Parts);
  for (const SCEV *&Term : Terms)
    Term = SE.getMulExpr(Term, Factor);
  return SE.getAddExpr(Terms);
}

static bool shareLoads(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  bool Changed = false;
  ScalarEvolution &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  for (BasicBlock &Block : F) {
    DenseMap<std::tuple<Value *, Type *, Type *, unsigned, const SCEV *>,
             Value *>
        Loaded;
    for (Instruction &I : Block) {
      if (I.mayWriteToMemory())
        Loaded.clear();
      auto *Address = dyn_cast_or_null<GetElementPtrInst>(
          isa<LoadInst>(I) ? I.getOperand(0) : nullptr);
      if (!Address)
        continue;
      // Extensions hide equal sums from ScalarEvolution, so compare beneath.
      Value *Index = Address->getOperand(1);
      auto *Extension = dyn_cast<CastInst>(Index);
      const SCEV *Sum =
          SE.getSCEV(Extension ? Extension->getOperand(0) : Index);
      auto [Earlier, IsNew] = Loaded.try_emplace(
          {Address->getPointerOperand(), Address->getSourceElementType(),
           I.getType(), Extension ? Extension->getOpcode() : 0,
           expanded(Sum, SE)},
          &I);
      if (!IsNew)
        I.replaceAllUsesWith(Earlier->second);
      Changed |= !IsNew;
    }
  }
  Env.Passes.run(F, "adce");
  return Changed;
}

const Transformation kfe::schedule::ShareLoads{"share-loads", shareLoads,
                                               Form::Any};
