// An iteration that goes to and fro in its own row, as a transform in place
// does, would need a gather or a scatter at every step. So it works on a
// private copy of the row, which vectorise lays out by lane.
//
// The subscripts are the same in every row, but no analysis can bound them. A
// survey runs them once, without the data, to find the row's ends.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Cloning.h"
#include "pass/ir/Emitter.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// An iteration may have this many rows, as for real and imaginary parts.
constexpr size_t MaxArrays = 2;
constexpr uint64_t MaxRowBytes = 16 << 10;

namespace {

/// The accesses to one array, with offsets in bytes.
struct Rows {
  Argument *Array;
  Type *Element = nullptr;
  uint64_t Size = 0;
  /// What the level's index adds, and what one step of it adds.
  const SCEV *Start = nullptr, *Stride = nullptr;
  /// Each with the offset that it has for index 0.
  SmallVector<std::pair<Instruction *, const SCEV *>> Accesses = {};

  uint64_t capacity() const { return MaxRowBytes / Size; }
};

} // namespace

static const SCEV *at(const SCEV *S, Argument *Index, uint64_t Number,
                      ScalarEvolution &SE) {
  ValueToSCEVMapTy Map{{Index, SE.getConstant(Index->getType(), Number)}};
  return SCEVParameterRewriter::rewrite(S, SE, Map);
}

/// Whether \p S is a sum of products of parameters, with \p Index as a factor
/// at most once in each.
static bool isLinear(const SCEV *S, const SCEV *Index, ScalarEvolution &SE) {
  if (S != Index && !SE.hasOperand(S, Index))
    return !SCEVExprContains(S, [](const SCEV *Part) {
      const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
      return isa<SCEVAddRecExpr, SCEVUDivExpr>(Part) ||
             (Leaf && !isa<Argument>(Leaf->getValue()));
    });
  auto HasIndex = [&](const SCEV *Part) { return SE.hasOperand(Part, Index); };
  return S == Index ||
         ((isa<SCEVAddExpr>(S) ||
           (isa<SCEVMulExpr>(S) && count_if(S->operands(), HasIndex) == 1)) &&
          all_of(S->operands(),
                 [&](const SCEV *Part) { return isLinear(Part, Index, SE); }));
}

static std::optional<Rows> findRows(Argument &Array, const LaneShapes &Shapes,
                                    ScalarEvolution &SE) {
  Argument *Index = indexOf(Shapes.function(), Shapes.level());
  SmallVector<Instruction *> Accesses = accessesOf(Array);
  if (!Array.hasNoAliasAttr() || none_of(Accesses, IsaPred<StoreInst>))
    return std::nullopt;
  Rows Found{&Array, accessedType(*Accesses[0]), accessedBytes(*Accesses[0])};
  bool IsIrregular = false;
  for (Instruction *I : Accesses) {
    if (I->isAtomic() || !isStrided(*I, Shapes) ||
        accessedBytes(*I) != Found.Size || !isPowerOf2_64(Found.Size) ||
        getLoadStoreAlignment(I) < Found.Size)
      return std::nullopt;
    const SCEV *Offset =
        SE.removePointerBase(expandedAddress(*addressOf(*I), SE));
    const SCEV *Within = at(Offset, Index, 0, SE);
    const SCEV *Start = SE.getMinusSCEV(Offset, Within);
    if (!isLinear(Start, SE.getSCEV(Index), SE) ||
        (Found.Start && Start != Found.Start) ||
        !SCEVExpander(SE, "").isSafeToExpand(Within))
      return std::nullopt;
    Found.Start = Start;
    Found.Accesses.emplace_back(I, Within);
    IsIrregular |= SCEVExprContains(Within, [&](const SCEV *Part) {
      const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
      auto *Step = Leaf ? dyn_cast<Instruction>(Leaf->getValue()) : nullptr;
      return Step && Shapes.loops().getLoopFor(Step->getParent());
    });
  }
  Found.Stride = at(Found.Start, Index, 1, SE);
  return IsIrregular ? std::optional(Found) : std::nullopt;
}

/// The arrays to stage. They share one range of offsets.
static SmallVector<Rows, MaxArrays> findAllRows(Function &F, unsigned Level,
                                                Optimiser &Passes) {
  const LaneShapes Shapes(F, Level);
  SmallVector<Rows, MaxArrays> All;
  for (Argument &A : F.args()) {
    if (!A.getType()->isPointerTy() || Shapes.diverges())
      continue;
    std::optional<Rows> Own =
        findRows(A, Shapes, Passes.get<ScalarEvolutionAnalysis>(F));
    if (Own && All.size() < MaxArrays &&
        (All.empty() || Own->Size == All[0].Size))
      All.push_back(*Own);
  }
  return All;
}

static Value *expand(const SCEV *S, Instruction &Before, ScalarEvolution &SE) {
  return SCEVExpander(SE, "row").expandCodeFor(S, nullptr, &Before);
}

static Instruction &startOf(Function &F) {
  return *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

static Instruction &endOf(Function &F) {
  return *find_if(instructions(F), IsaPred<ReturnInst>);
}

/// Whether all that \p F does is the same for each index of \p Level.
static bool isSameInEveryRow(Function &F, unsigned Level,
                             const SmallPtrSetImpl<Value *> &Changing) {
  return indexOf(F, Level)->use_empty() &&
         none_of(instructions(F), [&](Instruction &I) {
           Value *Array = isa<LoadInst>(I) ? rootOf(addressOf(I)) : nullptr;
           auto *Given = dyn_cast_or_null<Argument>(Array);
           return Changing.contains(Array) ||
                  (Given && !Given->hasNoAliasAttr());
         });
}

/// Where a survey notes that \p Offset has been written.
static Value *flagAt(IRBuilderBase &B, Value *Flags, Value *Offset,
                     const Rows &Row) {
  Value *Element = B.CreateLShr(Offset, Log2_64(Row.Size));
  return B.CreatePtrAdd(Flags, B.CreateAnd(Element, Row.capacity() - 1));
}

/// \p Bytes, if the row from \p First fits, is written throughout, and ends
/// before the next. Otherwise 0.
static Value *checkRow(Emitter &B, const Rows &Row, Value *Flags, Value *Stride,
                       Value *First, Value *Bytes) {
  Value *Room = B.max(Stride, B.CreateNeg(Stride));
  Value *Fits = B.CreateICmpULE(Bytes, B.min(Room, B.getInt64(MaxRowBytes)));
  Bytes = B.CreateSelect(Fits, Bytes, B.getInt64(0));
  AllocaInst *IsWhole = B.variable(B.getInt8Ty(), "whole");
  B.CreateStore(B.getInt8(1), IsWhole);
  B.loop(B.getInt64(0), Bytes, Row.Size, "byte", [&](Value *Byte) {
    Value *Flag = B.CreateLoad(B.getInt8Ty(),
                               flagAt(B, Flags, B.CreateAdd(First, Byte), Row));
    B.CreateStore(B.CreateAnd(B.read(IsWhole), Flag), IsWhole);
  });
  return B.CreateSelect(B.CreateIsNull(B.read(IsWhole)), B.getInt64(0), Bytes);
}

/// The terms of \p Offset that follow from the parameters alone.
static const SCEV *fixedPart(const SCEV *Offset, ScalarEvolution &SE) {
  if (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Offset))
    return fixedPart(Walk->getStart(), SE);
  if (isa<SCEVAddExpr>(Offset)) {
    SmallVector<const SCEV *> Terms;
    for (const SCEV *Term : Offset->operands())
      Terms.push_back(fixedPart(Term, SE));
    return SE.getAddExpr(Terms);
  }
  return isLinear(Offset, /*Index=*/nullptr, SE)
             ? Offset
             : SE.getZero(Offset->getType());
}

/// Makes \p F a Survey, and returns whether it is a valid one.
static bool makeSurvey(Function &F, ArrayRef<Rows> All, unsigned Level,
                       Optimiser &Passes) {
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  SmallVector<Instruction *> Stores(make_pointer_range(
      make_filter_range(instructions(F), IsaPred<StoreInst>)));
  Emitter B(&F.getEntryBlock());
  AllocaInst *Low = B.variable(B.getInt64Ty(), "low");
  AllocaInst *High = B.variable(B.getInt64Ty(), "high");
  SmallVector<Value *, MaxArrays> Flags, Strides;
  // Counting from here keeps a row's length independent of its place.
  const SCEV *Place = fixedPart(All[0].Accesses[0].second, SE);
  Value *Origin = expand(Place, endOf(F), SE);
  for (const Rows &Row : All) {
    Flags.push_back(
        B.variable(ArrayType::get(B.getInt8Ty(), Row.capacity()), "written"));
    Strides.push_back(expand(Row.Stride, endOf(F), SE));
    for (auto [Access, Within] : Row.Accesses) {
      Value *Offset = expand(SE.getMinusSCEV(Within, Place), *Access, SE);
      B.SetInsertPoint(Access);
      B.CreateStore(B.min(B.read(Low), Offset), Low);
      B.CreateStore(B.max(B.read(High), Offset), High);
      if (isa<StoreInst>(Access))
        B.CreateStore(B.getInt8(1), flagAt(B, Flags.back(), Offset, Row));
    }
  }
  SmallPtrSet<Value *, 4> Changing;
  for (Instruction *Store : Stores) {
    Changing.insert(rootOf(addressOf(*Store)));
    Store->eraseFromParent();
  }

  insertBefore(startOf(F), [&](Emitter &E) {
    E.CreateStore(E.getInt64(INT64_MAX), Low);
    E.CreateStore(E.getInt64(INT64_MIN), High);
    for (Value *Each : Flags)
      E.CreateMemSet(Each, E.getInt8(0), All[0].capacity(), Align());
  });
  insertBefore(endOf(F), [&](Emitter &E) {
    Value *First = E.read(Low);
    Value *Bytes =
        E.CreateAdd(E.CreateSub(E.read(High), First), E.getInt64(All[0].Size));
    for (auto [Row, Written, Stride] : zip_equal(All, Flags, Strides))
      Bytes = checkRow(E, Row, Written, Stride, First, Bytes);
    E.CreateStore(E.CreateAdd(Origin, First), F.arg_end() - 2);
    E.CreateStore(Bytes, F.arg_end() - 1);
  });
  Passes.run(F, "mem2reg,adce");
  return isSameInEveryRow(F, Level, Changing);
}

/// Moves a row, which begins at \p Origin, into its copy or back.
static void moveRow(Emitter &B, const Rows &Row, Value *Origin, Value *Copy,
                    bool IsInward) {
  Value *Count = B.CreateLShr(B.function().arg_end() - 1, Log2_64(Row.Size));
  B.loop(B.getInt64(0), Count, 1, "element", [&](Value *Element) {
    Value *Byte = B.multiply(Element, Row.Size);
    Value *From = B.CreatePtrAdd(Copy, Byte);
    Value *To = B.CreatePtrAdd(Row.Array, B.CreateAdd(Origin, Byte));
    if (IsInward)
      std::swap(From, To);
    const Align Natural(Row.Size);
    B.CreateAlignedStore(B.CreateAlignedLoad(Row.Element, From, Natural), To,
                         Natural);
  });
}

static void stage(Function &F, ArrayRef<Rows> All, ScalarEvolution &SE) {
  Value *First = F.arg_end() - 2;
  Instruction &Begin = startOf(F);
  Emitter B(&F.getEntryBlock());
  SmallVector<Value *, MaxArrays> Copies, Origins;
  for (const Rows &Row : All) {
    AllocaInst *Copy = B.variable(ArrayType::get(Row.Element, Row.capacity()),
                                  Row.Array->getName() + "_row");
    Copy->setAlignment(Align(Row.Size));
    setPrivateArray(*Copy);
    Copies.push_back(Copy);
    Origins.push_back(
        expand(SE.getAddExpr(Row.Start, SE.getSCEV(First)), Begin, SE));
    for (auto [Access, Within] : Row.Accesses) {
      Value *Offset = expand(Within, *Access, SE);
      B.SetInsertPoint(Access);
      addressUse(*Access)->set(
          B.CreatePtrAdd(Copy, B.CreateSub(Offset, First)));
    }
  }
  for (Instruction *Next : {&Begin, &endOf(F)})
    insertBefore(*Next, [&](Emitter &E) {
      for (auto [Row, Origin, Copy] : zip_equal(All, Origins, Copies))
        moveRow(E, Row, Origin, Copy, /*IsInward=*/Next == &Begin);
    });
}

static bool stageRows(Body &Subject, const Step &Given,
                      const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  const unsigned Level = Given.get("level");
  if (!F.getReturnType()->isVoidTy() || !parametersIn(Role::Extra, F).empty() ||
      Passes.get<LoopAnalysis>(F).empty() ||
      any_of(instructions(F), std::mem_fn(&Instruction::isAtomic)) ||
      findAllRows(F, Level, Passes).empty())
    return false;

  auto CopyWith = [&](Type *Extra) {
    ValueToValueMapTy Map;
    return cloneWithExtras(F, {Extra, Extra}, 0, Map);
  };
  Subject.Survey = CopyWith(PointerType::get(F.getContext(), 0));
  Subject.F = CopyWith(Type::getInt64Ty(F.getContext()));
  const auto Surveyed = findAllRows(*Subject.Survey, Level, Passes);
  const auto Staged = findAllRows(*Subject.F, Level, Passes);
  if (Staged.empty() ||
      !equal(Surveyed, Staged,
             [](const Rows &A, const Rows &B) {
               return A.Array->getArgNo() == B.Array->getArgNo();
             }) ||
      !makeSurvey(*Subject.Survey, Surveyed, Level, Passes))
    return false;
  for (const Rows &Row : Staged)
    Subject.StagedArrays.push_back(Row.Array->getArgNo());
  stage(*Subject.F, Staged, Passes.get<ScalarEvolutionAnalysis>(*Subject.F));
  Passes.run(*Subject.F, "mem2reg");
  return hoistAndNormalise(*Subject.F, Passes);
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::StageRows{"stage-rows", stageRows,
                                              Form::Normal, Parameters};
