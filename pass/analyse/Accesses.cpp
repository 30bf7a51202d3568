#include "pass/analyse/Accesses.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;

namespace {
class AccessFinder {
public:
  explicit AccessFinder(ParallelLoop &Parallel)
      : Parallel(Parallel), Copy(*Parallel.Copy),
        L(Parallel.Loops.outermost()) {}

  Error run();

private:
  unsigned arrayIndex(Array Wanted);
  Error findReductionAccesses(Value *Root, ArrayRef<Instruction *> Accesses);
  bool isShared(Instruction &I, ArrayRef<Instruction *> SameRoot,
                const ForwardSlice &Varying) const;
  void addDeviceAccess(Instruction &I, bool IsShared);
  void addHostAccesses();
  Access covering(const ScratchSection &Stated, unsigned ArrayIndex,
                  uint64_t Flags) const;
  void addOutClauses();
  void addPrivateClauses();
  void addReservations();

  ParallelLoop &Parallel;
  ScratchLoop &Copy;
  Loop &L;
  DenseMap<Instruction *, const ScratchSection *> Reduced;
};
} // namespace

unsigned AccessFinder::arrayIndex(Array Wanted) {
  auto *Found = find_if(Parallel.Arrays, [&](const Array &A) {
    return A.Root == Wanted.Root && A.Flags == Wanted.Flags &&
           A.Reduction == Wanted.Reduction;
  });
  unsigned Index = Found - Parallel.Arrays.begin();
  if (Index == Parallel.Arrays.size())
    Parallel.Arrays.push_back(std::move(Wanted));
  return Index;
}

/// Whether \p Store updates what \p Load read in the way that \p Clause says.
/// Comparisons and logic take too many shapes to check.
static bool updatesAsStated(Instruction *Load, Instruction &Store,
                            const ReductionClause &Clause, const Loop &L) {
  using Op = ReductionOperator;
  if (accessedBytes(Store) != Clause.Element->getScalarSizeInBits() / 8)
    return false;
  // Only a result that no other can change needs no look at the element.
  if (!Load)
    return !is_contained({Op::Add, Op::Multiply, Op::Xor}, Clause.Operator) &&
           isa<Constant>(Store.getOperand(0));
  Chain Steps(*Load, Store, L);
  Steps.allowReordering();
  switch (Steps.commonOperation()) {
  case RecurKind::Add:
  case RecurKind::FAdd:
    return Clause.Operator == Op::Add && Steps.Tests.empty();
  case RecurKind::Mul:
  case RecurKind::FMul:
    return Clause.Operator == Op::Multiply && Steps.Tests.empty();
  case RecurKind::Xor:
    return Clause.Operator == Op::Xor && Steps.Tests.empty();
  case RecurKind::And:
    return is_contained({Op::And, Op::LogicalAnd, Op::LogicalOr},
                        Clause.Operator);
  case RecurKind::Or:
    return is_contained({Op::Or, Op::LogicalOr}, Clause.Operator);
  case RecurKind::SMin:
  case RecurKind::UMin:
  case RecurKind::FMin:
    return Clause.Operator == Op::Min;
  case RecurKind::SMax:
  case RecurKind::UMax:
  case RecurKind::FMax:
    return Clause.Operator == Op::Max;
  default:
    return !is_contained({Op::Add, Op::Multiply, Op::Xor}, Clause.Operator);
  }
}

/// Ties each store to \p Root, and the loads of the same element, to a clause.
/// Other loads read the array itself, and the launch checks that they lie
/// outside the section.
Error AccessFinder::findReductionAccesses(Value *Root,
                                          ArrayRef<Instruction *> Accesses) {
  SmallVector<const ScratchSection *> Clauses;
  for (const ScratchSection &Stated : Copy.Sections)
    if (Stated.Reduction && rootOf(Stated.Base) == Root)
      Clauses.push_back(&Stated);
  if (Clauses.empty())
    return Error::success();
  for (const ScratchSection *Stated : Clauses)
    if (!is_contained({8U, 16U, 32U, 64U},
                      Stated->Reduction->Element->getScalarSizeInBits()))
      return refuse(
          Reason::Unsupported, Accesses.front(),
          "a reduction of an array whose elements have " +
              Twine(Stated->Reduction->Element->getScalarSizeInBits()) +
              " bits");

  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  for (Instruction *Store : make_filter_range(Accesses, IsaPred<StoreInst>)) {
    Instruction *Load = nullptr;
    for (Instruction *Other : make_filter_range(Accesses, IsaPred<LoadInst>))
      if (FlatAddress(*Other) == FlatAddress(*Store) &&
          Dominators.dominates(Other, Store))
        Load = Other;
    auto Fits = make_filter_range(Clauses, [&](const ScratchSection *Stated) {
      return updatesAsStated(Load, *Store, *Stated->Reduction, L);
    });
    // What is read must go nowhere but back into the section.
    bool Leaks = false;
    if (Load) {
      ForwardSlice Dependents(Copy, L, Load);
      Leaks = !Dependents.Carried.empty() ||
              any_of(instructions(*Copy.F), [&](Instruction &I) {
                return writesMemory(I) && FlatAddress(I).Root != Root &&
                       (Dependents.reaches(&I) ||
                        Dependents.controls(I.getParent()));
              });
    }
    if (Leaks || !hasSingleElement(Fits))
      return refuse(Reason::SectionReduction, Store, Clauses.front()->Name);
    Reduced[Store] = Reduced[Load] = *Fits.begin();
  }
  return Error::success();
}

/// Whether several iterations may do \p I to one element.
bool AccessFinder::isShared(Instruction &I, ArrayRef<Instruction *> SameRoot,
                            const ForwardSlice &Varying) const {
  CallInst *Member = asMarker(FlatAddress(I).Root, Marker::Member);
  if (I.isAtomic() || Reduced.contains(&I) ||
      (Member && Member->arg_size() > 1))
    return true;
  if (isa<LoadInst>(I))
    return any_of(SameRoot, [&](Instruction *Other) {
      return isa<AtomicCmpXchgInst>(Other) &&
             FlatAddress(*Other) == FlatAddress(I);
    });
  Value *Stored = I.getOperand(0);
  return !Varying.reaches(Stored) && all_of(SameRoot, [&](Instruction *Other) {
    return isa<StoreInst>(Other) && Other->getOperand(0) == Stored;
  });
}

void AccessFinder::addDeviceAccess(Instruction &I, bool IsShared) {
  Value *Root = FlatAddress(I).Root;
  Array Target{displayName(*Root), Root, 0, Reduced.lookup(&I)};
  if (asMarker(Root, Marker::Loaded)) {
    arrayIndex({"table", nullptr, KFE_ARRAY_POOL_TABLE});
    Target = {Target.Name, nullptr, KFE_ARRAY_POOL};
  }
  uint64_t Flags = IsShared ? KFE_ACCESS_SHARED : 0;
  if (!isa<StoreInst>(I) || Target.Reduction)
    Flags |= KFE_ACCESS_READ;
  if (writesMemory(I))
    Flags |= KFE_ACCESS_WRITE;
  if (const uint64_t Bytes = accessedBytes(I);
      has_single_bit(Bytes) &&
      (I.isAtomic() || getLoadStoreAlignment(&I) >= Bytes))
    Flags |= KFE_ACCESS_ALIGNED;
  Parallel.Accesses.push_back(
      {&I, arrayIndex(Target), accessedBytes(I), Flags});
}

void AccessFinder::addHostAccesses() {
  const DataLayout &Layout = Copy.F->getDataLayout();
  auto Add = [&](CallInst &Marked, Type *T, uint64_t Flags, bool IsOwnArray) {
    Value *Address = Marked.getArgOperand(0), *Root = rootOf(Address);
    unsigned Index =
        IsOwnArray
            ? arrayIndex({displayNameAt(*Address), Root, KFE_ARRAY_HOST_ONLY})
            : arrayIndex({displayName(*Root), Root});
    Parallel.Accesses.push_back({&Marked, Index, Layout.getTypeStoreSize(T),
                                 Flags | KFE_ACCESS_ON_HOST});
  };
  SmallPtrSet<Value *, 4> Promoted;
  for (CallInst *Write : findMarkers(*Copy.F, Marker::Write)) {
    Promoted.insert(Write->getArgOperand(1));
    Add(*Write, Write->getArgOperand(1)->getType(),
        KFE_ACCESS_READ | KFE_ACCESS_WRITE, true);
  }
  for (CallInst *Read : findMarkers(*Copy.F, Marker::Read))
    if (!Promoted.contains(Read))
      Add(*Read, Read->getType(), KFE_ACCESS_READ,
          !(constantOperand(*Read, 1) & ReadPrecedesWrites));
}

Access AccessFinder::covering(const ScratchSection &Stated, unsigned ArrayIndex,
                              uint64_t Flags) const {
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  Access Whole{nullptr, ArrayIndex, 1,
               Flags | KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE};
  Whole.Begin = Builder.CreatePtrToInt(Stated.Begin, Builder.getInt64Ty());
  Whole.End = Builder.CreateAdd(Whole.Begin, Stated.Bytes);
  return Whole;
}

void AccessFinder::addOutClauses() {
  // A launch that is undone needs the old contents.
  if (Copy.MayStop)
    return;
  for (const ScratchSection &Stated : Copy.Sections) {
    auto *Target = find_if(Parallel.Arrays, [&](const Array &A) {
      return A.Root == Stated.Base && !A.Flags && !A.Reduction;
    });
    if (Stated.Way != Direction::Out || Target == Parallel.Arrays.end())
      continue;
    unsigned Index = Target - Parallel.Arrays.begin();
    // `out` does not promise that nothing is read before it is written.
    if (any_of(Parallel.Accesses, [&](const Access &A) {
          return A.ArrayIndex == Index && (A.Flags & KFE_ACCESS_READ);
        }))
      continue;
    Parallel.Accesses.push_back(covering(Stated, Index, KFE_ACCESS_OVERWRITES));
  }
}

/// Has the launch check that no other pointer leads to a private array.
void AccessFinder::addPrivateClauses() {
  auto ObjectOf = [](Value *Pointer) {
    while (CallInst *Member = asMarker(rootOf(Pointer), Marker::Member))
      Pointer = Member->getArgOperand(0);
    return rootOf(Pointer);
  };
  for (const ScratchSection &Stated : Copy.Sections) {
    if (!Stated.isPrivate())
      continue;
    for (Access &A : Parallel.Accesses)
      if (Value *Root = Parallel.Arrays[A.ArrayIndex].Root;
          Root && ObjectOf(Root) == ObjectOf(Stated.Base))
        A.Flags |= KFE_ACCESS_KNOWS_PRIVATE;
    Parallel.Arrays.push_back({Stated.Name, Stated.Base, KFE_ARRAY_HOST_ONLY});
    Parallel.Accesses.push_back(
        covering(Stated, Parallel.Arrays.size() - 1,
                 KFE_ACCESS_PRIVATE | KFE_ACCESS_ON_HOST));
  }
}

/// They are one array, since they may overlap each other.
void AccessFinder::addReservations() {
  const auto Reserved = findMarkers(*Copy.F, Marker::Reserve);
  if (Reserved.empty())
    return;
  Value *Root = rootOf(Reserved.front()->getArgOperand(0));
  Parallel.Arrays.push_back({displayName(*Root), Root, KFE_ARRAY_HOST_ONLY});
  for (CallInst *Range : Reserved)
    Parallel.Accesses.push_back(covering(
        {.Bytes = Range->getArgOperand(1), .Begin = Range->getArgOperand(0)},
        Parallel.Arrays.size() - 1,
        KFE_ACCESS_ON_HOST | KFE_ACCESS_READ |
            (constantOperand(*Range, 2) ? KFE_ACCESS_WRITE : 0)));
}

Error AccessFinder::run() {
  ForwardSlice Varying(Copy, L, Parallel.Loops.levelPhis());
  for (const auto &[Root, Accesses] : accessesByRoot(L)) {
    if (isa<AllocaInst>(Root))
      continue;
    if (Error Refused = findReductionAccesses(Root, Accesses))
      return Refused;
    for (Instruction *I : Accesses)
      addDeviceAccess(*I, isShared(*I, Accesses, Varying));
  }
  addHostAccesses();
  addOutClauses();
  addPrivateClauses();
  addReservations();

  // A clause that matches no array may mean one that the loop reaches by
  // another name, whose updates would then race.
  for (const ScratchSection &Stated : Copy.Sections)
    if (Stated.Reduction &&
        none_of(
            Parallel.Arrays,
            [&](const Array &A) { return A.Root == rootOf(Stated.Base); }) &&
        any_of(Parallel.Accesses, [](const Access &A) {
          return (A.Flags & (KFE_ACCESS_WRITE | KFE_ACCESS_SHARED)) ==
                 KFE_ACCESS_WRITE;
        }))
      return refuse(Reason::SectionReduction, nullptr, Stated.Name);

  // OpenCL promises a kernel 1024 bytes of arguments, and an array takes 16.
  constexpr unsigned MaxSeparateArrays = 48;
  auto OnDevice =
      make_filter_range(Parallel.Arrays, [](Array &A) { return !A.Flags; });
  if (range_size(OnDevice) > MaxSeparateArrays)
    for (Array &A : Parallel.Arrays)
      if (!A.Flags && !A.Reduction)
        A.Flags = KFE_ARRAY_POOLED;
  return Error::success();
}

Error kfe::findAccesses(ParallelLoop &Parallel) {
  return AccessFinder(Parallel).run();
}
