// AnnotatePass: from the markers of Markers.h to annotated IR. It runs on
// Clang's output, before anything has been moved or inlined.

#include "annotations/Annotations.h"
#include "annotations/Format.h"
#include "annotations/Lowering.h"
#include "annotations/Markers.h"
#include "annotations/ValueNames.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kfe;

namespace {

/// Reads a marker's arguments in order.
class MarkerReader {
public:
  explicit MarkerReader(CallInst &Call) : Call(Call) {}

  Value *value() { return Call.getArgOperand(Next++); }
  uint64_t number() { return cast<ConstantInt>(value())->getZExtValue(); }
  std::string text() {
    StringRef Text;
    getConstantStringInfo(value(), Text);
    return Text.str();
  }
  SourcePlace place() {
    return {text(), unsigned(number()), unsigned(number())};
  }

  Section section() {
    std::string Name = text();
    Value *Base = value(), *Start = value(), *Count = value(), *Size = value();
    IRBuilder<> Builder(&Call);
    Value *Begin = Base;
    if (auto *Known = dyn_cast<Constant>(Start);
        !Known || !Known->isNullValue())
      Begin = Builder.CreatePtrAdd(Base, Builder.CreateMul(Start, Size));
    // A negative count, like the loop that goes with it, covers nothing.
    Value *Zero = Builder.getInt64(0);
    Count =
        Builder.CreateSelect(Builder.CreateICmpSGT(Count, Zero), Count, Zero);
    return {Name, Base, Begin, Builder.CreateMul(Count, Size)};
  }

private:
  CallInst &Call;
  unsigned Next = 0;
};

struct MarkedLoop {
  CallInst *Before = nullptr, *Body = nullptr;
  LoopAnnotation Annotation;
};

/// What the markers of one function have said so far.
class FunctionMarkers {
public:
  void read(CallInst &Call, StringRef Marker);
  void lower(Function &F);

private:
  void readLoopMarker(CallInst &Call, StringRef Marker);

  MapVector<uint64_t, MarkedLoop> Loops;
  DenseMap<uint64_t, SmallVector<DataDirective, 0>> Regions;
  DenseMap<Value *, uint64_t> RegionOfGuard;
  SmallVector<CallInst *> RegionExits, SerialBodies;
  MapVector<Value *, std::pair<CallInst *, CallInst *>> Atomics;
};

} // namespace

static ReductionClause readReduction(MarkerReader &Arguments,
                                     LLVMContext &Context) {
  ReductionClause Clause;
  Clause.Memory = Arguments.section();
  Clause.Operator = ReductionOperator(Arguments.number());
  bool IsFloat = Arguments.number();
  unsigned Bits = Arguments.number();
  Clause.Element =
      IsFloat ? Type::getFloatingPointTy(
                    Context, APFloat::EnumToSemantics(APFloat::Semantics(Bits)))
              : Type::getIntNTy(Context, Bits);
  Clause.IsSigned = Arguments.number();
  Clause.IsScalar = Arguments.number();
  return Clause;
}

void FunctionMarkers::readLoopMarker(CallInst &Call, StringRef Marker) {
  MarkerReader Arguments(Call);
  MarkedLoop &Marked = Loops[Arguments.number()];
  LoopAnnotation &Annotation = Marked.Annotation;
  if (Marker == marker::Loop) {
    Marked.Before = &Call;
    Annotation.Place = Arguments.place();
    Annotation.SourceText = Arguments.text();
    Annotation.KernelName = Arguments.text();
    for (unsigned Dimension = 0; Dimension < 3; ++Dimension)
      if (uint64_t Size = Arguments.number())
        Annotation.Group.push_back(Size);
    Annotation.IsTentative = Arguments.number();
    Annotation.UsesMaps = Arguments.number();
  } else if (Marker == marker::Body) {
    Marked.Body = &Call;
  } else if (Marker == marker::If) {
    Annotation.Condition =
        IRBuilder<>(&Call).CreateIsNotNull(Arguments.value());
  } else if (Marker == marker::Data) {
    Section Memory = Arguments.section();
    Annotation.Data.push_back({Direction(Arguments.number()), Memory});
  } else if (Marker == marker::Private) {
    Annotation.Privates.push_back(Arguments.section());
  } else if (Marker == marker::Reduction) {
    Annotation.Reductions.push_back(
        readReduction(Arguments, Call.getContext()));
  }
}

void FunctionMarkers::read(CallInst &Call, StringRef Marker) {
  MarkerReader Arguments(Call);
  IRBuilder<> Builder(&Call);
  if (Marker == marker::AtomicBegin) {
    Atomics[Call.getArgOperand(0)].first = &Call;
  } else if (Marker == marker::AtomicEnd) {
    Atomics[Call.getArgOperand(0)].second = &Call;
  } else if (Marker == marker::Leave) {
    RegionExits.push_back(&Call);
  } else if (Marker == marker::Serial) {
    SerialBodies.push_back(&Call);
  } else if (Marker == marker::Open) {
    uint64_t &Region = RegionOfGuard[Arguments.value()];
    Region = Arguments.number();
    for (const DataDirective &Directive : Regions[Region])
      format::encodeDirective(Builder, Directive);
  } else if (Marker == marker::Directive) {
    uint64_t Region = Arguments.number();
    DataDirective Directive;
    Directive.Clause.Memory = Arguments.section();
    Directive.Clause.Way = Direction(Arguments.number());
    Directive.Action = DataDirective::Kind(Arguments.number());
    Directive.Place = Arguments.place();
    if (Region)
      Regions[Region].push_back(Directive);
    else
      format::encodeDirective(Builder, Directive);
  } else if (Marker == marker::Map) {
    DataDirective Directive;
    Directive.Clause.Memory = Arguments.section();
    if (Arguments.number())
      Directive.Clause.Memory.Base = Constant::getNullValue(Builder.getPtrTy());
    Directive.Clause.Way = Direction(Arguments.number());
    Directive.Action = DataDirective::Kind(Arguments.number());
    Directive.Place = Arguments.place();
    format::encodeDirective(Builder, Directive);
  } else if (Marker == marker::Allocate) {
    Builder.CreateStore(Builder.CreateMalloc(Builder.getInt64Ty(), nullptr,
                                             Call.getArgOperand(1), nullptr),
                        Call.getArgOperand(0));
  } else if (Marker == marker::Free) {
    Builder.CreateFree(
        Builder.CreateLoad(Builder.getPtrTy(), Call.getArgOperand(0)));
  } else if (Marker == marker::Copy) {
    Builder.CreateMemCpy(Call.getArgOperand(0), {}, Call.getArgOperand(1), {},
                         Call.getArgOperand(2));
  } else if (Marker != marker::Target) {
    readLoopMarker(Call, Marker);
  }
}

/// Adds the body's variables and temporaries to the loop's privates. They are
/// the allocas that nothing else uses: a variable from outside has at least the
/// call that names it, where it is declared.
static void addBodyLocals(MarkedLoop &Marked, const Loop &L,
                          const DominatorTree &Dominators) {
  auto BelongsToBody = [&](const User *U) {
    const auto *I = cast<Instruction>(U);
    return L.contains(I) || I->isLifetimeStartOrEnd() ||
           Dominators.dominates(Marked.Body->getParent(), I->getParent());
  };
  SmallSetVector<AllocaInst *, 16> Slots;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        if (auto *Slot = dyn_cast<AllocaInst>(Operand))
          Slots.insert(Slot);
  for (AllocaInst *Slot : Slots)
    if (Slot->isStaticAlloca() && all_of(Slot->users(), BelongsToBody))
      Marked.Annotation.Privates.push_back(
          {sourceName(*Slot), Slot, Slot,
           ConstantInt::get(Type::getInt64Ty(Slot->getContext()),
                            *Slot->getAllocationSize(Slot->getDataLayout()))});
}

/// A `for` whose body always leaves it has no latch to annotate, but it must be
/// refused like any other. So an empty loop in front of it takes its place.
static void annotateStandIn(MarkedLoop &Marked, DominatorTree &Dominators,
                            LoopInfo &Loops) {
  BasicBlock *Header = SplitBlock(Marked.Before->getParent(), Marked.Before);
  BasicBlock *Exit = SplitBlock(Header, Marked.Before);
  Header->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(Header);
  const SourcePlace &Place = Marked.Annotation.Place;
  if (const DebugLoc &Pragma = Marked.Before->getDebugLoc())
    Header->getSinglePredecessor()->getTerminator()->setDebugLoc(
        DILocation::get(Header->getContext(), Place.Line, Place.Column,
                        Pragma.getScope()));
  Builder.CreateCondBr(Builder.CreateFreeze(Builder.getFalse()), Header, Exit);
  Dominators.recalculate(*Header->getParent());
  Loops = LoopInfo(Dominators);

  LoopAnnotation StandIn;
  StandIn.Place = Place;
  StandIn.Condition = Marked.Annotation.Condition;
  StandIn.AlwaysLeaves = true;
  StandIn.IsTentative = Marked.Annotation.IsTentative;
  writeAnnotation(*Loops.getLoopFor(Header), StandIn);
}

static void annotateLoop(MarkedLoop &Marked, DominatorTree &Dominators,
                         LoopInfo &Loops) {
  if (!Marked.Before ||
      !Dominators.isReachableFromEntry(Marked.Before->getParent()))
    return;
  Loop *L = Marked.Body ? Loops.getLoopFor(Marked.Body->getParent()) : nullptr;
  if (!L || L->contains(Marked.Before) ||
      (!L->getLoopPreheader() &&
       !InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, false)))
    return annotateStandIn(Marked, Dominators, Loops);
  addBodyLocals(Marked, *L, Dominators);
  writeAnnotation(*L, Marked.Annotation);
}

void FunctionMarkers::lower(Function &F) {
  for (CallInst *Exit : RegionExits) {
    IRBuilder<> Builder(Exit);
    uint64_t Region = RegionOfGuard.lookup(Exit->getArgOperand(0));
    for (DataDirective Directive : reverse(Regions[Region])) {
      Directive.Action = DataDirective::Exit;
      format::encodeDirective(Builder, Directive);
    }
  }
  for (auto [Begin, End] : make_second_range(Atomics))
    if (Begin && End)
      lowerAtomic(*Begin, *End);
  if (Loops.empty() && SerialBodies.empty())
    return;
  DominatorTree Dominators(F);
  LoopInfo Info(Dominators);
  for (CallInst *Body : SerialBodies)
    if (Loop *L = Info.getLoopFor(Body->getParent()))
      addStringMetadataToLoop(L, SerialProperty, 1);
  for (MarkedLoop &Marked : make_second_range(Loops))
    annotateLoop(Marked, Dominators, Info);
}

void kfe::eraseMarker(CallInst &Call) {
  SmallSetVector<GlobalVariable *, 4> Strings;
  for (Value *Argument : Call.args())
    if (auto *Global = dyn_cast<GlobalVariable>(Argument))
      Strings.insert(Global);
  Function *Callee = Call.getCalledFunction();
  Call.eraseFromParent();
  for (GlobalVariable *Global : Strings)
    if (Global->hasPrivateLinkage() && Global->use_empty())
      Global->eraseFromParent();
  if (Callee->use_empty())
    Callee->eraseFromParent();
}

static bool isMarker(const Function *F) {
  return F && F->getName().starts_with(marker::Prefix);
}

static void lowerMarkers(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && isMarker(Call->getCalledFunction()))
      Calls.push_back(Call);
  FunctionMarkers Markers;
  for (CallInst *Call : Calls)
    Markers.read(*Call, Call->getCalledFunction()->getName());
  Markers.lower(F);
  for (CallInst *Call : Calls)
    eraseMarker(*Call);
}

/// The plugin must ask for locations before it has seen the file. Dropping
/// them here spares a file with no annotations their cost in every later pass.
static bool dropUnneededLocations(Module &M) {
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  return Units &&
         all_of(Units->operands(),
                [](const MDNode *Unit) {
                  return cast<DICompileUnit>(Unit)->getFlags() ==
                         marker::LocationsOnly;
                }) &&
         StripDebugInfo(M);
}

bool kfe::mayHandleSignals(const Function &F) {
  return F.hasAddressTaken() && F.getReturnType()->isVoidTy() &&
         (F.arg_size() == 1 || F.arg_size() == 3) &&
         F.getArg(0)->getType()->isIntegerTy(32);
}

/// libomp runs its callbacks only once everything is on the host, and a signal
/// handler must not enter libkfe.
static bool isEntry(const Function &F) {
  const User *Taker = nullptr;
  if (!F.hasAddressTaken(&Taker))
    return !F.isDiscardableIfUnused();
  const auto *Call = dyn_cast<CallBase>(Taker);
  return !mayHandleSignals(F) &&
         !(Call && Call->getCalledOperand()->getName().starts_with("__kmpc_"));
}

static void listEntries(Module &M) {
  NamedMDNode *Entries = M.getOrInsertNamedMetadata(EntriesMetadata);
  SmallVector<Metadata *> Functions;
  for (Function &F : M)
    if (!F.isDeclaration() && isEntry(F))
      Functions.push_back(ValueAsMetadata::get(&F));
  Entries->addOperand(MDNode::get(M.getContext(), Functions));
}

PreservedAnalyses AnnotatePass::run(Module &M, ModuleAnalysisManager &) {
  if (!applySourceNames(M) && none_of(make_pointer_range(M), isMarker) &&
      !hasAnnotations(M))
    return dropUnneededLocations(M) ? PreservedAnalyses::none()
                                    : PreservedAnalyses::all();
  keepValueNames(M);
  if (M.getFunction(marker::Target))
    listEntries(M);

  SmallSetVector<Function *, 8> Marked;
  for (Function &F : M)
    if (isMarker(&F))
      for (User *U : F.users())
        if (auto *Call = dyn_cast<CallInst>(U))
          Marked.insert(Call->getFunction());
  for (Function *F : Marked)
    lowerMarkers(*F);
  eraseSourceNameCalls(M);
  return PreservedAnalyses::none();
}
