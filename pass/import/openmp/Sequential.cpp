// Replaces the calls to libomp by what they do in a team of one thread, which
// gets all of a loop's iterations as a single chunk.

#include "pass/import/openmp/Annotate.h"
#include "pass/import/openmp/Nest.h"
#include "pass/import/openmp/Region.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

/// Frees the reduction variables that \p Reduce's list points to.
static void forgetList(CallInst &Reduce) {
  Value *List = getUnderlyingObject(Reduce.getArgOperand(ReductionListOperand));
  for (Instruction &I :
       make_early_inc_range(instructions(*Reduce.getFunction())))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == List)
      Store->eraseFromParent();
}

/// The position in the list of variables that \p Element is the address of.
static std::optional<uint64_t> positionOf(Value *Element) {
  auto *Entry = dyn_cast<GEPOperator>(Element);
  APInt Offset(64, 0);
  if (Entry && !Entry->accumulateConstantOffset(
                   cast<Instruction>(Entry)->getDataLayout(), Offset))
    return std::nullopt;
  return Offset.getZExtValue();
}

/// Clang gives libomp a function that calls the combiner of each variable under
/// `declare reduction`.
static void addCombiners(WorksharingLoop &L, CallInst &Reduce) {
  auto *Whole =
      dyn_cast<Function>(Reduce.getArgOperand(ReductionListOperand + 1));
  Value *List = getUnderlyingObject(Reduce.getArgOperand(ReductionListOperand));
  if (!Whole || !L.Reach.contains(Reduce.getParent()))
    return;
  for (Instruction &Combines : instructions(*Whole)) {
    auto *Element = calleeName(Combines).starts_with(".omp_combiner.")
                        ? dyn_cast<LoadInst>(Combines.getOperand(0))
                        : nullptr;
    if (!Element)
      continue;
    for (Instruction &I : instructions(*Reduce.getFunction())) {
      auto *Listed = dyn_cast<StoreInst>(&I);
      auto *Variable =
          Listed ? dyn_cast<AllocaInst>(Listed->getValueOperand()) : nullptr;
      if (!Variable || Variable->isArrayAllocation() ||
          getUnderlyingObject(Listed->getPointerOperand()) != List ||
          positionOf(Listed->getPointerOperand()) !=
              positionOf(Element->getPointerOperand()))
        continue;
      Value *Bytes =
          ConstantInt::get(Type::getInt64Ty(I.getContext()),
                           *Variable->getAllocationSize(I.getDataLayout()));
      L.Annotation.Combiners.push_back(
          {{sourceName(*Variable), Variable, Variable, Bytes},
           cast<CallBase>(Combines).getCalledFunction()});
    }
  }
}

void openmp::eraseLibraryCalls(Function &F) {
  for (CallInst *Reduce : callsTo(F, Entry::Reduce))
    forgetList(*Reduce);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Entry Kind = entryOf(I);
    if (!is_contained({Entry::StaticInit, Entry::DispatchInit,
                       Entry::DispatchNext, Entry::EndLoop, Entry::Barrier,
                       Entry::OneThread, Entry::Reduce, Entry::EndBlock},
                      Kind))
      continue;
    if (!I.getType()->isVoidTy())
      I.replaceAllUsesWith(ConstantInt::get(I.getType(), 1));
    I.eraseFromParent();
  }
  eraseUnusedThreadIDs(F);
  removeUnreachableBlocks(F);
}

/// The size that the team would have had.
static Value *teamSize(Region &R, IRBuilderBase &Builder) {
  Value *Size = ask(Builder, "omp_get_max_threads");
  for (auto [Push, Pushed] : zip(reverse(R.Pushes), reverse(R.F->args())))
    if (Push->getCalledOperand()->getName().ends_with("num_threads"))
      Size = &Pushed;
  Size = Builder.CreateBinaryIntrinsic(Intrinsic::smin, Size,
                                       ask(Builder, "omp_get_thread_limit"));
  Value *Level = ask(Builder, "omp_get_active_level");
  Value *MayFork =
      Builder.CreateICmpSLT(Level, ask(Builder, "omp_get_max_active_levels"));
  return Builder.CreateSelect(MayFork, Size, Builder.getInt32(1));
}

void openmp::annotateLoops(Region &R, ArrayRef<MDNode *> Properties) {
  const bool IsNested = Properties.empty();
  SmallVector<PendingLoop, 2> Loops;
  for (auto [Index, L] : enumerate(R.Loops)) {
    IRBuilder<> Builder(L.Init);
    if (!IsNested)
      for (CallInst *Reduce : callsTo(*R.F, Entry::Reduce))
        addCombiners(L, *Reduce);
    Loops.push_back(beginAnnotation(L, IsNested ? nullptr : Properties[Index]));
    countFromZero(L, countOf(*L.Init, Builder), Loops.back());
  }
  removeShields(*R.F);
  for (WorksharingLoop &L : R.Loops)
    if (L.Chunks)
      runOneChunk(L);
  for (CallInst *Question : callsTo(*R.F, Entry::TeamSize)) {
    IRBuilder<> Builder(Question);
    Question->replaceAllUsesWith(IsNested ? Builder.getInt32(1)
                                          : teamSize(R, Builder));
    Question->eraseFromParent();
  }
  eraseLibraryCalls(*R.F);
  finishAnnotations(
      R, Loops, [&](IRBuilderBase &Builder) { return teamSize(R, Builder); });
}
