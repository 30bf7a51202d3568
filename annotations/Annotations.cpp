#include "annotations/Annotations.h"
#include "annotations/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static MDNode *loopID(const Instruction *Branch) {
  return Branch->getMetadata(LLVMContext::MD_loop);
}

static const Function *calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
}

static SourcePlace placeOf(const DebugLoc &Location, const Module &M) {
  if (!Location)
    return {M.getSourceFileName(), 0, 0};
  return {Location->getFilename().str(), Location.getLine(), Location.getCol()};
}

bool kfe::hasParallelLoop(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) {
    return format::isParallelID(loopID(Block.getTerminator()));
  });
}

bool kfe::hasAnnotations(const Module &M) {
  return M.getNamedMetadata(EntriesMetadata) ||
         any_of(M, [](const Function &F) {
           return hasParallelLoop(F) ||
                  (!F.use_empty() && (format::isClauseFunction(F) ||
                                      format::isDirectiveFunction(F)));
         });
}

bool kfe::isParallel(const Loop &L) {
  return any_of(format::latchBranches(L), [](const Instruction *Branch) {
    return format::isParallelID(loopID(Branch));
  });
}

LoopAnnotation kfe::readAnnotation(const Loop &L) {
  LoopAnnotation Annotation;
  Annotation.Place = placeOf(L.getStartLoc(), *L.getHeader()->getModule());
  for (const Instruction *Branch : format::latchBranches(L))
    if (const MDNode *ID = loopID(Branch))
      for (const Metadata *Property : ID->operands())
        if (!format::propertyName(Property).empty())
          cantFail(format::decodeProperty(*cast<MDNode>(Property), Annotation));
  for (const CallInst *Call : format::clauseCalls(L))
    cantFail(format::decodeClause(*Call, Annotation));
  Annotation.IsTentative |= Annotation.IsAutomatic;
  return Annotation;
}

/// Gives all of \p L's latches one ID, with \p Properties in place of KFE's.
static void replaceProperties(Loop &L, ArrayRef<MDNode *> Properties) {
  SmallVector<Instruction *, 2> Branches = format::latchBranches(L);
  MDNode *Old = nullptr;
  for (const Instruction *Branch : Branches)
    Old = Old ? Old : loopID(Branch);
  if (!Old && Properties.empty())
    return;
  MDNode *New = makePostTransformationMetadata(L.getHeader()->getContext(), Old,
                                               {"kfe."}, Properties);
  for (Instruction *Branch : Branches)
    Branch->setMetadata(LLVMContext::MD_loop, New);
}

void kfe::writeAnnotation(Loop &L, const LoopAnnotation &Annotation) {
  replaceProperties(
      L, format::encodeProperties(L.getHeader()->getContext(), Annotation));
  if (BasicBlock *Preheader = L.getLoopPreheader()) {
    IRBuilder<> Builder(Preheader->getTerminator());
    format::encodeClauses(Builder, Annotation);
  }
}

bool kfe::isClauseCall(const Instruction &I) {
  const Function *Callee = calleeOf(I);
  return Callee && format::isClauseFunction(*Callee);
}

void kfe::eraseAnnotation(Loop &L) {
  replaceProperties(L, {});
  for (CallInst *Call : format::clauseCalls(L))
    Call->eraseFromParent();
}

bool kfe::isAtomicForKFEOnly(const Instruction &I) {
  return I.isAtomic() && I.hasMetadata(format::AtomicKind);
}

static std::string nameOfGlobal(const GlobalValue &Global) {
  if (Global.hasPrivateLinkage() && !Global.getName().starts_with("__const."))
    return "";
  // C's static locals are "function.name" or "function.name.2", and C++'s
  // demangle to "function()::name".
  StringRef Symbol = Global.getName();
  // flang's end in "Ename".
  if (Symbol.starts_with("_Q") && Symbol.contains('E'))
    return Symbol.rsplit('E').second.str();
  if (auto [Stem, Suffix] = Symbol.rsplit('.'); all_of(Suffix, isDigit))
    Symbol = Stem;
  std::string Name = demangle(Symbol);
  size_t Separator = Name.find_last_of(".:");
  return Separator == std::string::npos ? Name : Name.substr(Separator + 1);
}

std::string kfe::sourceName(const Value &Variable) {
  if (const auto *Global = dyn_cast<GlobalValue>(&Variable))
    return nameOfGlobal(*Global);
  if (const auto *Parameter = dyn_cast<Argument>(&Variable)) {
    Attribute Name = Parameter->getParent()->getAttributes().getParamAttr(
        Parameter->getArgNo(), format::NameKind);
    if (Name.isValid())
      return Name.getValueAsString().str();
  } else if (const auto *I = dyn_cast<Instruction>(&Variable)) {
    const MDNode *Node = I->getMetadata(format::NameKind);
    if (Node && Node->getNumOperands() == 1)
      if (const auto *Name = dyn_cast_or_null<MDString>(Node->getOperand(0)))
        return Name->getString().str();
  }
  return Variable.getName().split('.').first.str();
}

std::optional<DataDirective> kfe::readDataDirective(const Instruction &I) {
  const Function *Callee = calleeOf(I);
  if (!Callee || !format::isDirectiveFunction(*Callee))
    return std::nullopt;
  DataDirective Directive =
      cantFail(format::decodeDirective(cast<CallInst>(I)));
  if (Directive.Place.File.empty())
    Directive.Place = placeOf(I.getDebugLoc(), *I.getModule());
  return Directive;
}
