#include "annotations/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

// These lists are in the order of the enumerations in Annotations.h.
static constexpr StringRef Directions[] = {"in", "out", "inout", "scratch"};
static constexpr StringRef Operators[] = {"add", "mul", "min",  "max", "and",
                                          "or",  "xor", "land", "lor"};
static constexpr StringRef DirectiveFunctions[] = {
    "kfe.enter",         "kfe.exit",     "kfe.update.host",
    "kfe.update.device", "kfe.map",      "kfe.unmap",
    "kfe.delete",        "kfe.map.from", "kfe.map.to"};
static constexpr StringRef ClauseFunctions[] = {
    "kfe.in",        "kfe.out", "kfe.inout",   "kfe.private",
    "kfe.reduction", "kfe.if",  "kfe.ordered", "kfe.combiner"};
static constexpr std::pair<StringRef, bool LoopAnnotation::*> Flags[] = {
    {"kfe.leaves", &LoopAnnotation::AlwaysLeaves},
    {"kfe.tentative", &LoopAnnotation::IsTentative},
    {"kfe.automatic", &LoopAnnotation::IsAutomatic},
    {"kfe.mapped", &LoopAnnotation::UsesMaps}};

namespace {

/// Reads a node's operands in order, and remembers whether any did not fit.
class OperandReader {
public:
  explicit OperandReader(const MDNode *Node) {
    if (Node)
      Rest = Node->operands();
  }

  bool atEnd() const { return Rest.empty(); }
  bool readAll() const { return Fits && atEnd(); }

  std::string text() {
    auto *Text = dyn_cast_or_null<MDString>(next());
    Fits &= Text != nullptr;
    return Text ? Text->getString().str() : "";
  }

  uint64_t number() {
    auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(next());
    Fits &= Number != nullptr;
    return Number ? Number->getLimitedValue() : 0;
  }

  Type *typeOfConstant() {
    auto *Sample = mdconst::dyn_extract_or_null<Constant>(next());
    Fits &= Sample != nullptr;
    return Sample ? Sample->getType() : nullptr;
  }

  template <typename Enum> Enum oneOf(ArrayRef<StringRef> Words) {
    const StringRef *Found = find(Words, text());
    Fits &= Found != Words.end();
    return Enum(Fits ? Found - Words.begin() : 0);
  }

  SourcePlace place() {
    return {text(), unsigned(number()), unsigned(number())};
  }

private:
  Metadata *next() { return atEnd() ? nullptr : Rest.consume_front().get(); }

  ArrayRef<MDOperand> Rest;
  bool Fits = true;
};

/// Builds a node from strings, numbers and constants.
class OperandWriter {
public:
  explicit OperandWriter(LLVMContext &Context) : Context(Context) {}

  OperandWriter &text(StringRef Text) {
    Operands.push_back(MDString::get(Context, Text));
    return *this;
  }
  OperandWriter &constant(Constant *Value) {
    Operands.push_back(ConstantAsMetadata::get(Value));
    return *this;
  }
  OperandWriter &number(unsigned Bits, uint64_t Value) {
    return constant(ConstantInt::get(Context, APInt(Bits, Value)));
  }
  OperandWriter &place(const SourcePlace &Place) {
    return text(Place.File).number(32, Place.Line).number(32, Place.Column);
  }
  MDNode *node() const { return MDNode::get(Context, Operands); }

private:
  LLVMContext &Context;
  SmallVector<Metadata *> Operands;
};

} // namespace

StringRef format::propertyName(const Metadata *Node) {
  const auto *Tuple = dyn_cast_or_null<MDTuple>(Node);
  if (!Tuple || Tuple->getNumOperands() == 0)
    return "";
  const auto *Name = dyn_cast_or_null<MDString>(Tuple->getOperand(0));
  return Name && Name->getString().starts_with("kfe.") ? Name->getString() : "";
}

bool format::isParallelID(const MDNode *ID) {
  return ID && any_of(ID->operands(), [](const MDOperand &Property) {
           return propertyName(Property) == ParallelProperty;
         });
}

SmallVector<Instruction *, 2> format::latchBranches(const Loop &L) {
  SmallVector<BasicBlock *, 2> Latches;
  L.getLoopLatches(Latches);
  SmallVector<Instruction *, 2> Branches;
  for (BasicBlock *Latch : Latches)
    if (none_of(L.getLoopsInPreorder(), [&](const Loop *Inner) {
          return Inner != &L && Inner->contains(Latch) &&
                 Inner->isLoopLatch(Latch);
        }))
      Branches.push_back(Latch->getTerminator());
  return Branches;
}

SmallVector<CallInst *> format::clauseCalls(const Loop &L) {
  SmallVector<CallInst *> Calls;
  for (BasicBlock *Block = L.getLoopPreheader();
       Block && Block->getSingleSuccessor();
       Block = Block->getSinglePredecessor())
    for (Instruction &I : reverse(*Block))
      if (isClauseCall(I))
        Calls.push_back(cast<CallInst>(&I));
  std::reverse(Calls.begin(), Calls.end());
  return Calls;
}

bool format::isClauseFunction(const Function &F) {
  return is_contained(ClauseFunctions, F.getName());
}

bool format::isDirectiveFunction(const Function &F) {
  return is_contained(DirectiveFunctions, F.getName());
}

static bool takesCondition(StringRef Name) {
  return Name == "kfe.if" || Name == "kfe.ordered";
}

static FunctionType *signatureOf(LLVMContext &Context, StringRef Name) {
  Type *Void = Type::getVoidTy(Context), *Ptr = PointerType::get(Context, 0);
  if (takesCondition(Name))
    return FunctionType::get(Void, Type::getInt1Ty(Context), false);
  return FunctionType::get(Void, {Ptr, Ptr, Type::getInt64Ty(Context)}, false);
}

static Error expectedForm(StringRef Name, const Twine &Form) {
  return createStringError("'" + Name + "' needs " + Form);
}

static Error checkSignature(const CallInst &Call, StringRef Name) {
  if (Call.getFunctionType() == signatureOf(Call.getContext(), Name))
    return Error::success();
  return expectedForm(Name, takesCondition(Name)
                                ? "the type void (i1)"
                                : "the type void (ptr, ptr, i64)");
}

static Section sectionOf(const CallInst &Call, std::string Name) {
  return {std::move(Name), Call.getArgOperand(0), Call.getArgOperand(1),
          Call.getArgOperand(2)};
}

Error format::decodeProperty(const MDNode &Property, LoopAnnotation &Into) {
  OperandReader Operands(&Property);
  std::string Name = Operands.text();
  StringRef Form = "one string";
  bool InRange = true;
  const auto *Flag =
      find_if(Flags, [&](const auto &Each) { return Each.first == Name; });
  if (Name == ParallelProperty) {
    Form = "no operands";
  } else if (Flag != std::end(Flags)) {
    Form = "no operands";
    Into.*Flag->second = true;
  } else if (Name == "kfe.place") {
    Form = "a file name, a line and a column";
    Into.Place = Operands.place();
  } else if (Name == "kfe.source") {
    Into.SourceText = Operands.text();
  } else if (Name == "kfe.name") {
    Into.KernelName = Operands.text();
  } else if (Name == "kfe.group") {
    Form = "one to three positive integers";
    Into.Group.clear();
    do
      Into.Group.push_back(Operands.number());
    while (!Operands.atEnd() && Into.Group.size() < 3);
    InRange = !is_contained(Into.Group, 0);
  } else {
    return createStringError("unknown loop property '" + Name +
                             "'; KFE has kfe.parallel, kfe.place, kfe.source, "
                             "kfe.name, kfe.group, kfe.leaves, kfe.tentative, "
                             "kfe.automatic and kfe.mapped");
  }
  return InRange && Operands.readAll() ? Error::success()
                                       : expectedForm(Name, Form);
}

static Error decodeReduction(const CallInst &Call, LoopAnnotation &Into) {
  OperandReader Operands(Call.getMetadata(format::ClauseKind));
  ReductionClause Clause;
  Clause.Memory = sectionOf(Call, Operands.text());
  Clause.Operator = Operands.oneOf<ReductionOperator>(Operators);
  Clause.Element = Operands.typeOfConstant();
  Clause.IsSigned = Operands.number();
  Clause.IsScalar = Operands.number();
  if (!Operands.readAll())
    return expectedForm("kfe.reduction",
                        "!kfe.clause with a name, an operator (" +
                            join(ArrayRef(Operators), ", ") +
                            "), a constant of the element type, and the flags "
                            "'signed' and 'scalar'");
  bool IsBitwise = Clause.Operator >= ReductionOperator::And &&
                   Clause.Operator <= ReductionOperator::Xor;
  if (!Clause.Element->isIntegerTy() &&
      (IsBitwise || !Clause.Element->isFloatingPointTy()))
    return expectedForm("kfe.reduction",
                        IsBitwise ? "integer elements for a bitwise operator"
                                  : "integer or floating-point elements");
  Into.Reductions.push_back(std::move(Clause));
  return Error::success();
}

static Error decodeCombiner(Section Memory, LoopAnnotation &Into) {
  auto *Combine = dyn_cast<Function>(std::exchange(Memory.Base, Memory.Begin));
  auto *Variable = dyn_cast<AllocaInst>(Memory.Begin);
  auto *Bytes = dyn_cast<ConstantInt>(Memory.Bytes);
  Type *Pointer = Memory.Begin->getType();
  if (!Combine || !Variable || !Bytes || Variable->isArrayAllocation() ||
      Combine->getFunctionType() !=
          FunctionType::get(Type::getVoidTy(Pointer->getContext()),
                            {Pointer, Pointer}, false) ||
      Variable->getAllocationSize(Variable->getDataLayout()) !=
          TypeSize::getFixed(Bytes->getZExtValue()))
    return expectedForm("kfe.combiner",
                        "a function of the type void (ptr, ptr), "
                        "an alloca, and its size");
  Into.Combiners.push_back({std::move(Memory), Combine});
  return Error::success();
}

Error format::decodeClause(const CallInst &Call, LoopAnnotation &Into) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Error Failure = checkSignature(Call, Name))
    return Failure;
  if (Name == "kfe.reduction")
    return decodeReduction(Call, Into);
  if (takesCondition(Name)) {
    Value *&Condition = Name == "kfe.if" ? Into.Condition : Into.InOrder;
    if (Condition)
      return createStringError("a loop can have only one '" + Name + "'");
    Condition = Call.getArgOperand(0);
    return Error::success();
  }

  OperandReader Operands(Call.getMetadata(ClauseKind));
  Section Memory = sectionOf(Call, Operands.atEnd() ? "" : Operands.text());
  if (!Operands.readAll())
    return expectedForm(Name, "a !kfe.clause that holds just a name, or none");
  if (Name == "kfe.combiner")
    return decodeCombiner(std::move(Memory), Into);
  if (Name == "kfe.private")
    Into.Privates.push_back(std::move(Memory));
  else
    Into.Data.push_back(
        {Direction(find(ClauseFunctions, Name) - ClauseFunctions), Memory});
  return Error::success();
}

Expected<DataDirective> format::decodeDirective(const CallInst &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Error Failure = checkSignature(Call, Name))
    return Failure;
  OperandReader Operands(Call.getMetadata(ClauseKind));
  DataDirective Directive;
  Directive.Action =
      DataDirective::Kind(find(DirectiveFunctions, Name) - DirectiveFunctions);
  Directive.Clause.Memory = sectionOf(Call, Operands.text());
  Directive.Clause.Way = Operands.oneOf<Direction>(Directions);
  if (!Operands.atEnd())
    Directive.Place = Operands.place();
  if (!Operands.readAll())
    return expectedForm(Name, "!kfe.clause with a name, a direction (" +
                                  join(ArrayRef(Directions), ", ") +
                                  ") and optionally a file, line and column");
  return Directive;
}

SmallVector<MDNode *>
format::encodeProperties(LLVMContext &Context,
                         const LoopAnnotation &Annotation) {
  auto Property = [&](StringRef Name) {
    return OperandWriter(Context).text(Name);
  };
  SmallVector<MDNode *> Nodes{Property(ParallelProperty).node()};
  if (!Annotation.Place.File.empty())
    Nodes.push_back(Property("kfe.place").place(Annotation.Place).node());
  if (!Annotation.SourceText.empty())
    Nodes.push_back(Property("kfe.source").text(Annotation.SourceText).node());
  if (!Annotation.KernelName.empty())
    Nodes.push_back(Property("kfe.name").text(Annotation.KernelName).node());
  for (auto [Name, Flag] : Flags)
    if (Annotation.*Flag)
      Nodes.push_back(Property(Name).node());
  if (!Annotation.Group.empty()) {
    OperandWriter Group = Property("kfe.group");
    for (uint64_t Size : Annotation.Group)
      Group.number(64, Size);
    Nodes.push_back(Group.node());
  }
  return Nodes;
}

static CallInst *call(IRBuilderBase &Builder, StringRef Name,
                      ArrayRef<Value *> Arguments) {
  LLVMContext &Context = Builder.getContext();
  AttrBuilder Attributes(Context);
  Attributes.addAttribute(Attribute::NoUnwind);
  Attributes.addAttribute(Attribute::WillReturn);
  // Merging two calls would drop their metadata.
  Attributes.addAttribute(Attribute::NoMerge);
  if (is_contained(ClauseFunctions, Name))
    Attributes.addMemoryAttr(MemoryEffects::inaccessibleMemOnly());
  FunctionCallee Callee =
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          Name, signatureOf(Context, Name),
          AttributeList::get(Context, AttributeList::FunctionIndex,
                             Attributes));
  return Builder.CreateCall(Callee, Arguments);
}

static void call(IRBuilderBase &Builder, StringRef Name, const Section &Memory,
                 const OperandWriter &Operands) {
  call(Builder, Name, {Memory.Base, Memory.Begin, Memory.Bytes})
      ->setMetadata(format::ClauseKind, Operands.node());
}

void format::encodeClauses(IRBuilderBase &Builder,
                           const LoopAnnotation &Annotation) {
  auto Named = [&](const Section &Memory) {
    return OperandWriter(Builder.getContext()).text(Memory.Name);
  };
  if (Annotation.Condition)
    call(Builder, "kfe.if", Annotation.Condition);
  if (Annotation.InOrder)
    call(Builder, "kfe.ordered", Annotation.InOrder);
  for (const auto &[Way, Memory] : Annotation.Data)
    call(Builder, ClauseFunctions[unsigned(Way)], Memory, Named(Memory));
  for (const ReductionClause &Clause : Annotation.Reductions)
    call(Builder, "kfe.reduction", Clause.Memory,
         Named(Clause.Memory)
             .text(Operators[unsigned(Clause.Operator)])
             .constant(Constant::getNullValue(Clause.Element))
             .number(1, Clause.IsSigned)
             .number(1, Clause.IsScalar));
  for (const auto &[Memory, Combine] : Annotation.Combiners)
    call(Builder, "kfe.combiner", {"", Combine, Memory.Begin, Memory.Bytes},
         Named(Memory));
  for (const Section &Memory : Annotation.Privates)
    call(Builder, "kfe.private", Memory, Named(Memory));
}

void format::encodeDirective(IRBuilderBase &Builder,
                             const DataDirective &Directive) {
  const auto &[Way, Memory] = Directive.Clause;
  call(Builder, DirectiveFunctions[Directive.Action], Memory,
       OperandWriter(Builder.getContext())
           .text(Memory.Name)
           .text(Directions[unsigned(Way)])
           .place(Directive.Place));
}
