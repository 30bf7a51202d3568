// From best to worst, an extent is: exact, because the access is affine and
// always happens; a bound on its index; the size of the variable that it lies
// in; what a clause states; or whatever the inspector finds.

#include "pass/analyse/Extents.h"
#include "kfe/abi.h"
#include "pass/analyse/Collisions.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/ranges/IndexRanges.h"
#include "pass/builtins/Builtins.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/GlobalVariable.h"
#include <map>

using namespace llvm;
using namespace kfe;

/// No index that needs more bits can be part of a real address.
static constexpr unsigned IndexBits = 48;

namespace {
class ExtentFinder {
public:
  ExtentFinder(ParallelLoop &Parallel, IntervalBuilder &Math)
      : Parallel(Parallel), Copy(*Parallel.Copy), Loops(Parallel.Loops),
        Math(Math), IR(Math.IR), HasAssertions(any_of(*Copy.F, failureIn)),
        Varying(Copy, Loops.outermost(), Loops.levelPhis()) {}

  void describeHostAccess(Access &A);
  void describeDeviceAccess(Access &A);

private:
  Value *addressOf(Value *Pointer) {
    return IR.CreatePtrToInt(Pointer, IR.getInt64Ty());
  }
  Value *flagIf(Value *Test, uint64_t Flags) {
    return IR.CreateSelect(Test, IR.getInt64(Flags), IR.getInt64(0));
  }
  Interval bytesOf(Value *Begin, Value *Bytes);
  bool alwaysRuns(const Instruction &I, const Terms &Index) const;
  Value *mayRun(const Instruction &I);
  Value *describeAxes(Access &A, IndexRanges &View, const FlatAddress &Address);
  std::optional<Interval> statedBytes(const Access &A);
  std::optional<Interval> objectBytes(Value *Root);

  ParallelLoop &Parallel;
  ScratchLoop &Copy;
  const Nest &Loops;
  IntervalBuilder &Math;
  IRBuilder<InstSimplifyFolder> &IR;
  bool HasAssertions;
  ForwardSlice Varying;
  std::map<const BasicBlock *, IndexRanges> Views;
};
} // namespace

void ExtentFinder::describeHostAccess(Access &A) {
  A.Origin = A.Begin = addressOf(A.I->getOperand(0));
  A.End = IR.CreateAdd(A.Begin, IR.getInt64(A.Size));
  A.Flags |= KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE | KFE_ACCESS_AFFINE;
  CallInst *Read = asMarker(A.I, Marker::Read);
  if (Read && !(constantOperand(*Read, 1) & ReadIsGuarded))
    A.Flags |= KFE_ACCESS_CERTAIN;
  for (const CountedLoop &Level : Loops.Levels)
    A.Axes.push_back({IR.getInt64(0), Level.Count});
}

/// Whether \p I's index depends only on loops in whose every iteration it runs,
/// and it runs at least once in the others around it.
bool ExtentFinder::alwaysRuns(const Instruction &I, const Terms &Index) const {
  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  const BasicBlock *Block = I.getParent();
  if (!all_of(make_first_range(Index), [&](Unknown Which) {
        return isa<Loop *>(Which) && cast<Loop *>(Which)->contains(Block);
      }))
    return false;
  for (Loop *L = Copy.get<LoopAnalysis>().getLoopFor(Block); L;
       L = L->getParentLoop()) {
    const auto *Found = Loops.Counted.find(L);
    bool RunsEachTime = Found != Loops.Counted.end() &&
                        Found->second.hasOneExit() &&
                        Found->second.isInBody(*Block, Dominators) &&
                        Dominators.dominates(Block, L->getLoopLatch());
    if (!RunsEachTime && (Block != L->getHeader() || Index.contains(L)))
      return false;
    Block = L->getHeader();
  }
  return !HasAssertions;
}

/// False if a loop around \p I has no iterations at this launch.
Value *ExtentFinder::mayRun(const Instruction &I) {
  Value *May = IR.getTrue();
  for (const CountedLoop &L : make_second_range(Loops.Counted))
    if (L.L->getLoopDepth() > Loops.Levels.size() &&
        L.isInBody(*I.getParent(), Copy.get<DominatorTreeAnalysis>()))
      May = IR.CreateAnd(May, IR.CreateOr(IR.CreateIsNotNull(L.Count),
                                          IR.CreateNot(L.IsFinite)));
  return May;
}

static unsigned depthOf(Unknown Which) {
  return isa<Loop *>(Which) ? cast<Loop *>(Which)->getLoopDepth() : UINT_MAX;
}

/// Returns an i1: whether the axes hold at the launch. An unknown that is no
/// iteration number gets an axis for all its values, which still shows that
/// `p[index[i]].x` never meets `p[i].y`.
Value *ExtentFinder::describeAxes(Access &A, IndexRanges &View,
                                  const FlatAddress &Address) {
  AffineForm Index = View.formOf(Address.Index);
  SmallVector<std::pair<Interval, Value *>> Spreads;
  // Seen as its counter and a little more or less, a clamped row still moves.
  for (auto [Which, Coefficient] : Terms(Index.Scaled)) {
    auto *I = dyn_cast<Instruction *>(Which);
    auto Row = I ? View.unclamp(I) : std::nullopt;
    if (!Row || !Row->Form.Scaled.contains(&Loops.outermost()))
      continue;
    Index.Scaled.erase(Which);
    Index = View.add(Index, View.scale(Row->Form, Coefficient));
    Spreads.emplace_back(Row->Shift, Coefficient);
  }

  Value *Unit = IR.getInt64(Address.Unit), *Holds = Index.Holds;
  Value *First = Index.Constant;
  for (const CountedLoop &Level : Loops.Levels) {
    Value *Coefficient = Index.Scaled.lookup(Level.L);
    A.Axes.push_back(
        {Coefficient ? Math.multiply(Coefficient, Unit) : IR.getInt64(0),
         Level.Count});
    Index.Scaled.erase(Level.L);
  }
  auto Inner = Index.Scaled.takeVector();
  sort(Inner, [](const auto &A, const auto &B) {
    return depthOf(A.first) < depthOf(B.first);
  });
  for (auto [Which, Coefficient] : Inner)
    Spreads.emplace_back(isa<Loop *>(Which) ? View.rangeOf(Which)
                                            : View.guardedRangeOf(Which),
                         Coefficient);
  for (auto [Range, Coefficient] : Spreads) {
    First =
        Math.add(First, Math.multiply(Coefficient, Math.extend(Range.Low, 64)));
    A.Axes.push_back({Math.multiply(Coefficient, Unit),
                      Math.extend(Math.add(Math.subtract(Range.High, Range.Low),
                                           Math.wide(1)),
                                  64)});
    Holds = IR.CreateAnd(Holds, Math.contains(Math.ofType(IndexBits), Range));
  }
  A.Origin = Math.add(addressOf(Address.Root), Math.multiply(First, Unit));
  return Holds;
}

/// Byte ranges are held as [begin, end), not as inclusive bounds.
Interval ExtentFinder::bytesOf(Value *Begin, Value *Bytes) {
  Value *First = Math.extend(addressOf(Begin), 128);
  return {First, Math.add(First, Math.extend(Bytes, 128))};
}

std::optional<Interval> ExtentFinder::statedBytes(const Access &A) {
  const Array &Target = Parallel.Arrays[A.ArrayIndex];
  if (Target.Reduction && Target.Reduction->Bytes)
    return bytesOf(Target.Reduction->Begin, Target.Reduction->Bytes);
  std::optional<Interval> Hull;
  for (const ScratchSection &Stated : Copy.Sections)
    if (Stated.Way && rootOf(Stated.Base) == Target.Root) {
      Interval Bytes = bytesOf(Stated.Begin, Stated.Bytes);
      Hull = Hull ? Math.unite(*Hull, Bytes) : Bytes;
    }
  return Hull;
}

std::optional<Interval> ExtentFinder::objectBytes(Value *Root) {
  uint64_t Size = 0;
  // A declaration's type need not be the definition's.
  if (auto *Global = dyn_cast<GlobalVariable>(Root)) {
    if (Global->getValueType()->isSized() && !Global->isInterposable() &&
        (!Global->isDeclaration() || Global->getValueType()->isArrayTy()))
      Size = Copy.F->getDataLayout().getTypeAllocSize(Global->getValueType());
  } else if (auto *Variable = dyn_cast<Argument>(Root)) {
    Size = Variable->getDereferenceableBytes();
  } else if (CallInst *Read = asMarker(Root, Marker::Read)) {
    if (int64_t Entry = characterTableEntryBytes(*Read->getArgOperand(0)))
      return Math.add(bytesOf(Root, IR.getInt64(384 * Entry)),
                      Math.exactly(IR.getInt64(-128 * Entry)));
  }
  if (!Size)
    return std::nullopt;
  return bytesOf(Root, IR.getInt64(Size));
}

/// Whether \p Bytes reaches outside \p Limit, but not far.
static Value *justExceeds(Interval Bytes, Interval Limit,
                          IntervalBuilder &Math) {
  Value *Slack =
      Math.add(Math.subtract(Limit.High, Limit.Low), Math.wide(4096));
  Interval Near = {Math.subtract(Limit.Low, Slack),
                   Math.add(Limit.High, Slack)};
  return Math.IR.CreateAnd(Math.contains(Near, Bytes),
                           Math.IR.CreateNot(Math.contains(Limit, Bytes)));
}

void ExtentFinder::describeDeviceAccess(Access &A) {
  A.FoundBy = Access::Inspector;
  if (Parallel.Arrays[A.ArrayIndex].Flags & KFE_ARRAY_POOL)
    return;
  FlatAddress Address(*A.I);
  BasicBlock *Block = A.I->getParent();
  IndexRanges &View =
      Views.try_emplace(Block, Copy.FAM, Loops, Math, *Block).first->second;
  AffineForm Form = View.formOf(Address.Index);
  Interval Index = View.rangeOf(Address.Index);

  Value *IsBounded = Math.isUnbounded(Index)
                         ? IR.getFalse()
                         : Math.contains(Math.ofType(IndexBits), Index);
  Interval Bytes =
      Math.add(Math.multiply(Index, Math.exactly(IR.getInt64(Address.Unit))),
               bytesOf(Address.Root, IR.getInt64(A.Size)));
  Value *IsAffine = IR.CreateAnd(describeAxes(A, View, Address),
                                 Math.contains(Math.ofType(IndexBits), Index));
  Value *IsInside = IR.getFalse();
  if (!Math.isUnbounded(Index))
    A.FoundBy = Access::Bounded;
  if (alwaysRuns(*A.I, Form.Scaled)) {
    IsInside = IR.CreateAnd(IsAffine, IsBounded);
    for (const auto &[L, Counted] : Loops.Counted)
      if (L->contains(A.I))
        IsInside = IR.CreateAnd(IsInside, Counted.IsFinite);
    A.FoundBy = Access::Exact;
  }
  Value *IsCertain = IsInside;

  auto Confine = [&](Interval Limit, Value *Applies) {
    Interval Within =
        Math.choose(IsBounded, Math.intersect(Bytes, Limit), Limit);
    Bytes = Math.choose(Applies, Within, Bytes);
    IsBounded = IR.CreateOr(IsBounded, Applies);
    IsInside = IR.CreateOr(IsInside, Applies);
  };
  if (std::optional<Interval> Stated = statedBytes(A)) {
    // KFE's own bound, if about as tight, is safer than the user's word.
    Value *IsNearMiss =
        IR.CreateAnd(IsBounded, justExceeds(Bytes, *Stated, Math));
    // A clause says nothing of an access that lies wholly elsewhere.
    Interval Both = Math.intersect(Bytes, *Stated);
    Value *IsElsewhere =
        IR.CreateAnd({IsBounded, Math.isAtMost(Both.High, Both.Low),
                      IR.CreateNot(Math.isAtMost(Stated->High, Stated->Low))});
    Value *KeepsOwn = IR.CreateOr(IsCertain, IsElsewhere);
    if (!Parallel.Arrays[A.ArrayIndex].Reduction)
      KeepsOwn = IR.CreateOr(KeepsOwn, IsNearMiss);
    Confine(*Stated, IR.CreateNot(KeepsOwn));
    if (A.FoundBy == Access::Inspector)
      A.FoundBy = Access::Clause;
  }
  if (std::optional<Interval> Object = objectBytes(Address.Root)) {
    Confine(*Object, IR.CreateNot(IsCertain));
    if (A.FoundBy == Access::Inspector)
      A.FoundBy = Access::Object;
  }

  Value *MayRun = mayRun(*A.I);
  Value *MayCollide =
      isa<StoreInst>(A.I) && !(A.Flags & KFE_ACCESS_SHARED) &&
              !Copy.Host.isImported()
          ? mayCollide(*cast<StoreInst>(A.I), Copy, Loops, Varying, View, Math)
          : IR.getFalse();
  A.Begin = Math.extend(Bytes.Low, 64);
  A.End = IR.CreateSelect(MayRun, Math.extend(Bytes.High, 64), A.Begin);
  A.LaunchFlags =
      IR.CreateSelect(MayRun,
                      IR.CreateOr({flagIf(IsBounded, KFE_ACCESS_BOUNDED),
                                   flagIf(IsInside, KFE_ACCESS_INSIDE),
                                   flagIf(IsAffine, KFE_ACCESS_AFFINE),
                                   flagIf(IsCertain, KFE_ACCESS_CERTAIN),
                                   flagIf(MayCollide, KFE_ACCESS_MAY_COLLIDE)}),
                      IR.getInt64(KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE));
  // A bound below address zero would wrap.
  A.Begin = IR.CreateBinaryIntrinsic(Intrinsic::smax, A.Begin, IR.getInt64(0));
  A.End = IR.CreateBinaryIntrinsic(Intrinsic::smax, A.End, IR.getInt64(0));
  A.MayWrap = !isa<Constant>(Form.Holds);
}

void kfe::findExtents(ParallelLoop &Parallel, IntervalBuilder &Math) {
  ExtentFinder Finder(Parallel, Math);
  for (Access &A : Parallel.Accesses)
    if (A.I && (A.Flags & KFE_ACCESS_ON_HOST))
      Finder.describeHostAccess(A);
    else if (A.I)
      Finder.describeDeviceAccess(A);
}
