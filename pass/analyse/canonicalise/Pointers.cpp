// A device sees memory at other addresses than the host, and OpenCL C cannot
// mix private and global pointers. So no pointer is kept as a value. Each
// becomes three integers: which root it derives from, that root's host address,
// and an offset. Phis and selects are rebuilt for each of the three, and those
// that nothing needs are deleted afterwards.
//
// An access with one possible root indexes it. With several, it branches on
// which. A pointer that the loop loads is a root known only by its host
// address, which the kernel looks up in a table when it is used.

#include "pass/analyse/canonicalise/Pointers.h"
#include "pass/analyse/canonicalise/PrivateMembers.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/support/Conditions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <numeric>

using namespace llvm;
using namespace kfe;

namespace {
/// Private memory has no host address, so one is made up from the root's tag
/// and the offset. The bias keeps a negative offset out of the tag.
constexpr uint64_t TagShift = 48, PrivateBias = 1ULL << (TagShift - 1);

enum Part { Tag, HostBase, Offset };
using Parts = std::array<WeakTrackingVH, 3>;

/// A getelementptr as a sum of scaled indices.
struct Displacement {
  Displacement(GEPOperator &Step, const DataLayout &Layout) {
    Step.collectOffset(Layout, 64, Scaled, Fixed);
  }
  SmallMapVector<Value *, APInt, 4> Scaled;
  APInt Fixed{64, 0};
};

class Flattener {
public:
  explicit Flattener(ScratchLoop &Copy)
      : Copy(Copy), L(*Copy.loop()), Layout(Copy.F->getDataLayout()),
        Builder(Copy.F->getContext(), InstSimplifyFolder(Layout)),
        Int64(Builder.getInt64Ty()), Origins(L) {}

  Error run();

private:
  bool isLoaded(Value *Root) const { return !L.isLoopInvariant(Root); }
  bool isPrivate(Value *Root) const {
    return isa<AllocaInst>(Root) || Replacements.contains(Root);
  }

  Error replacePrivateSections();
  void chooseUnits(Value *Pointer);
  uint64_t unitOf(Value *Pointer);
  ConstantInt *tagOf(Value *Root);
  void insertAfter(Value *V);
  Parts partsOf(Value *Pointer);
  Parts partsOfRoot(Value *Root);
  Parts partsOfRecalled(Instruction &Cast);
  Parts partsOfStep(GEPOperator &Step);
  Parts partsOfMerge(Instruction &Merge);
  Value *hostAddress(Value *Pointer, Instruction &User);
  Error rewriteValueUse(Instruction &I);
  void pointAt(Instruction &Access, Value *Root, const Parts &Address,
               uint64_t Unit);
  void rewriteAccess(Instruction &Access);

  ScratchLoop &Copy;
  Loop &L;
  const DataLayout &Layout;
  IRBuilder<InstSimplifyFolder> Builder;
  IntegerType *Int64;
  Roots Origins;
  DenseMap<Value *, uint64_t> Units;
  DenseMap<Value *, unsigned> Tags;
  DenseMap<Value *, Parts> Known;
  DenseMap<Value *, AllocaInst *> Replacements;
  SmallPtrSet<Value *, 8> LoadedRoots;
};
} // namespace

/// A `private` clause on memory that is no variable of the function's own.
Error Flattener::replacePrivateSections() {
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase)) {
    const ScratchSection &Stated = Copy.sectionOf(*Clause);
    Value *Base = Clause->getArgOperand(1);
    if (!Stated.isPrivate() || Stated.IsRedirected)
      continue;
    if (!isa<ConstantInt>(Stated.Bytes) && !Stated.IsInitialised)
      return refuse(Reason::PrivateContents, nullptr, Stated.Name);
    if (isLoaded(Base) ||
        !(Copy.Host.isImported() || isWholeObject(Stated, Base)))
      return refuse(Reason::Unsupported, nullptr,
                    "a private clause on '" + Stated.Name +
                        "', whose address may change in the loop");
    Replacements[Base] = Copy.addVariable(*Stated.Bytes, *Clause, Stated.Name);
  }
  return Error::success();
}

/// Offsets count elements where they can, so that kernels read `y[i]`. Roots
/// that meet in a phi or select count bytes, to agree with each other.
void Flattener::chooseUnits(Value *Pointer) {
  const RootSet &Possible = Origins.of(Pointer);
  uint64_t Divisor = Possible.size() > 1 || Origins.isRecalled(Pointer) ? 1 : 0;
  for (auto *Step = dyn_cast<GEPOperator>(Pointer); Step;
       Step = dyn_cast<GEPOperator>(Step->getPointerOperand())) {
    Displacement Sum(*Step, Layout);
    Divisor = std::gcd(Divisor, Sum.Fixed.abs().getZExtValue());
    for (const APInt &Scale : make_second_range(Sum.Scaled))
      Divisor = std::gcd(Divisor, Scale.abs().getZExtValue());
  }
  for (Value *Root : Possible) {
    uint64_t &Unit = Units.try_emplace(Root, sizeof(int64_t)).first->second;
    Unit = std::gcd(Unit, Divisor);
    if (isLoaded(Root))
      LoadedRoots.insert(Root);
  }
}

uint64_t Flattener::unitOf(Value *Pointer) {
  return Units.lookup_or(Origins.of(Pointer).front(), 1);
}

/// All loaded pointers share tag 0, as they share one buffer.
ConstantInt *Flattener::tagOf(Value *Root) {
  return Builder.getInt64(
      LoadedRoots.contains(Root)
          ? 0
          : Tags.try_emplace(Root, Tags.size() + 1).first->second);
}

void Flattener::insertAfter(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  Builder.SetInsertPoint(I ? *I->getInsertionPointAfterDef()
                           : Copy.F->getEntryBlock().getFirstInsertionPt());
}

Parts Flattener::partsOfRoot(Value *Root) {
  insertAfter(Root);
  Value *Base =
      isPrivate(Root)
          ? Builder.getInt64(tagOf(Root)->getZExtValue() << TagShift |
                             PrivateBias)
          : Builder.CreatePtrToInt(Root, Int64, valueName(displayName(*Root)));
  return {tagOf(Root), Base, Builder.getInt64(0)};
}

Parts Flattener::partsOfRecalled(Instruction &Cast) {
  insertAfter(&Cast);
  Value *Address = Cast.getOperand(0);
  Value *Which = Builder.CreateLShr(Address, TagShift);
  Value *Base =
      Builder.CreateOr(Builder.CreateShl(Which, TagShift), PrivateBias);
  return {Which, Base, Builder.CreateSub(Address, Base)};
}

Parts Flattener::partsOfStep(GEPOperator &Step) {
  Parts Result = partsOf(Step.getPointerOperand());
  insertAfter(&Step);
  auto Unit = static_cast<int64_t>(unitOf(&Step));
  bool NoWrap = Step.hasNoUnsignedSignedWrap();
  Displacement Sum(Step, Layout);
  Value *Total = Result[Offset];
  for (auto &[Index, Scale] : Sum.Scaled)
    Total = Builder.CreateAdd(
        Total,
        Builder.CreateMul(Builder.CreateSExtOrTrunc(Index, Int64),
                          Builder.getInt(Scale.sdiv(Unit)), "", false, NoWrap),
        "", false, NoWrap);
  Result[Offset] = Builder.CreateAdd(
      Total, Builder.getInt(Sum.Fixed.sdiv(Unit)), "", false, NoWrap);
  return Result;
}

Parts Flattener::partsOfMerge(Instruction &Merge) {
  Parts Result;
  std::string Name = valueName(displayName(Merge));
  // Made before their operands, which may lead back to them.
  for (WeakTrackingVH &Each : Result)
    Each = cloneChoice(Merge, Int64, Name);
  Known[&Merge] = Result;
  for (Use &Input : inputsOf(Merge))
    for (auto [Whole, Part] : zip(Result, partsOf(Input)))
      setChoiceInput(*Whole, Input, Part);
  return Result;
}

Parts Flattener::partsOf(Value *Pointer) {
  if (auto Found = Known.find(Pointer); Found != Known.end())
    return Found->second;
  Parts Result;
  if (auto *Step = dyn_cast<GEPOperator>(Pointer))
    Result = partsOfStep(*Step);
  else if (Origins.isMerge(Pointer))
    Result = partsOfMerge(*cast<Instruction>(Pointer));
  else if (Origins.isRecalled(Pointer))
    Result = partsOfRecalled(*cast<Instruction>(Pointer));
  else
    Result = partsOfRoot(Pointer);
  return Known.try_emplace(Pointer, Result).first->second;
}

Value *Flattener::hostAddress(Value *Pointer, Instruction &User) {
  Parts Address = partsOf(Pointer);
  const RootSet &Possible = Origins.of(Pointer);
  Value *Base = partsOf(Possible.size() == 1 ? Possible[0] : Pointer)[HostBase];
  Builder.SetInsertPoint(&User);
  return Builder.CreateAdd(
      Base,
      Builder.CreateMul(Address[Offset], Builder.getInt64(unitOf(Pointer))));
}

/// Rewrites \p I if it stores, compares or casts a pointer, or returns one.
Error Flattener::rewriteValueUse(Instruction &I) {
  Value *First = I.getNumOperands() ? I.getOperand(0) : nullptr;
  auto Varies = [&](Value *V) {
    return V->getType()->isPointerTy() && !L.isLoopInvariant(rootOf(V));
  };
  if (isMarker(&I) && !L.contains(&I)) {
    for (Use &Operand : cast<CallInst>(I).args())
      if (Varies(Operand))
        Operand = new IntToPtrInst(hostAddress(Operand, I), Operand->getType(),
                                   "", I.getIterator());
    return Error::success();
  }
  if (!isa<ICmpInst, PtrToIntInst, StoreInst>(I) ||
      !First->getType()->isPointerTy() ||
      (!L.contains(&I) && none_of(I.operand_values(), Varies)))
    return Error::success();

  const RootSet &Possible = Origins.of(First);
  if (auto *Compare = dyn_cast<ICmpInst>(&I)) {
    bool SameRoot =
        Possible.size() == 1 && Possible == Origins.of(I.getOperand(1));
    if (SameRoot)
      Compare->setPredicate(Compare->getSignedPredicate());
    Compare->setSameSign(false);
    for (Use &Operand : I.operands())
      Operand = SameRoot ? &*partsOf(Operand)[Offset] : hostAddress(Operand, I);
    return Error::success();
  }

  auto OnlyMeasures = [](User *U) {
    return isa<ICmpInst>(U) ||
           cast<Instruction>(U)->getOpcode() == Instruction::Sub;
  };
  for (Value *Root : Possible)
    if (isPrivate(Root) &&
        !(isa<StoreInst>(I) ? Origins.isHolder(addressOf(I))
                            : all_of(I.users(), OnlyMeasures)))
      return refuse(Reason::PrivatePointer, &I, displayName(*Root));
  Value *Address = hostAddress(First, I);
  if (isa<StoreInst>(I))
    I.setOperand(0, Address);
  else
    I.replaceAllUsesWith(Builder.CreateZExtOrTrunc(Address, I.getType()));
  return Error::success();
}

/// A null \p Root stands for the loaded pointer that \p Address holds.
void Flattener::pointAt(Instruction &Access, Value *Root, const Parts &Address,
                        uint64_t Unit) {
  if (!Root) {
    insertAfter(Address[HostBase]);
    Root = createMarker(Builder, Marker::Loaded, Builder.getPtrTy(),
                        {Address[HostBase]});
  } else if (AllocaInst *Private = Replacements.lookup(Root)) {
    Root = Private;
  }
  Type *Element = accessedType(Access);
  if (Element->isPointerTy() || Layout.getTypeAllocSize(Element) != Unit)
    Element = Builder.getIntNTy(Unit * 8);
  Access.setOperand(addressOperand(Access),
                    GetElementPtrInst::Create(Element, Root, {Address[Offset]},
                                              "", Access.getIterator()));
}

void Flattener::rewriteAccess(Instruction &Access) {
  Value *Pointer = addressOf(Access);
  Parts Address = partsOf(Pointer);
  uint64_t Unit = unitOf(Pointer);
  SmallMapVector<ConstantInt *, Value *, 2> Targets;
  for (Value *Root : Origins.of(Pointer))
    if (!isa<ConstantPointerNull, UndefValue>(Root))
      Targets[tagOf(Root)] = LoadedRoots.contains(Root) ? nullptr : Root;
  if (Origins.of(Pointer).size() == 1)
    Address[HostBase] = partsOf(Origins.of(Pointer)[0])[HostBase];
  if (Targets.empty())
    Targets[nullptr] = Origins.of(Pointer)[0];

  for (auto [Which, Root] : drop_end(Targets)) {
    Builder.SetInsertPoint(&Access);
    Instruction *Then, *Else;
    SplitBlockAndInsertIfThenElse(Builder.CreateICmpEQ(Address[Tag], Which),
                                  &Access, &Then, &Else);
    Instruction *Clone = Access.clone();
    Clone->insertBefore(Then->getIterator());
    if (!Access.use_empty()) {
      PHINode *Result =
          PHINode::Create(Access.getType(), 2, "", Access.getIterator());
      Access.replaceAllUsesWith(Result);
      Result->addIncoming(Clone, Then->getParent());
      Result->addIncoming(&Access, Else->getParent());
    }
    Access.moveBefore(Else->getIterator());
    pointAt(*Clone, Root, Address, Unit);
  }
  pointAt(Access, Targets.back().second, Address, Unit);
}

Error Flattener::run() {
  if (Error Refused = replacePrivateSections())
    return Refused;

  SmallVector<Instruction *> All, Accesses;
  for (BasicBlock *Block : ReversePostOrderTraversal(Copy.F))
    for (Instruction &I : *Block) {
      All.push_back(&I);
      if (addressOf(I) && L.contains(&I))
        Accesses.push_back(&I);
    }
  for (Instruction *I : All) {
    if (I->getType()->isPointerTy())
      chooseUnits(I);
    for (Value *Operand : I->operands())
      if (Operand->getType()->isPointerTy())
        chooseUnits(Operand);
  }
  for (Instruction *Access : Accesses)
    for (Value *Root : Origins.of(addressOf(*Access)))
      Units[Root] = std::gcd(Units[Root], accessedBytes(*Access));

  // Everything that asks about the loop comes before its blocks are split.
  for (Instruction *I : All)
    if (Error Refused = rewriteValueUse(*I))
      return Refused;
  for (Instruction *Access : Accesses) {
    partsOf(addressOf(*Access));
    partsOf(Origins.of(addressOf(*Access))[0]);
  }
  for (Instruction *Access : Accesses) {
    Access->dropUnknownNonDebugMetadata();
    rewriteAccess(*Access);
  }
  return Error::success();
}

Error kfe::flattenPointers(ScratchLoop &Copy) {
  Error Result = Flattener(Copy).run();
  Copy.invalidate();
  return Result;
}
