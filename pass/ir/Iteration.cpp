#include "pass/ir/Iteration.h"
#include "annotations/Format.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static constexpr StringLiteral NameKey = "kfe.iteration", FileKey = "kfe.file",
                               LineKey = "kfe.line", SourceKey = "kfe.source",
                               ArraysKey = "kfe.arrays", SlotsKey = "kfe.slots",
                               ProgramKey = "kfe.program",
                               CombineKey = "kfe.combine",
                               TransformedKey = "kfe.transformed";
static constexpr StringLiteral CountKey = "kfe.count", PooledKey = "kfe.pooled",
                               InPlaceKey = "kfe.in-place",
                               CoincideKey = "kfe.may-coincide",
                               PointwiseKey = "kfe.pointwise",
                               ReduceKey = "kfe.reduce",
                               ContentsKey = "kfe.contents",
                               CarriedLevelsKey = "kfe.carried-levels",
                               CarriedBytesKey = "kfe.carried-bytes",
                               CountOfKey = "kfe.count-of";
static constexpr StringLiteral AccessKey = "kfe.access",
                               UnpredictableKey = "kfe.unpredictable";

/// In the order of Role, and of SectionReduction::Kind.
static constexpr StringLiteral RoleKeys[] = {
    "kfe.index", "kfe.state", "kfe.array", "kfe.scalar", "kfe.extra"};
static constexpr StringLiteral OperatorNames[] = {
    "add",  "mul", "smin", "smax", "umin", "umax", "fmin",
    "fmax", "and", "or",   "xor",  "land", "lor"};

template <typename Number>
static std::optional<Number> parseNumber(Attribute Stated) {
  Number Parsed = 0;
  if (Stated.getValueAsString().getAsInteger(10, Parsed))
    return std::nullopt;
  return Parsed;
}

template <typename Global>
static Global *readLink(const Function &F, StringRef Key) {
  MDNode *Link = F.getMetadata(Key);
  return Link && Link->getNumOperands() == 1
             ? mdconst::dyn_extract_or_null<Global>(Link->getOperand(0))
             : nullptr;
}

static void writeLink(Function &F, StringRef Key, Constant *Target) {
  F.setMetadata(
      Key, Target ? MDNode::get(F.getContext(), ConstantAsMetadata::get(Target))
                  : nullptr);
}

bool kfe::isIteration(const Function &F) {
  return F.hasFnAttribute(NameKey) && !F.isDeclaration();
}

bool kfe::isTransformed(const Function &F) {
  return F.hasFnAttribute(TransformedKey);
}

void kfe::setTransformed(Function &F) { F.addFnAttr(TransformedKey); }

IterationInfo kfe::infoOf(const Function &F) {
  auto Text = [&](StringRef Key) {
    return F.getFnAttribute(Key).getValueAsString();
  };
  auto Number = [&](StringRef Key) {
    return parseNumber<unsigned>(F.getFnAttribute(Key)).value_or(0);
  };
  return {.Name = Text(NameKey),
          .File = Text(FileKey),
          .Line = Number(LineKey),
          .Source = Text(SourceKey),
          .ArrayCount = Number(ArraysKey),
          .SlotCount = Number(SlotsKey),
          .Program = readLink<GlobalVariable>(F, ProgramKey),
          .Combine = readLink<Function>(F, CombineKey)};
}

void kfe::writeInfo(Function &F, const IterationInfo &Info) {
  F.addFnAttr(NameKey, Info.Name);
  F.addFnAttr(FileKey, Info.File);
  F.addFnAttr(LineKey, utostr(Info.Line));
  F.addFnAttr(SourceKey, Info.Source);
  F.addFnAttr(ArraysKey, utostr(Info.ArrayCount));
  F.addFnAttr(SlotsKey, utostr(Info.SlotCount));
  writeLink(F, ProgramKey, Info.Program);
  writeLink(F, CombineKey, Info.Combine);
}

void kfe::inheritInfo(Function &Kernel, const Function &Iteration) {
  IterationInfo Info = infoOf(Iteration);
  Kernel.addFnAttr(FileKey, Info.File);
  Kernel.addFnAttr(LineKey, utostr(Info.Line));
  writeLink(Kernel, ProgramKey, Info.Program);
}

void kfe::eraseInfo(Function &F) {
  for (StringRef Key :
       {NameKey, FileKey, LineKey, SourceKey, ArraysKey, SlotsKey})
    F.removeFnAttr(Key);
  for (StringRef Key : {ProgramKey, CombineKey})
    F.setMetadata(Key, nullptr);
}

static Attribute attributeOf(const Value &V, StringRef Key) {
  const auto *Parameter = dyn_cast<Argument>(&V);
  return Parameter ? Parameter->getAttributes().getAttribute(Key) : Attribute();
}

static void setAttribute(Argument &A, StringRef Key, const Twine &Text = "") {
  A.addAttr(Attribute::get(A.getContext(), Key, Text.str()));
}

std::optional<unsigned> kfe::numberIn(Role Wanted, const Argument &A) {
  return parseNumber<unsigned>(attributeOf(A, RoleKeys[unsigned(Wanted)]));
}

void kfe::setRole(Argument &A, Role Kind, unsigned Number) {
  for (StringRef Key : RoleKeys)
    A.getParent()->removeParamAttr(A.getArgNo(), Key);
  setAttribute(A, RoleKeys[unsigned(Kind)], Twine(Number));
}

SmallVector<Argument *> kfe::parametersIn(Role Wanted, Function &F) {
  SmallVector<Argument *> Found;
  for (Argument &A : F.args())
    if (numberIn(Wanted, A))
      Found.push_back(&A);
  return Found;
}

Argument *kfe::indexOf(Function &F, unsigned Level) {
  for (Argument &A : F.args())
    if (numberIn(Role::Index, A) == Level)
      return &A;
  return nullptr;
}

unsigned kfe::levelCount(Function &F) {
  return parametersIn(Role::Index, F).size();
}

std::optional<uint64_t> kfe::constantCountOf(const Argument &Index) {
  return parseNumber<uint64_t>(attributeOf(Index, CountKey));
}

void kfe::setConstantCount(Argument &Index, uint64_t Count) {
  setAttribute(Index, CountKey, Twine(Count));
}

bool kfe::isPooled(const Value &Array) {
  return attributeOf(Array, PooledKey).isValid();
}

void kfe::setPooled(Argument &Array) { setAttribute(Array, PooledKey); }

bool kfe::mayBeInPlace(const Value &Array) {
  return attributeOf(Array, InPlaceKey).isValid();
}

void kfe::setMayBeInPlace(Argument &Array) { setAttribute(Array, InPlaceKey); }

bool kfe::mayCoincide(const Value &Array) {
  return attributeOf(Array, CoincideKey).isValid();
}

void kfe::setMayCoincide(Argument &Array) { setAttribute(Array, CoincideKey); }

bool kfe::isPointwise(const Value &Array) {
  return attributeOf(Array, PointwiseKey).isValid();
}

void kfe::setPointwise(Argument &Array) { setAttribute(Array, PointwiseKey); }

std::string kfe::contentsOf(const Value &Array) {
  std::string Bytes;
  return tryGetFromHex(attributeOf(Array, ContentsKey).getValueAsString(),
                       Bytes)
             ? Bytes
             : "";
}

void kfe::setContents(Argument &Array, ArrayRef<uint8_t> Bytes) {
  if (!Bytes.empty())
    setAttribute(Array, ContentsKey, toHex(Bytes));
}

std::optional<CarriedLayout> kfe::carriedLayoutOf(const Argument &Array) {
  auto Levels = parseNumber<unsigned>(attributeOf(Array, CarriedLevelsKey));
  auto Bytes = parseNumber<uint64_t>(attributeOf(Array, CarriedBytesKey));
  if (!Levels || !Bytes)
    return std::nullopt;
  return CarriedLayout{*Levels, *Bytes};
}

void kfe::setCarriedLayout(Argument &Array, CarriedLayout Layout) {
  setRole(Array, Role::Array,
          infoOf(*Array.getParent()).ArrayCount + Array.getArgNo());
  setAttribute(Array, CarriedLevelsKey, Twine(Layout.Levels));
  setAttribute(Array, CarriedBytesKey, Twine(Layout.Bytes));
}

std::optional<unsigned> kfe::levelCountedBy(const Argument &Scalar) {
  return parseNumber<unsigned>(attributeOf(Scalar, CountOfKey));
}

void kfe::setCountOfLevel(Argument &Scalar, unsigned Level) {
  setRole(Scalar, Role::Scalar, infoOf(*Scalar.getParent()).SlotCount + Level);
  setAttribute(Scalar, CountOfKey, Twine(Level));
}

bool kfe::isSectionReduction(const Value &Array) {
  return attributeOf(Array, ReduceKey).isValid();
}

bool kfe::hasSectionReduction(Function &F) {
  return any_of(F.args(), isSectionReduction);
}

std::optional<SectionReduction> kfe::sectionReductionOf(const Argument &Array) {
  auto [Operator, Element] =
      attributeOf(Array, ReduceKey).getValueAsString().split(':');
  LLVMContext &Context = Array.getContext();
  const auto *Name = find(OperatorNames, Operator);
  Type *Parsed = StringSwitch<Type *>(Element)
                     .Case("float", Type::getFloatTy(Context))
                     .Case("double", Type::getDoubleTy(Context))
                     .Case("i8", Type::getInt8Ty(Context))
                     .Case("i16", Type::getInt16Ty(Context))
                     .Case("i32", Type::getInt32Ty(Context))
                     .Case("i64", Type::getInt64Ty(Context))
                     .Default(nullptr);
  if (Name == std::end(OperatorNames) || !Parsed)
    return std::nullopt;
  return SectionReduction{SectionReduction::Kind(Name - OperatorNames), Parsed};
}

void kfe::setSectionReduction(Argument &Array, SectionReduction Reduction) {
  std::string Text;
  raw_string_ostream(Text) << OperatorNames[Reduction.Operator] << ':'
                           << *Reduction.Element;
  setAttribute(Array, ReduceKey, Text);
  assert(sectionReductionOf(Array) == Reduction && "no such element type");
}

void kfe::eraseSectionReduction(Argument &Array) {
  Array.getParent()->removeParamAttr(Array.getArgNo(), ReduceKey);
}

static void addProperty(BranchInst &Backedge, StringRef Name) {
  LLVMContext &Context = Backedge.getContext();
  MDNode *Property = MDNode::get(Context, MDString::get(Context, Name));
  Backedge.setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          Context, Backedge.getMetadata(LLVMContext::MD_loop), {}, Property));
}

void kfe::setIndependent(BranchInst &Backedge) {
  addProperty(Backedge, format::ParallelProperty);
}

bool kfe::isMarkedIndependent(const Loop &Inner) {
  return findOptionMDForLoop(&Inner, kfe::format::ParallelProperty);
}

static constexpr StringLiteral TeamKey = "kfe.team";

void kfe::setThreadLoop(BranchInst &Backedge) {
  addProperty(Backedge, TeamKey);
}

bool kfe::isThreadLoop(const Loop &Inner) {
  return findOptionMDForLoop(&Inner, TeamKey);
}

void kfe::setPrivateArray(AllocaInst &Array) {
  Array.setMetadata("kfe.private", MDNode::get(Array.getContext(), {}));
}

void kfe::setTeamVariable(AllocaInst &Private) {
  Private.setMetadata(TeamKey, MDNode::get(Private.getContext(), {}));
}

bool kfe::isTeamVariable(const AllocaInst &Private) {
  return Private.hasMetadata(TeamKey);
}

static constexpr StringLiteral SizeKey = "kfe.size";

std::optional<unsigned> kfe::sizeSlotOf(const AllocaInst &Private) {
  MDNode *Node = Private.getMetadata(SizeKey);
  auto *Slot =
      Node && Node->getNumOperands() == 1
          ? mdconst::dyn_extract_or_null<ConstantInt>(Node->getOperand(0))
          : nullptr;
  return Slot ? std::optional<unsigned>(Slot->getLimitedValue()) : std::nullopt;
}

void kfe::setSizeSlot(AllocaInst &Private, unsigned Slot) {
  IRBuilder<> B(&Private);
  Private.setMetadata(
      SizeKey,
      MDNode::get(B.getContext(), ConstantAsMetadata::get(B.getInt32(Slot))));
}

void kfe::allocateSizedArrays(
    Function &F, function_ref<Value *(IRBuilderBase &, unsigned)> ReadSlot) {
  for (Instruction &I : make_early_inc_range(F.getEntryBlock())) {
    auto *Private = dyn_cast<AllocaInst>(&I);
    if (!Private || !sizeSlotOf(*Private))
      continue;
    IRBuilder<> B(Private);
    Value *Block = callRuntime(B, "malloc", B.getPtrTy(),
                               ReadSlot(B, *sizeSlotOf(*Private)));
    Private->replaceAllUsesWith(Block);
    Private->eraseFromParent();
    for (BasicBlock &Last : F)
      if (isa<ReturnInst>(Last.getTerminator())) {
        B.SetInsertPoint(Last.getTerminator());
        callRuntime(B, "free", B.getVoidTy(), Block);
      }
  }
}

std::optional<unsigned> kfe::accessIndexOf(const Instruction &I) {
  MDNode *Node = I.getMetadata(AccessKey);
  if (!Node)
    return std::nullopt;
  return mdconst::extract<ConstantInt>(Node->getOperand(0))->getZExtValue();
}

void kfe::setAccessIndex(Instruction &I, unsigned Index) {
  Constant *Number = ConstantInt::get(Type::getInt32Ty(I.getContext()), Index);
  I.setMetadata(AccessKey,
                MDNode::get(I.getContext(), ConstantAsMetadata::get(Number)));
}

bool kfe::isUnpredictable(const Instruction &Branch) {
  return Branch.hasMetadata(UnpredictableKey);
}

void kfe::setUnpredictable(Instruction &Branch) {
  Branch.setMetadata(UnpredictableKey, MDNode::get(Branch.getContext(), {}));
}

SmallVector<Value *> kfe::returnedState(Function &F) {
  SmallVector<Value *> State;
  for (BasicBlock &Block : F) {
    auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
    if (!Return || !Return->getReturnValue())
      continue;
    for (unsigned Field : seq(F.getReturnType()->getStructNumElements()))
      State.push_back(FindInsertedValue(Return->getReturnValue(), Field));
  }
  return State;
}

Type *kfe::stateType(LLVMContext &Context, ArrayRef<Type *> Fields) {
  return Fields.empty() ? Type::getVoidTy(Context)
                        : StructType::get(Context, Fields);
}

void kfe::returnState(IRBuilderBase &B, ArrayRef<Value *> State) {
  if (State.empty())
    B.CreateRetVoid();
  else
    B.CreateAggregateRet(State.data(), State.size());
}
