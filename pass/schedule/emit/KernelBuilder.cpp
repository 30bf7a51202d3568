#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/ir/Iteration.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// OpenCL guarantees 1024 bytes of arguments. This many 8-byte ones leave room
/// for the counts, partial states, scratch memory and claims.
constexpr unsigned MaxLiveInParameters = 116;
constexpr unsigned ScratchAlignment = 64;

static constexpr StringLiteral SharedKey = "kfe.shared";

void kfe::schedule::shareInGroup(AllocaInst &Array) {
  Array.setMetadata(SharedKey, MDNode::get(Array.getContext(), {}));
}

void kfe::schedule::keepInWorkItem(AllocaInst &Array) {
  Array.setMetadata("kfe.private", nullptr);
  Array.setMetadata(SharedKey, nullptr);
}

bool kfe::schedule::isSharedInGroup(const Value &Array) {
  const auto *Variable = dyn_cast<AllocaInst>(&Array);
  return Variable && Variable->hasMetadata(SharedKey);
}

static unsigned liveInParameterCount(Function &Iteration) {
  unsigned Count = 0;
  for (Argument &A : Iteration.args()) {
    if (!numberIn(Role::Array, A))
      Count += divideCeil(A.getType()->getScalarSizeInBits(), 64);
    else // An array may need a buffer, an offset, copies and an extent.
      Count += isSectionReduction(A) ? 5 : 2;
  }
  return Count;
}

KernelBuilder::KernelBuilder(Function &Iteration, KernelRecord Record)
    : Emitter(Iteration.getContext()), Iteration(Iteration),
      Record(std::move(Record)),
      Draft(Function::Create(FunctionType::get(getVoidTy(), false),
                             GlobalValue::InternalLinkage, "",
                             Iteration.getParent())),
      Prologue(BasicBlock::Create(Context, "entry", Draft)),
      UsesBlock(liveInParameterCount(Iteration) > MaxLiveInParameters) {
  SetInsertPoint(Prologue);
  BasicBlock *Start = newBlock("start");
  CreateBr(Start);
  SetInsertPoint(Start);
}

Value *KernelBuilder::inPrologue(function_ref<Value *()> Emit) {
  InsertPointGuard Restore(*this);
  SetInsertPoint(Prologue->getTerminator());
  return Emit();
}

Value *KernelBuilder::addParameter(kfe_parameter Meaning, Type *Type,
                                   const Twine &Name) {
  for (const Parameter &P : Parameters)
    if (P.Meaning.kind == Meaning.kind && P.Meaning.index == Meaning.index &&
        P.Placeholder->getType() == Type)
      return P.Placeholder;
  auto *Placeholder = new FreezeInst(PoisonValue::get(Type), "",
                                     Prologue->getTerminator()->getIterator());
  Parameters.push_back({Meaning, Placeholder, Name.str()});
  return Placeholder;
}

Value *KernelBuilder::parameter(kfe_parameter_kind Kind, unsigned Index,
                                const Twine &Name) {
  return addParameter({Kind, Index, 0},
                      isPointer({Kind, Index, 0})
                          ? cast<Type>(getPtrTy(GlobalSpace))
                          : cast<Type>(getInt64Ty()),
                      Name);
}

Value *KernelBuilder::fromBlock(unsigned Slot, Type *Type) {
  return inPrologue([&] {
    Value *Block = parameter(KFE_PARAM_BLOCK, 0, "arguments");
    return CreateLoad(Type, CreateConstGEP1_64(getInt64Ty(), Block, Slot));
  });
}

Value *KernelBuilder::scalar(unsigned Slot, Type *Type, const Twine &Name) {
  unsigned Bits = Type->getScalarSizeInBits();
  if (Bits > 64) {
    Value *Low = CreateZExt(scalar(Slot, getInt64Ty(), Name), Type);
    Value *High = scalar(Slot + 1, getInt64Ty(), Name + "_high");
    return CreateOr(Low, CreateShl(CreateZExt(High, Type), 64));
  }
  unsigned Bytes = PowerOf2Ceil(divideCeil(Bits, 8));
  if (Bytes * 8 != Bits)
    return CreateTrunc(scalar(Slot, getIntNTy(Bytes * 8), Name), Type);
  if (UsesBlock)
    return fromBlock(Slot, Type);
  return addParameter(
      {Type->isFloatingPointTy() ? KFE_PARAM_REAL : KFE_PARAM_SCALAR, Slot,
       Bytes},
      Type, Name);
}

Value *KernelBuilder::array(const Argument &Array) {
  unsigned Number = *numberIn(Role::Array, Array);
  if (Value *Known = Arrays.lookup(Number))
    return Known;
  StringRef Name = Array.hasName() ? Array.getName() : "array";
  Value *Buffer = nullptr;
  if (isPooled(Array)) {
    Argument &First = *find_if(Iteration.args(), isPooled);
    Buffer = parameter(KFE_PARAM_BUFFER, *numberIn(Role::Array, First), "pool");
  } else {
    Buffer = parameter(KFE_PARAM_BUFFER, Number, Name + "_buffer");
  }
  Value *Offset =
      UsesBlock ? fromBlock(infoOf(Iteration).SlotCount + Number, getInt64Ty())
                : parameter(KFE_PARAM_OFFSET, Number, Name + "_offset");
  return Arrays[Number] =
             inPrologue([&] { return CreatePtrAdd(Buffer, Offset, Name); });
}

void KernelBuilder::redirect(const Argument &Array, Value *Base) {
  Redirected[*numberIn(Role::Array, Array)] = Base;
}

Value *KernelBuilder::liveIn(const Argument &Parameter) {
  if (auto Level = levelCountedBy(Parameter))
    return count(*Level);
  if (auto Layout = carriedLayoutOf(Parameter))
    return addParameter({KFE_PARAM_CARRIED, Layout->Levels, Layout->Bytes},
                        Parameter.getType(), "carried");
  if (auto Slot = numberIn(Role::Scalar, Parameter))
    return scalar(*Slot, Parameter.getType(), Parameter.getName());
  Value *Base = Redirected.lookup(*numberIn(Role::Array, Parameter));
  return Base ? Base : array(Parameter);
}

Value *KernelBuilder::begin(unsigned Level) {
  return Level == 0 ? parameter(KFE_PARAM_FIRST, 0, "first") : getInt64(0);
}

Value *KernelBuilder::count(unsigned Level) {
  return parameter(KFE_PARAM_COUNT, Level, "count" + Twine(Level));
}

unsigned KernelBuilder::dimensionCount() const {
  unsigned Count = KFE_MAX_LEVELS;
  while (Count > 1 && Record.LevelOfDimension[Count - 1] < 0)
    --Count;
  return Count;
}

void KernelBuilder::forEachClaimedItem(Action Work) {
  auto After = [&](Value *Item) {
    return callRuntime(*this, "kfe.next_item", getInt64Ty(),
                       {parameter(KFE_PARAM_CLAIMS, 0, "claims"),
                        parameter(KFE_PARAM_LAUNCH, 0, "launch"), Item});
  };
  Value *First = After(getInt64(-1));
  advance(First, query("global_size", 0), "item", [&](Value *Item) {
    ClaimedItem = Item;
    Work();
    return After(Item);
  });
  ClaimedItem = nullptr;
}

Value *KernelBuilder::linearId(StringRef Id, StringRef Size) {
  if (ClaimedItem && Id != "local_id")
    return ClaimedItem;
  unsigned Last = dimensionCount() - 1;
  Value *Linear = query(Id, Last);
  for (unsigned Dimension : reverse(seq(Last))) {
    Value *Scaled = multiply(Linear, query(Size, Dimension));
    Linear = add(Scaled, query(Id, Dimension));
  }
  return Linear;
}

Value *KernelBuilder::linearSize(StringRef Size) {
  Value *Product = query(Size, 0);
  for (unsigned Dimension : seq(1U, dimensionCount()))
    Product = multiply(Product, query(Size, Dimension));
  return Product;
}

uint64_t KernelBuilder::interleavedItems() const {
  return isGPU() && !Record.HasGroupMemory ? KFE_INTERLEAVED_ITEMS : 1;
}

std::pair<Value *, Value *> KernelBuilder::scratchOwner() {
  Value *Owner = !isGPU()                ? query("global_id", 0)
                 : Record.HasGroupMemory ? linearId("group_id", "num_groups")
                                         : linearId("global_id", "global_size");
  return {CreateAnd(Owner, -interleavedItems()),
          CreateAnd(Owner, interleavedItems() - 1)};
}

Value *KernelBuilder::scratch(uint64_t Bytes, const Twine &Name,
                              uint64_t Unit) {
  Bytes = alignTo(Bytes, ScratchAlignment);
  return inPrologue([&] {
    Value *All = parameter(KFE_PARAM_SCRATCH, 0, "scratch");
    auto [First, Place] = scratchOwner();
    // finish() scales the owner's number, once the total is known.
    if (!OwnScratch)
      OwnScratch = Insert(BinaryOperator::CreateMul(First, getInt64(0)));
    Value *Start = add(OwnScratch, ScratchBytes * interleavedItems());
    ScratchBytes += Bytes;
    return CreatePtrAdd(All, add(Start, multiply(Place, Unit ? Unit : Bytes)),
                        Name);
  });
}

static void scaleIndices(Value &Address, uint64_t Factor) {
  for (User *U : Address.users())
    if (auto *Indexed = dyn_cast<GetElementPtrInst>(U)) {
      Value *Index = Indexed->getOperand(1);
      Indexed->setOperand(
          1, IRBuilder<>(Indexed).CreateMul(
                 Index, ConstantInt::get(Index->getType(), Factor)));
      scaleIndices(*Indexed, Factor);
    }
}

/// Spreads out the elements of \p Private, so that the accesses of neighbouring
/// work-items coalesce. Returns their size, or 0 if it has not.
uint64_t KernelBuilder::interleave(AllocaInst &Private) {
  const uint64_t Unit =
      interleavedItems() == 1 ? 0 : commonAccessBytes(Private);
  if (Unit)
    scaleIndices(Private, interleavedItems());
  return Unit;
}

/// Picks the overload that takes the arguments as they now are.
static void redeclare(IntrinsicInst &Call) {
  SmallVector<Type *> Parameters, Overloads;
  for (Value *Argument : Call.args())
    Parameters.push_back(Argument->getType());
  Intrinsic::getIntrinsicSignature(
      Call.getIntrinsicID(),
      FunctionType::get(Call.getType(), Parameters, false), Overloads);
  Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
      Call.getModule(), Call.getIntrinsicID(), Overloads));
}

void kfe::schedule::retypeAddresses(Value &Address, Type *Pointer) {
  Address.mutateType(Address.getType()->getWithNewType(Pointer));
  for (User *U : Address.users())
    if (isa<GetElementPtrInst, PHINode, SelectInst>(U) &&
        U->getType()->getScalarType() != Pointer)
      retypeAddresses(*U, Pointer);
    else if (auto *Call = dyn_cast<IntrinsicInst>(U))
      redeclare(*Call);
}

/// Inlining makes several copies of one such array, of which only one is in use
/// at a time. With lanes, a copy holds several arrays.
void KernelBuilder::placeSizedPrivates() {
  MapVector<unsigned, SmallVector<AllocaInst *, 2>> BySlot;
  for (Instruction &I : *Prologue)
    if (auto *Private = dyn_cast<AllocaInst>(&I);
        Private && sizeSlotOf(*Private))
      BySlot[*sizeSlotOf(*Private)].push_back(Private);
  for (auto &[Slot, Copies] : BySlot) {
    uint64_t Arrays = 0;
    for (AllocaInst *Private : Copies)
      Arrays = std::max(Arrays, divideCeil(*Private->getAllocationSize(
                                               Draft->getDataLayout()),
                                           KFE_MAX_PRIVATE_BYTES));
    std::string Name = Copies.front()->getName().split('.').first.str();
    Value *All = addParameter({KFE_PARAM_ARRAYS, Slot, Arrays},
                              getPtrTy(GlobalSpace), Name + "_arrays");
    Value *Bytes = scalar(Slot, getInt64Ty(), Name + "_bytes");
    for (AllocaInst *Private : Copies) {
      const uint64_t Unit = interleave(*Private);
      Value *Own = inPrologue([&] {
        auto [First, Place] = scratchOwner();
        Value *Each = multiply(Bytes, Arrays);
        return CreatePtrAdd(All,
                            add(multiply(First, Each),
                                multiply(Place, Unit ? getInt64(Unit) : Each)),
                            Name);
      });
      retypeAddresses(*Private, Own->getType());
      Private->replaceAllUsesWith(Own);
      Private->eraseFromParent();
    }
  }
}

uint64_t KernelBuilder::freeLocalBytes() const {
  SmallPtrSet<const GlobalVariable *, 4> Seen;
  uint64_t Free = target().LocalBytes;
  for (Instruction &I : instructions(*Draft))
    if (Value *Address = addressOf(I))
      if (auto *Array = dyn_cast<GlobalVariable>(rootOf(Address));
          Array && Seen.insert(Array).second)
        Free -= std::min<uint64_t>(
            Free,
            Draft->getDataLayout().getTypeAllocSize(Array->getValueType()));
  return Free;
}

/// The smallest arrays get the fast memory, and the others go to scratch.
void KernelBuilder::placePrivates() {
  SmallVector<std::pair<uint64_t, AllocaInst *>> Privates;
  for (Instruction &I : *Prologue)
    if (auto *Private = dyn_cast<AllocaInst>(&I))
      if (Private->getMetadata("kfe.private") || isSharedInGroup(*Private))
        Privates.emplace_back(
            *Private->getAllocationSize(Draft->getDataLayout()), Private);
  sort(Privates, [](auto &A, auto &B) {
    return A.first != B.first ? A.first < B.first
                              : A.second->comesBefore(B.second);
  });
  const uint64_t FreeLocalBytes = freeLocalBytes();
  uint64_t Total = 0;
  for (auto [Bytes, Private] : Privates) {
    const bool IsShared = isSharedInGroup(*Private);
    Total += IsShared ? alignTo(Bytes, Private->getAlign()) : Bytes;
    if (!IsShared && Total <= target().PrivateBytes)
      continue;
    Value *Memory =
        IsShared && Total <= FreeLocalBytes
            ? localArray(*Private)
            : scratch(Bytes, Private->getName(), interleave(*Private));
    retypeAddresses(*Private, Memory->getType());
    Private->replaceAllUsesWith(Memory);
    Private->eraseFromParent();
  }
}

/// An array that was redirected to local memory is cast until it is inlined.
static void removeAddressCasts(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<AddrSpaceCastInst>(I)) {
      retypeAddresses(I, I.getOperand(0)->getType());
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
}

Function *KernelBuilder::finish(const Twine &Comment) {
  CreateRetVoid();
  inlineAllCalls(*Draft);
  removeAddressCasts(*Draft);
  // Only the planner needs them, and an array may yet move to global memory.
  eraseLifetimeMarkers(*Draft);
  placeSizedPrivates();
  placePrivates();
  if (OwnScratch)
    OwnScratch->setOperand(1, getInt64(ScratchBytes));

  // Arrays come first, each beside its offset.
  sort(Parameters, [](const Parameter &A, const Parameter &B) {
    auto Rank = [](kfe_parameter P) {
      return std::tuple(std::max<uint64_t>(P.kind, KFE_PARAM_OFFSET), P.index,
                        P.kind, P.size);
    };
    return Rank(A.Meaning) < Rank(B.Meaning);
  });
  SmallVector<Type *> Types;
  for (Parameter &P : Parameters) {
    if (P.Meaning.kind == KFE_PARAM_SCRATCH)
      P.Meaning.size = ScratchBytes;
    Types.push_back(P.Placeholder->getType());
    Record.Parameters.push_back(P.Meaning);
  }
  Function *Kernel =
      Function::Create(FunctionType::get(getVoidTy(), Types, false),
                       GlobalValue::InternalLinkage, Record.Name + ".kernel",
                       Draft->getParent());
  Kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  Kernel->splice(Kernel->end(), Draft);
  Draft->eraseFromParent();
  for (auto [A, P] : zip_equal(Kernel->args(), Parameters)) {
    A.setName(P.Name);
    if (is_contained({KFE_PARAM_BLOCK, KFE_PARAM_PARTIALS, KFE_PARAM_SCRATCH,
                      KFE_PARAM_COPIES, KFE_PARAM_ARRAYS, KFE_PARAM_CARRIED},
                     P.Meaning.kind))
      A.addAttr(Attribute::NoAlias);
    P.Placeholder->replaceAllUsesWith(&A);
    P.Placeholder->eraseFromParent();
  }

  IterationInfo Loop = infoOf(Iteration);
  Record.Comment =
      (Loop.File + ":" + Twine(Loop.Line) + ": " + Loop.Source + "\n" + Comment)
          .str();
  inheritInfo(*Kernel, Iteration);
  writeRecord(*Kernel, Record);
  return Kernel;
}
