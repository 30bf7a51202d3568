#include "pass/extract/State.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/reductions/Chain.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

Type *kfe::storedType(Type *T) {
  if (!T->isIntegerTy())
    return T;
  return IntegerType::get(T->getContext(),
                          std::max(8U, bit_ceil(T->getIntegerBitWidth())));
}

/// Where repeating the value before the loop does no harm, work-items start
/// from that instead.
static Constant *startOf(const Recurrence &R, const PHINode &Phi) {
  return R.Kind == Recurrence::Arithmetic
             ? identityOf(R.Operation, storedType(Phi.getType()))
             : nullptr;
}

State::State(const ParallelLoop &Parallel) : Parallel(Parallel) {
  auto Add = [&](PHINode *Phi, Type *Stored, Constant *Start) {
    Fields.push_back({Phi, Stored, Slots, Start});
    Slots += divideCeil(Stored->getScalarSizeInBits(), 64);
  };
  Type *Flag = Type::getInt32Ty(Parallel.Copy->F->getContext());
  for (const Recurrence &R : Parallel.Loops.Recurrences) {
    for (PHINode *Phi : R.phis()) {
      Add(Phi, storedType(Phi->getType()), startOf(R, *Phi));
      Fields.back().IsOrderFlag = Phi == R.SawNaN;
    }
    if (R.hasSignedTies()) {
      Add(nullptr, Flag, Constant::getNullValue(Flag));
      Fields.back().IsOrderFlag = true;
    }
  }

  Failures = findMarkers(*Parallel.Copy->F, Marker::Fail);
  FailureField = Fields.size();
  if (abandonsAtChecks()) {
    Add(nullptr, Flag, Constant::getNullValue(Flag));
    Fields.back().IsOrderFlag = true;
  } else if (!Failures.empty()) {
    Type *Int64 = Type::getInt64Ty(Flag->getContext());
    Add(nullptr, Int64, Constant::getAllOnesValue(Int64));
    ptrdiff_t Operands = 0;
    for (CallInst *Failure : Failures)
      Operands = std::max(Operands, count_if(Failure->args(), [&](Value *V) {
                            return varies(V);
                          }));
    while (Operands-- > 0)
      Add(nullptr, Int64, Constant::getNullValue(Int64));
  }
}

Type *State::resultType() const {
  LLVMContext &Context = Parallel.Copy->F->getContext();
  if (Fields.empty())
    return Type::getVoidTy(Context);
  return StructType::get(
      Context,
      map_to_vector(Fields, [](const StateField &F) { return F.Stored; }));
}

SmallVector<uint8_t> State::orderFlags() const {
  SmallVector<uint8_t> IsOrderFlag(Slots);
  for (const StateField &Field : Fields)
    IsOrderFlag[Field.Slot] = Field.IsOrderFlag;
  return IsOrderFlag;
}

static Value *accumulate(IRBuilderBase &Builder, const Recurrence &R, Value *A,
                         Value *B) {
  auto Least = [&](Value *X, Value *Y) {
    return Builder.CreateBinaryIntrinsic(Intrinsic::umin, X, Y);
  };
  // A flag is 0, 1, or still the true value that it had before the loop.
  if (R.Kind == Recurrence::AllTrue)
    return Least(A, B);
  if (R.Kind == Recurrence::AnyTrue) {
    Value *One = ConstantInt::get(A->getType(), 1);
    return Builder.CreateAdd(
        Least(Builder.CreateSub(A, One), Builder.CreateSub(B, One)), One);
  }
  return foldReduction(Builder, R.Operation, A, B);
}

/// Whether a sequential run would end with \p B's values and not \p A's.
static Value *prefersSecond(IRBuilderBase &Builder, const Recurrence &R,
                            ArrayRef<Value *> A, ArrayRef<Value *> B) {
  if (R.Kind == Recurrence::Last)
    return Builder.CreateICmpSGT(B.back(), A.back());
  CmpInst::Predicate Beats = CmpInst::getStrictPredicate(R.Replaces);
  auto IsBetter = [&](Value *X, Value *Y) {
    Value *Wins = Builder.CreateCmp(Beats, X, Y);
    if (!CmpInst::isFPPredicate(Beats))
      return Wins;
    return Builder.CreateOr(Wins,
                            Builder.CreateAnd(Builder.CreateFCmpUNO(Y, Y),
                                              Builder.CreateFCmpORD(X, X)));
  };
  Value *Wins = IsBetter(B.front(), A.front());
  if (!R.Order)
    return Wins;
  // With `<` the first of equals stays; with `<=` the last.
  Value *WinsTie = Beats == R.Replaces
                       ? Builder.CreateICmpSLT(B.back(), A.back())
                       : Builder.CreateICmpSGT(B.back(), A.back());
  return Builder.CreateOr(
      Wins, Builder.CreateAnd(Builder.CreateNot(IsBetter(A.front(), B.front())),
                              WinsTie));
}

/// Whether zeros of both signs tie for the extremum of \p A and \p B. \p Tied
/// says that of the winner alone.
static Value *tieOf(IRBuilderBase &Builder, Value *A, Value *B, Value *TiedA,
                    Value *TiedB, Value *Tied) {
  Type *Bits = Builder.getIntNTy(A->getType()->getScalarSizeInBits());
  Value *Differ = Builder.CreateICmpNE(Builder.CreateBitCast(A, Bits),
                                       Builder.CreateBitCast(B, Bits));
  return Builder.CreateSelect(
      Builder.CreateFCmpOEQ(A, B),
      Builder.CreateOr(
          {TiedA, TiedB, Builder.CreateZExt(Differ, Tied->getType())}),
      Tied);
}

State::Values State::combine(IRBuilderBase &Builder, Values A, Values B) const {
  for (auto [Field, X, Y] : zip(Fields, A, B))
    if (Field.Phi && Field.Phi->getType() != Field.Stored) {
      X = Builder.CreateTrunc(X, Field.Phi->getType());
      Y = Builder.CreateTrunc(Y, Field.Phi->getType());
    }
  Values Result;
  for (const Recurrence &R : Parallel.Loops.Recurrences) {
    ArrayRef<Value *> OwnA = ArrayRef(A).slice(Result.size(), R.phis().size());
    ArrayRef<Value *> OwnB = ArrayRef(B).slice(Result.size(), R.phis().size());
    if (R.Kind != Recurrence::Extremum && R.Kind != Recurrence::Last) {
      Result.push_back(accumulate(Builder, R, OwnA.front(), OwnB.front()));
      continue;
    }
    if (R.SawNaN)
      Result.push_back(
          Builder.CreateOr(OwnA.consume_front(), OwnB.consume_front()));
    Value *Second = prefersSecond(Builder, R, OwnA, OwnB);
    for (auto [X, Y] : zip(OwnA, OwnB))
      Result.push_back(Builder.CreateSelect(Second, Y, X));
    if (R.hasSignedTies()) {
      Value *TiedA = A[Result.size()], *TiedB = B[Result.size()];
      Result.push_back(tieOf(Builder, OwnA.front(), OwnB.front(), TiedA, TiedB,
                             Builder.CreateSelect(Second, TiedB, TiedA)));
    }
  }
  if (abandonsAtChecks()) {
    Result.push_back(Builder.CreateOr(A.back(), B.back()));
  } else if (!Failures.empty()) {
    Value *Second = Builder.CreateICmpULT(B[FailureField], A[FailureField]);
    for (auto [X, Y] : drop_begin(zip(A, B), FailureField))
      Result.push_back(Builder.CreateSelect(Second, Y, X));
  }
  for (auto [Field, Combined] : zip(Fields, Result))
    Combined = Builder.CreateZExt(Combined, Field.Stored);
  return Result;
}

Function *State::createDeviceCombine(const Twine &Name) const {
  SmallVector<Type *> Parameters(resultType()->subtypes());
  append_range(Parameters, resultType()->subtypes());
  Function *F = Function::Create(
      FunctionType::get(resultType(), Parameters, false),
      Function::InternalLinkage, Name, Parallel.Copy->F->getParent());
  IRBuilder<> Builder(BasicBlock::Create(F->getContext(), "", F));
  Values Arguments(make_pointer_range(F->args()));
  Values Result = combine(Builder, Values(drop_end(Arguments, Fields.size())),
                          Values(drop_begin(Arguments, Fields.size())));
  Builder.CreateAggregateRet(Result.data(), Result.size());
  return F;
}

Function *State::createHostCombine(const Twine &Name) const {
  IRBuilder<> Builder(Parallel.Copy->F->getContext());
  Function *F = Function::Create(
      FunctionType::get(Builder.getVoidTy(),
                        {Builder.getPtrTy(), Builder.getPtrTy()}, false),
      Function::InternalLinkage, Name, Parallel.Copy->F->getParent());
  Builder.SetInsertPoint(BasicBlock::Create(F->getContext(), "", F));
  Values A, B;
  for (const StateField &Field : Fields) {
    A.push_back(loadSlot(Builder, Field.Stored, F->getArg(0), Field.Slot));
    B.push_back(loadSlot(Builder, Field.Stored, F->getArg(1), Field.Slot));
  }
  for (auto [Field, Combined] : zip(Fields, combine(Builder, A, B)))
    Builder.CreateAlignedStore(
        Combined, slotAddress(Builder, F->getArg(0), Field.Slot), Align(8));
  Builder.CreateRetVoid();
  return F;
}
