// Atomic additions would let a group share its copy of a section, but in no
// fixed order. Instead each work-item posts its update in local memory. Of
// those that name one element, the first adds them all up in order, and updates
// the copy.

#include "pass/ir/Cloning.h"
#include "pass/ir/Emitter.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/support/Functions.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxUpdates = 4;
/// The offset of an update that was not made.
constexpr int64_t Nowhere = INT64_MIN;

namespace {

/// What each work-item has posted for one update in the source.
struct Board {
  unsigned Section; ///< The parameter's number.
  AtomicRMWInst::BinOp Operation;
  Type *Element;
  Value *Offsets, *Operands;
};

} // namespace

static Value *offsetAt(Emitter &B, const Board &On, Value *Item) {
  return B.CreateGEP(B.getInt64Ty(), On.Offsets, Item);
}

static Board post(AtomicRMWInst &Update, unsigned Capacity) {
  Emitter B(Update.getContext());
  B.SetInsertPoint(&Update);
  const FlatAddress Place(Update);
  Board On{cast<Argument>(Place.Root)->getArgNo(), Update.getOperation(),
           Update.getType(), B.localArray(B.getInt64Ty(), Capacity, "offsets"),
           B.localArray(Update.getType(), Capacity, "operands")};
  Value *Item = B.query("local_id", 0);
  B.CreateStore(B.CreateMul(Place.Index, B.getInt64(Place.Unit)),
                offsetAt(B, On, Item));
  B.CreateStore(Update.getValOperand(),
                B.CreateGEP(On.Element, On.Operands, Item));
  Update.eraseFromParent();
  return On;
}

static void apply(Emitter &B, const Board &On) {
  Value *Item = B.query("local_id", 0);
  auto OffsetOf = [&](Value *Other) {
    return B.CreateLoad(B.getInt64Ty(), offsetAt(B, On, Other));
  };
  auto OperandOf = [&](Value *Other) {
    return B.CreateLoad(On.Element,
                        B.CreateGEP(On.Element, On.Operands, Other));
  };
  B.barrier();
  Value *Offset = OffsetOf(Item);
  B.ifThen(B.CreateICmpNE(Offset, B.getInt64(Nowhere)), [&] {
    AllocaInst *IsFirst = B.variable(B.getInt1Ty(), "is_first");
    AllocaInst *Sum = B.variable(On.Element, "sum");
    B.CreateStore(B.getTrue(), IsFirst);
    B.CreateStore(OperandOf(Item), Sum);
    B.loop(B.getInt64(0), B.query("local_size", 0), 1, "other",
           [&](Value *Other) {
             B.ifThen(B.CreateAnd(B.CreateICmpEQ(OffsetOf(Other), Offset),
                                  B.CreateICmpNE(Other, Item)),
                      [&] {
                        B.CreateStore(B.CreateAnd(B.read(IsFirst),
                                                  B.CreateICmpUGT(Other, Item)),
                                      IsFirst);
                        B.CreateStore(buildAtomicRMWValue(On.Operation, B,
                                                          B.read(Sum),
                                                          OperandOf(Other)),
                                      Sum);
                      });
           });
    B.ifThen(B.read(IsFirst), [&] {
      Value *Target = B.CreatePtrAdd(B.function().getArg(On.Section), Offset);
      B.CreateStore(buildAtomicRMWValue(On.Operation, B,
                                        B.CreateLoad(On.Element, Target),
                                        B.read(Sum)),
                    Target);
    });
  });
}

static bool mergeUpdates(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  SmallVector<Instruction *> Updates;
  for (Argument &Section : make_filter_range(F.args(), isSectionReduction))
    append_range(Updates, accessesOf(Section));
  auto CanMerge = [&](Instruction *I) {
    auto *Update = dyn_cast<AtomicRMWInst>(I);
    return Update && Update->use_empty() &&
           is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd},
                        Update->getOperation()) &&
           !Env.Passes.get<LoopAnalysis>(F).getLoopFor(I->getParent());
  };
  if (Updates.empty() || Updates.size() > MaxUpdates ||
      !all_of(Updates, CanMerge) ||
      any_of(F.getEntryBlock(), IsaPred<AllocaInst>))
    return false;
  SmallVector<Board> Boards;
  for (Instruction *Update : Updates)
    Boards.push_back(post(*cast<AtomicRMWInst>(Update), Env.Device.GroupSize));

  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  Parameters.push_back(Type::getInt1Ty(F.getContext()));
  Function &Whole = *declareLike(F, F.getReturnType(), Parameters);
  Argument &HasIteration = *Whole.getArg(F.arg_size());
  setRole(HasIteration, Role::Extra, 0);
  Emitter B(BasicBlock::Create(F.getContext(), "entry", &Whole));
  // This also keeps the last call's readers from the boards.
  B.barrier();
  for (const Board &On : Boards)
    B.CreateStore(B.getInt64(Nowhere), offsetAt(B, On, B.query("local_id", 0)));
  SmallVector<Value *> State;
  for (Argument *Field : parametersIn(Role::State, Whole))
    B.CreateStore(Field, State.emplace_back(
                             B.variable(Field->getType(), Field->getName())));
  B.ifThen(&HasIteration, [&] {
    Value *Result = B.CreateCall(
        &F, SmallVector<Value *>(make_pointer_range(drop_end(Whole.args()))));
    for (auto [Number, Field] : enumerate(State))
      B.CreateStore(B.CreateExtractValue(Result, Number), Field);
  });
  for (const Board &On : Boards)
    apply(B, On);
  for (Value *&Field : State)
    Field = B.read(cast<AllocaInst>(Field));
  returnState(B, State);

  // It would let LLVM move accesses across the barriers.
  for (Argument &Array : Whole.args())
    Array.removeAttr(Attribute::NoAlias);
  inlineAllCalls(Whole);
  Subject.F = &Whole;
  return true;
}

const Transformation kfe::schedule::MergeUpdates{"merge-updates", mergeUpdates,
                                                 Form::Normal};
