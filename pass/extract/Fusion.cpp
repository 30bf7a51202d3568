// Running iteration i of several loops together is right if no two different
// iterations, of any of the loops, touch one element that either writes. That
// is the test that libkfe already makes between overlapping arrays, so for a
// fused loop it makes it between all accesses, and takes nothing on trust. The
// checks here keep to loops for which it can succeed.

#include "pass/extract/Fusion.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/extract/Launcher.h"
#include "pass/extract/Signature.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;

namespace {
/// A value of one loop's scratch function.
struct ScratchValue {
  const ScratchLoop *Copy;
  Value *V;
};
} // namespace

/// Whether the two are computed in the same way from the same host values.
static bool isSame(ScratchValue A, ScratchValue B, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  auto OnHost = [](ScratchValue S) -> Value * {
    auto *LiveIn = dyn_cast<Argument>(S.V);
    return LiveIn ? &*S.Copy->LiveIns[LiveIn->getArgNo()] : S.V;
  };
  auto *X = dyn_cast<Instruction>(A.V), *Y = dyn_cast<Instruction>(B.V);
  if (!X || !Y)
    return OnHost(A) == OnHost(B);
  if (asMarker(X, Marker::Read) && asMarker(Y, Marker::Read))
    return X->getType() == Y->getType() &&
           isSame({A.Copy, X->getOperand(0)}, {B.Copy, Y->getOperand(0)},
                  Depth);
  return Depth < MaxDepth && X->isSameOperationAs(Y) &&
         all_of(
             seq(X->getNumOperands()),
             [&](unsigned Index) {
               return isSame({A.Copy, X->getOperand(Index)},
                             {B.Copy, Y->getOperand(Index)}, Depth + 1);
             });
}

static bool isElementwise(const Extraction &Parts) {
  const ParallelLoop &Parallel = Parts.Parallel;
  return Parallel.Loops.Levels.back().L->isInnermost() &&
         !Parallel.Copy->Condition && !Parallel.Copy->InOrder &&
         Parts.Carried.Failures.empty() && Parallel.Sizes.empty() &&
         findMarkers(*Parallel.Copy->F, Marker::Require).empty() &&
         // The host may have to run such a loop again, alone.
         none_of(Parallel.Loops.Recurrences,
                 [](const Recurrence &R) { return R.SawNaN; }) &&
         none_of(Parallel.Arrays,
                 [](const Array &A) {
                   return A.Reduction || (A.Flags & ~KFE_ARRAY_HOST_ONLY);
                 }) &&
         all_of(Parallel.Accesses, [&](const Access &A) {
           if (A.Flags & KFE_ACCESS_ON_HOST)
             return A.I &&
                    Parallel.Arrays[A.ArrayIndex].Flags == KFE_ARRAY_HOST_ONLY;
           return !A.I || (!A.I->isAtomic() && A.FoundBy < Access::Inspector &&
                           (A.Axes.size() == Parallel.Loops.Levels.size() ||
                            !(A.Flags & KFE_ACCESS_WRITE)));
         });
}

/// A later loop's launcher runs before the earlier loops have, so it may read
/// stale values. libkfe will notice, but must get the chance to.
static bool survivesStaleReads(const ScratchLoop &Copy) {
  auto IsRead = [](Value *V) { return asMarker(V, Marker::Read) != nullptr; };
  SmallPtrSet<Value *, 16> FromMemory;
  for (Instruction &I : *Copy.loop()->getLoopPreheader()) {
    bool UsesMemory = any_of(I.operand_values(),
                             [&](Value *V) { return FromMemory.contains(V); });
    if (UsesMemory &&
        (IsRead(&I) || (I.isIntDivRem() && !isa<Constant>(I.getOperand(1)))))
      return false;
    if (UsesMemory || IsRead(&I))
      FromMemory.insert(&I);
  }
  return true;
}

static bool mayBeIndependent(const ParallelLoop &First,
                             const ParallelLoop &Second) {
  auto Agree = [&](Value *A, Value *B) {
    return isSame({First.Copy, A}, {Second.Copy, B});
  };
  for (auto [A, B] : zip(First.Loops.Levels, Second.Loops.Levels))
    if (isa<Constant>(A.Count) && isa<Constant>(B.Count) && A.Count != B.Count)
      return false;
  for (const Access &A : First.Accesses)
    for (const Access &B : Second.Accesses) {
      if (!A.I || !B.I || !((A.Flags | B.Flags) & KFE_ACCESS_WRITE) ||
          !Agree(First.Arrays[A.ArrayIndex].Root,
                 Second.Arrays[B.ArrayIndex].Root))
        continue;
      if (!A.Origin || !B.Origin || !Agree(A.Origin, B.Origin) ||
          !equal(A.Axes, B.Axes,
                 [&](Axis X, Axis Y) { return Agree(X.Stride, Y.Stride); }))
        return false;
    }
  return true;
}

static bool canRunEarlier(const Instruction &I) {
  // MLIR allocates each loop's result right before it.
  if (const auto *Call = dyn_cast<CallInst>(&I))
    if (const Function *Callee = Call->getCalledFunction();
        Callee && Callee->isDeclaration() && Callee->getName() == "malloc")
      return true;
  return !I.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&I);
}

/// The instructions from the end of one loop to the start of the next, if that
/// path is straight and has no effects.
static std::optional<SmallVector<Instruction *>>
codeBetween(const Extraction &First, const Extraction &Second) {
  BasicBlock *Header = Second.Parallel.Copy->Host.Sequential->getHeader();
  SmallVector<Instruction *> Between;
  BasicBlock *Block = First.Parallel.hostExit();
  for (; Block && Block->getSinglePredecessor();
       Block = Block->getSingleSuccessor())
    for (Instruction &I : drop_end(*Block)) {
      if (!canRunEarlier(I))
        return std::nullopt;
      Between.push_back(&I);
    }
  return Block == Header ? std::optional(Between) : std::nullopt;
}

bool kfe::canFuse(ArrayRef<const Extraction *> Group, const Extraction &Next) {
  constexpr size_t MaxLoops = 16, MaxArrays = 48;
  const Extraction &Last = *Group.back();
  size_t Arrays = Next.Parallel.Arrays.size();
  for (const Extraction *Member : Group)
    Arrays += Member->Parallel.Arrays.size();
  auto HasStages = [](const Extraction &Loop) {
    return Loop.Prelude ||
           !findMarkers(*Loop.Parallel.Copy->F, Marker::Remainder).empty();
  };
  return !HasStages(Last) && !HasStages(Next) && Group.size() < MaxLoops &&
         Arrays <= MaxArrays && codeBetween(Last, Next) &&
         isElementwise(Last) && isElementwise(Next) &&
         Last.Carried.Fields.empty() &&
         findMarkers(*Last.Parallel.Copy->F, Marker::Write).empty() &&
         Last.Parallel.Loops.Levels.size() ==
             Next.Parallel.Loops.Levels.size() &&
         survivesStaleReads(*Next.Parallel.Copy) &&
         all_of(
             Group,
             [&](const Extraction *Member) {
               return mayBeIndependent(Member->Parallel, Next.Parallel);
             });
}

void kfe::hoistAboveGroup(ArrayRef<const Extraction *> Group) {
  BasicBlock *Before =
      Group.front()->Parallel.Copy->Host.Sequential->getLoopPreheader();
  for (auto [First, Second] : zip(Group, drop_begin(Group))) {
    SmallVector<Instruction *> Between = *codeBetween(*First, *Second);
    for (Instruction *I : Between)
      I->moveBefore(Before->getTerminator()->getIterator());
  }
}

namespace {
/// The union of the loops' arrays, accesses and scalars.
class Merger {
public:
  explicit Merger(ArrayRef<const Extraction *> Group);
  Function *createLauncher();

private:
  template <typename Matches>
  static unsigned findOrAdd(SmallVectorImpl<ScratchValue> &Known,
                            ScratchValue Wanted, Matches Also) {
    for (auto [Index, Each] : enumerate(Known))
      if (Also(Index) && isSame(Each, Wanted))
        return Index;
    Known.push_back(Wanted);
    return Known.size() - 1;
  }
  void addMember(const Extraction &Member);
  Iteration createIteration(const Twine &Name);

  ArrayRef<const Extraction *> Group;
  const Extraction &Last;
  ParallelLoop Whole;
  SmallVector<ScratchValue> Roots, Scalars;
  /// For the arrays in which each iteration of a member so far writes an
  /// element, its size. To read it back needs no upload.
  DenseMap<unsigned, uint64_t> Filled;
  /// For each array or scalar parameter of a member, its index in the union.
  DenseMap<const Argument *, unsigned> Merged;
};
} // namespace

Merger::Merger(ArrayRef<const Extraction *> Group)
    : Group(Group), Last(*Group.back()),
      Whole{Last.Parallel.Copy, Last.Parallel.Loops} {

  for (const Extraction *Member : Group)
    addMember(*Member);
}

void Merger::addMember(const Extraction &Member) {
  const ScratchLoop *Copy = Member.Parallel.Copy;
  SmallVector<unsigned> Indices;
  for (const Array &A : Member.Parallel.Arrays) {
    Indices.push_back(findOrAdd(Roots, {Copy, A.Root}, [&](unsigned Index) {
      return !A.Flags && !Whole.Arrays[Index].Flags;
    }));
    if (Indices.back() == Whole.Arrays.size())
      Whole.Arrays.push_back(A);
  }
  for (Access A : Member.Parallel.Accesses) {
    A.ArrayIndex = Indices[A.ArrayIndex];
    A.Flags &=
        ~(KFE_ACCESS_SHARED | KFE_ACCESS_INSPECTED | KFE_ACCESS_ADDRESS_INPUT);
    if (!A.I)
      continue;
    // mayBeIndependent() has seen that the two have the same subscript.
    if (isa<LoadInst>(A.I) && A.FoundBy == Access::Exact && !A.MayWrap &&
        Filled.lookup(A.ArrayIndex) >= A.Size)
      continue;
    Whole.Accesses.push_back(A);
  }
  for (const Access &A : Member.Parallel.Accesses)
    if (isa_and_nonnull<StoreInst>(A.I) && A.FoundBy == Access::Exact &&
        !A.MayWrap && !(A.Flags & KFE_ACCESS_SHARED))
      Filled[Indices[A.ArrayIndex]] = A.Size;
  for (const Argument &Parameter : Member.Body.F->args()) {
    if (std::optional<unsigned> Index = numberIn(Role::Array, Parameter))
      Merged[&Parameter] = Indices[*Index];
    else if (std::optional<unsigned> Slot = numberIn(Role::Scalar, Parameter))
      Merged[&Parameter] = findOrAdd(
          Scalars, {Copy, Member.Body.Scalars[*Slot - Member.Carried.Slots]},
          [](unsigned) { return true; });
  }
}

Iteration Merger::createIteration(const Twine &Name) {
  Signature Parameters(Whole, Last.Carried, Name);
  IRBuilder<> Builder(&Parameters.F->getEntryBlock());
  ReturnInst *Return =
      Last.Carried.Fields.empty()
          ? Builder.CreateRetVoid()
          : Builder.CreateRet(PoisonValue::get(Last.Carried.resultType()));
  SmallVector<CallInst *> Calls;
  for (const Extraction *Member : Group) {
    SmallVector<Value *> Arguments;
    for (const Argument &Parameter : Member->Body.F->args()) {
      if (numberIn(Role::Array, Parameter))
        Arguments.push_back(Parameters.array(Merged.at(&Parameter)));
      else if (numberIn(Role::Scalar, Parameter))
        Arguments.push_back(
            Parameters.scalar(Scalars[Merged.at(&Parameter)].V));
      else
        Arguments.push_back(Parameters.F->getArg(Parameter.getArgNo()));
    }
    Builder.SetInsertPoint(Return);
    Calls.push_back(Builder.CreateCall(Member->Body.F, Arguments));
  }
  if (Return->getReturnValue())
    Return->setOperand(0, Calls.back());
  Iteration Result = Parameters.finish();
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info, false, nullptr, /*InsertLifetime=*/false);
  }
  return Result;
}

Function *Merger::createLauncher() {
  std::string Name = Group.front()->Name + "_fused";
  Extraction Parts{
      Whole, Last.Carried, createIteration(Name + ".iteration"), {}, Name};
  Parts.Members = Group;
  Parts.Descriptor = createDescriptor(Parts);
  return kfe::createLauncher(Parts);
}

Function *kfe::fuse(ArrayRef<const Extraction *> Group) {
  return Merger(Group).createLauncher();
}
