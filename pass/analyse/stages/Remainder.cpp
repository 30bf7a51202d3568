// The kernel never touches what the remainder writes, and the remainder never
// reads what the kernel writes: each value that passes between them gets a
// buffer. So neither can tell that all of the one has run before the other.

#include "pass/analyse/stages/Remainder.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/ir/Operations.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include <cmath>

using namespace llvm;
using namespace kfe;

namespace {
class Splitter {
public:
  Splitter(ScratchLoop &Copy, const CountedNest &Loops)
      : Copy(Copy), Loops(Loops), L(Loops.outermost()),
        Builder(L.getLoopPreheader()->getTerminator()) {}

  bool run(ArrayRef<Value *> Seeds, double Advantage);

private:
  bool isOrdered(const Instruction &I) const {
    return Slice->reaches(&I) || Slice->controls(I.getParent());
  }
  void findOrderedPart(ArrayRef<Value *> Seeds);
  bool isWorthPassing(Instruction &I) const;
  void findInterface();
  void buildRemainder();
  bool findHostAccesses();
  double workOf(function_ref<bool(Instruction &)> Counts) const;
  Value *elementOf(Value *Buffer, Instruction &Passed, Value *Number);
  void reduceToKernel();

  ScratchLoop &Copy;
  const CountedNest &Loops;
  Loop &L;
  IRBuilder<> Builder;
  std::optional<ForwardSlice> Slice;
  SmallPtrSet<Value *, 8> KernelWrites;
  PHINode *Iteration = nullptr;
  /// The remainder takes the inputs, and a buffer for each value that the
  /// kernel could pass. It returns the results.
  SetVector<Value *> Inputs;
  SmallVector<Instruction *> Passed, Results, HostAccesses;
  Function *Remainder = nullptr;
  ValueToValueMapTy Map;
};
} // namespace

void Splitter::findOrderedPart(ArrayRef<Value *> Seeds) {
  const auto ByRoot = accessesByRoot(L);
  SetVector<Value *> Sources(from_range, Seeds);
  for (size_t Before = 0;
       std::exchange(Before, Sources.size()) != Sources.size();) {
    Slice.emplace(Copy, L, Sources.getArrayRef());
    Sources.insert_range(Slice->Carried);
    for (const auto &[Root, Accesses] : ByRoot)
      if (any_of(Accesses, [&](Instruction *I) {
            return writesMemory(*I) && isOrdered(*I);
          }))
        Sources.insert_range(Accesses);
  }
  for (Instruction *I : instructionsIn(L))
    if (writesMemory(*I) && !isOrdered(*I))
      KernelWrites.insert(FlatAddress(*I).Root);
}

/// The remainder repeats plain loads and integer arithmetic.
bool Splitter::isWorthPassing(Instruction &I) const {
  Type *T = I.getType();
  if (isOrdered(I) || !(T->isIntegerTy() || T->isFloatingPointTy()) ||
      Copy.get<LoopAnalysis>().getLoopFor(I.getParent()) != &L ||
      !Loops.Levels[0].isInBody(*I.getParent(),
                                Copy.get<DominatorTreeAnalysis>()))
    return false;
  if (isa<LoadInst>(I))
    return KernelWrites.contains(FlatAddress(I).Root) ||
           !canReserve(Copy, Loops, I);
  if (isa<PHINode>(I))
    return I.getParent() != L.getHeader();
  return T->isFloatingPointTy() || I.isIntDivRem();
}

void Splitter::findInterface() {
  Iteration = PHINode::Create(Builder.getInt64Ty(), 2, "iteration",
                              L.getHeader()->begin());
  Iteration->addIncoming(Builder.getInt64(0), L.getLoopPreheader());
  Iteration->addIncoming(IRBuilder<>(L.getLoopLatch()->getTerminator())
                             .CreateNSWAdd(Iteration, Builder.getInt64(1)),
                         L.getLoopLatch());
  for (Instruction *I : instructionsIn(L)) {
    for (Value *Operand : I->operands())
      if (isa<Instruction, Argument>(Operand) && !isa<AllocaInst>(Operand) &&
          L.isLoopInvariant(Operand))
        Inputs.insert(Operand);
    if (isWorthPassing(*I))
      Passed.push_back(I);
    if (isOrdered(*I) && any_of(I->users(), [&](User *U) {
          return !L.contains(cast<Instruction>(U));
        }))
      Results.push_back(I);
  }
}

Value *Splitter::elementOf(Value *Buffer, Instruction &Passed, Value *Number) {
  return Builder.CreateGEP(Passed.getType(), Buffer, Number);
}

static BasicBlock::iterator after(Value *V) {
  return *cast<Instruction>(V)->getInsertionPointAfterDef();
}

void Splitter::buildRemainder() {
  auto TypeOf = [](Value *V) { return V->getType(); };
  SmallVector<Type *> Parameters(map_range(Inputs, TypeOf));
  Parameters.append(Passed.size(), Builder.getPtrTy());
  LLVMContext &Context = Builder.getContext();
  Remainder = Copy.addHostFunction(
      "remainder", FunctionType::get(
                       StructType::get(Context, map_to_vector(Results, TypeOf)),
                       Parameters, false));
  for (auto [Input, Parameter] : zip(Inputs, Remainder->args()))
    Map[Input] = &Parameter;
  Builder.SetInsertPoint(BasicBlock::Create(Context, "entry", Remainder));
  Map[L.getLoopPreheader()] = Builder.GetInsertBlock();
  for (Instruction &I : Copy.F->getEntryBlock())
    if (isa<AllocaInst>(I))
      Map[&I] = Builder.Insert(I.clone());
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : L.blocks())
    Map[Block] =
        Blocks.emplace_back(CloneBasicBlock(Block, Map, "", Remainder));
  Builder.CreateBr(Blocks.front());
  Builder.SetInsertPoint(BasicBlock::Create(Context, "exit", Remainder));
  Map[L.getExitBlock()] = Builder.GetInsertBlock();
  remapInstructionsInBlocks(Blocks, Map);
  auto Finals =
      map_to_vector(Results, [&](Value *V) -> Value * { return Map[V]; });
  Builder.CreateAggregateRet(Finals.data(), Finals.size());

  for (auto [I, Buffer] :
       zip(Passed, drop_begin(Remainder->args(), Inputs.size()))) {
    Value *Own = Map[I];
    Map.erase(I);
    Builder.SetInsertPoint(after(Own));
    Own->replaceAllUsesWith(Builder.CreateLoad(
        I->getType(), elementOf(&Buffer, *I, Map[Iteration])));
  }
  for (Instruction *I : instructionsIn(L))
    if (writesMemory(*I) && !isOrdered(*I))
      cast<Instruction>(Map[I])->eraseFromParent();
  for (Instruction &I : instructions(Remainder)) {
    I.setMetadata(LLVMContext::MD_loop, nullptr);
    I.setDebugLoc({});
  }
  // What is left of an inner loop ends, as the whole of it does.
  Remainder->setMustProgress();
  eraseDeadCode(*Remainder, Copy.FAM);
}

/// Returns false if the host cannot do all that the remainder has kept.
bool Splitter::findHostAccesses() {
  for (Instruction *I : instructionsIn(L)) {
    if (!addressOf(*I) || !isa_and_nonnull<LoadInst, StoreInst>(Map.lookup(I)))
      continue;
    Value *Root = FlatAddress(*I).Root;
    if (KernelWrites.contains(Root))
      return false;
    if (!isa<AllocaInst>(Root))
      HostAccesses.push_back(I);
  }
  return all_of(HostAccesses,
                [&](Instruction *I) { return canReserve(Copy, Loops, *I); }) &&
         none_of(instructions(Remainder), [](Instruction &I) {
           return isMarker(&I) || mathBuiltinOf(I);
         });
}

double Splitter::workOf(function_ref<bool(Instruction &)> Counts) const {
  constexpr double TypicalTrips = 16;
  double Work = 0;
  for (Instruction *I : instructionsIn(L))
    if (Counts(*I))
      Work += workOfOne(*I) *
              std::pow(TypicalTrips,
                       Copy.get<LoopAnalysis>().getLoopDepth(I->getParent()));
  return Work;
}

void Splitter::reduceToKernel() {
  reserve(Copy, Loops, HostAccesses);
  auto ParameterOr = [](Argument &Parameter, auto Make) -> Value * {
    return Parameter.use_empty() ? Constant::getNullValue(Parameter.getType())
                                 : Make();
  };
  SmallVector<Value *> Operands = {Remainder};
  for (auto [Input, Parameter] : zip(Inputs, Remainder->args()))
    Operands.push_back(ParameterOr(Parameter, [&] { return Input; }));
  auto Effects = filter_to_vector(instructionsIn(L), [&](Instruction *I) {
    return writesMemory(*I) && isOrdered(*I);
  });
  for (auto [I, Parameter] :
       zip(Passed, drop_begin(Remainder->args(), Inputs.size())))
    Operands.push_back(ParameterOr(Parameter, [&] {
      Builder.SetInsertPoint(L.getLoopPreheader()->getTerminator());
      Value *Buffer =
          createBuffer(Builder, Loops.Levels[0].Count,
                       I->getDataLayout().getTypeAllocSize(I->getType()),
                       valueName(displayName(*I)));
      Builder.SetInsertPoint(after(I));
      Builder.CreateStore(I, elementOf(Buffer, *I, Iteration));
      return Buffer;
    }));

  Builder.SetInsertPoint(L.getExitBlock()->getFirstInsertionPt());
  createMarker(Builder, Marker::Remainder, Builder.getVoidTy(), Operands);
  for (auto [Number, I] : enumerate(Results))
    I->replaceUsesWithIf(
        createMarker(Builder, Marker::Result, I->getType(),
                     Builder.getInt32(Number)),
        [&](Use &U) { return !L.contains(cast<Instruction>(U.getUser())); });
  for (Instruction *Store : Effects)
    Store->eraseFromParent();
  eraseDeadCode(*Copy.F, Copy.FAM);
}

bool Splitter::run(ArrayRef<Value *> Seeds, double Advantage) {
  if (Seeds.empty() || !L.getExitBlock() ||
      isa<PHINode>(L.getExitBlock()->front()) ||
      !findMarkers(*Copy.F, Marker::Size).empty())
    return false;
  // What an inner loop has computed can then be passed.
  for (Loop *Inner : L)
    formLCSSARecursively(*Inner, Copy.get<DominatorTreeAnalysis>(),
                         &Copy.get<LoopAnalysis>(),
                         &Copy.get<ScalarEvolutionAnalysis>());
  findOrderedPart(Seeds);
  const double Whole = workOf([](Instruction &) { return true; });
  auto Pays = [&](double OnHost) { return Whole >= OnHost * (1 + Advantage); };
  if (!Pays(workOf([&](Instruction &I) { return isOrdered(I); })))
    return false;
  findInterface();
  buildRemainder();
  if (!findHostAccesses() ||
      !Pays(workOf([&](Instruction &I) { return Map.lookup(&I) != nullptr; })))
    return false;
  reduceToKernel();
  return Copy.loop() != nullptr;
}

bool kfe::splitOffRemainder(ScratchLoop &Copy, const CountedNest &Loops,
                            ArrayRef<Value *> Ordered, double Advantage) {
  return Splitter(Copy, Loops).run(Ordered, Advantage);
}
