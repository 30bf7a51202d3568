#include "pass/extract/Signature.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/ir/Emitter.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static SectionReduction::Kind operatorOf(const ReductionClause &Clause) {
  using enum SectionReduction::Kind;
  bool IsReal = Clause.Element->isFloatingPointTy();
  switch (Clause.Operator) {
  case ReductionOperator::Add:
    return Add;
  case ReductionOperator::Multiply:
    return Mul;
  case ReductionOperator::Min:
    return IsReal ? FMin : Clause.IsSigned ? SMin : UMin;
  case ReductionOperator::Max:
    return IsReal ? FMax : Clause.IsSigned ? SMax : UMax;
  case ReductionOperator::And:
    return And;
  case ReductionOperator::Or:
    return Or;
  case ReductionOperator::Xor:
    return Xor;
  case ReductionOperator::LogicalAnd:
    return LogicalAnd;
  case ReductionOperator::LogicalOr:
    return LogicalOr;
  }
  llvm_unreachable("every operator has a kind");
}

/// The bytes of \p Root, if it is a small constant table.
static ArrayRef<uint8_t> tableAt(Value *Root) {
  constexpr uint64_t MaxBytes = 1024;
  auto *Table = dyn_cast_or_null<GlobalVariable>(Root);
  if (!Table || !Table->isConstant() || !Table->hasDefinitiveInitializer() ||
      Table->getDataLayout().getTypeAllocSize(Table->getValueType()) > MaxBytes)
    return {};
  auto *Bytes =
      dyn_cast_or_null<ConstantDataArray>(ReadByteArrayFromGlobal(Table, 0));
  return Bytes ? arrayRefFromStringRef(Bytes->getRawDataValues())
               : ArrayRef<uint8_t>();
}

Signature::Signature(const ParallelLoop &Parallel, const State &Carried,
                     const Twine &Name)
    : Parallel(Parallel), Carried(Carried) {
  LLVMContext &Context = Parallel.Copy->F->getContext();
  SmallVector<Type *> Types(Parallel.Loops.Levels.size(),
                            Type::getInt64Ty(Context));
  append_range(Types, Carried.resultType()->subtypes());
  auto IsPassed = [](const Array &A) {
    return !(A.Flags & KFE_ARRAY_HOST_ONLY);
  };
  Types.append(count_if(Parallel.Arrays, IsPassed),
               PointerType::get(Context, GlobalSpace));
  F = createHostFunction(*Parallel.Copy->F, Name,
                         FunctionType::get(Carried.resultType(), Types, false));
  BasicBlock::Create(Context, "entry", F);

  Argument *Next = F->arg_begin();
  for (unsigned Level : seq(Parallel.Loops.Levels.size())) {
    Next->setName("index.");
    if (auto *Count = dyn_cast<ConstantInt>(Parallel.Loops.Levels[Level].Count))
      setConstantCount(*Next, Count->getZExtValue());
    setRole(*Next++, Role::Index, Level);
  }
  for (const StateField &Field : Carried.Fields) {
    Next->setName(Field.Phi ? displayName(*Field.Phi) : "failure");
    setRole(*Next++, Role::State, Field.Slot);
  }
  for (auto [Index, A] : enumerate(Parallel.Arrays)) {
    if (!IsPassed(A))
      continue;
    Next->setName(A.Name);
    if (A.Reduction) {
      const ReductionClause &Clause = *A.Reduction->Reduction;
      setSectionReduction(*Next, {operatorOf(Clause), Clause.Element});
    }
    if (A.Flags & KFE_ARRAY_POOLED)
      setPooled(*Next);
    setContents(*Next, tableAt(A.Root));
    Arrays[Index] = Next;
    setRole(*Next++, Role::Array, Index);
  }
  for (const Access &A : Parallel.Accesses) {
    if (A.Flags & KFE_ACCESS_IN_PLACE)
      setMayBeInPlace(*cast<Argument>(Arrays[A.ArrayIndex]));
    if (A.Flags & KFE_ACCESS_MAY_COINCIDE)
      setMayCoincide(*cast<Argument>(Arrays[A.ArrayIndex]));
  }
}

BasicBlock::iterator Signature::entryEnd() const {
  return F->getEntryBlock().getTerminator()->getIterator();
}

Value *Signature::placeholder(Value *V, const Twine &Name) {
  IRBuilder<> Builder(&*entryEnd());
  Value *StandIn =
      createMarker(Builder, Marker::Read, V->getType(), {}, Name + ".");
  return Placeholders.emplace_back(V, StandIn).second;
}

Value *Signature::scalar(Value *V) {
  if (isa<ConstantData>(V))
    return V;
  if (Value *Known = Copies.lookup(V))
    return Known;
  std::string Name = displayName(*V);
  if (!V->getType()->isIntegerTy())
    return Copies[V] = placeholder(V, Name);

  IRBuilder<> Host(
      Parallel.Loops.outermost().getLoopPreheader()->getTerminator());
  IRBuilder<> Device(&*entryEnd());
  unsigned Bits = V->getType()->getIntegerBitWidth();
  Type *Piece = Bits > 64 ? Host.getInt64Ty() : storedType(V->getType());
  Value *Whole = nullptr;
  for (unsigned Shift = 0; Shift < Bits; Shift += 64) {
    Value *Sent =
        Host.CreateZExtOrTrunc(Shift ? Host.CreateLShr(V, Shift) : V, Piece);
    Value *Received =
        Device.CreateZExtOrTrunc(placeholder(Sent, Name), V->getType());
    Whole = Shift ? Device.CreateOr(Whole, Device.CreateShl(Received, Shift))
                  : Received;
  }
  return Copies[V] = Whole;
}

static bool isCheapToRedo(const Instruction &I) {
  auto IsIndex = [](const Value *V) {
    return V->getType()->isIntegerTy() &&
           V->getType()->getIntegerBitWidth() <= 64;
  };
  if (isa<MinMaxIntrinsic>(I))
    return IsIndex(&I);
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst>(I) &&
         !I.isIntDivRem() && I.getType()->isIntegerTy() &&
         all_of(I.operand_values(), IsIndex);
}

Value *Signature::invariant(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (CallInst *Loaded = asMarker(V, Marker::Loaded)) {
    Value *Address = invariant(Loaded->getArgOperand(0));
    IRBuilder<> Builder(&*entryEnd());
    return createMarker(Builder, Marker::Loaded, Address->getType(), Address);
  }
  if (isa<Function, MetadataAsValue>(V))
    return V;
  if (!I || Copies.contains(V) || !(isa<AllocaInst>(I) || isCheapToRedo(*I)))
    return scalar(V);
  Instruction *Clone = I->clone();
  Clone->setDebugLoc({});
  for (Use &Operand : Clone->operands())
    Operand = invariant(Operand);
  Clone->insertBefore(isa<AllocaInst>(I) ? F->getEntryBlock().begin()
                                         : entryEnd());
  Clone->setName(I->getName());
  if (auto *Private = dyn_cast<AllocaInst>(I))
    Privates.emplace_back(Private, Clone);
  return Copies[V] = Clone;
}

void Signature::passSizes() {
  for (auto &[Original, Copy] : Privates)
    if (Value *Bytes = Parallel.Sizes.lookup(Original); Bytes && Copy)
      Sized[placeholder(Bytes, displayName(*Original) + "_bytes")] =
          cast<AllocaInst>(Copy);
}

Iteration Signature::finish() {
  erase_if(Placeholders, [](const auto &Entry) { return !Entry.second; });
  SmallVector<Type *> Types(F->getFunctionType()->params());
  for (Value *Sent : make_first_range(Placeholders))
    Types.push_back(Sent->getType());
  Function *Whole =
      Function::Create(FunctionType::get(F->getReturnType(), Types, false),
                       Function::InternalLinkage, "", F->getParent());
  Whole->takeName(F);
  Whole->setAttributes(F->getAttributes());
  Whole->splice(Whole->end(), F);
  for (auto [Old, New] : zip(F->args(), Whole->args())) {
    Old.replaceAllUsesWith(&New);
    New.takeName(&Old);
  }

  Iteration Result{Whole, {}};
  for (auto [Entry, New] :
       zip(Placeholders, drop_begin(Whole->args(), F->arg_size()))) {
    if (AllocaInst *Private = Sized.lookup(Entry.second))
      setSizeSlot(*Private, Carried.Slots + Result.Scalars.size());
    Entry.second->replaceAllUsesWith(&New);
    New.takeName(Entry.second);
    cast<Instruction>(Entry.second)->eraseFromParent();
    setRole(New, Role::Scalar, Carried.Slots + Result.Scalars.size());
    Result.Scalars.push_back(Entry.first);
  }
  F->eraseFromParent();
  return Result;
}
