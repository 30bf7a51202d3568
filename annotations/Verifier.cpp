// Checks annotated IR from any source, so that later stages can trust it.

#include "annotations/Annotations.h"
#include "annotations/Format.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

using Attachments = SmallVector<std::pair<unsigned, MDNode *>, 4>;

static constexpr StringLiteral Misplaced =
    "'kfe.parallel' belongs in the !llvm.loop ID of a loop's latch, the "
    "branch back to its header";

namespace {

class Verifier {
public:
  explicit Verifier(Module &M) : M(M) {
    SmallVector<StringRef> Kinds;
    M.getMDKindNames(Kinds);
    ParallelKind = find(Kinds, format::ParallelProperty) - Kinds.begin();
  }

  bool run();

private:
  bool mentionsParallel(unsigned Kind, const MDNode *Node) const;
  void checkUses(const Function &Callee);
  void checkFunction(Function &F);
  void checkLoopID(const Instruction &Branch, LoopAnnotation &Annotation);
  void report(const Twine &Where, const Twine &Problem);
  void report(const Instruction &I, const Twine &Problem);
  void report(const Instruction &I, Error Failure) {
    if (Failure)
      report(I, toString(std::move(Failure)));
  }

  Module &M;
  unsigned ParallelKind;
  bool IsValid = true;
};

} // namespace

static bool hasProperties(const MDNode *ID) {
  return ID && any_of(ID->operands(), [](const MDOperand &Property) {
           return !format::propertyName(Property).empty();
         });
}

void Verifier::report(const Twine &Where, const Twine &Problem) {
  IsValid = false;
  M.getContext().emitError(Where + ": kfe: invalid annotation: " + Problem);
}

void Verifier::report(const Instruction &I, const Twine &Problem) {
  std::string Where;
  raw_string_ostream Stream(Where);
  if (const DebugLoc &Location = I.getDebugLoc())
    Stream << Location->getFilename() << ':' << Location.getLine();
  else
    Stream << M.getModuleIdentifier();
  Stream << ": in function '" << I.getFunction()->getName() << "', block ";
  I.getParent()->printAsOperand(Stream, /*PrintType=*/false);
  report(Where, Problem);
}

bool Verifier::mentionsParallel(unsigned Kind, const MDNode *Node) const {
  return Kind == ParallelKind || format::isParallelID(Node) ||
         any_of(Node->operands(), [](const MDOperand &Operand) {
           return Operand.equalsStr(format::ParallelProperty);
         });
}

void Verifier::checkUses(const Function &Callee) {
  if (!Callee.isDeclaration())
    report(M.getModuleIdentifier(),
           "'" + Callee.getName() + "' must be declared, not defined");
  for (const Use &U : Callee.uses()) {
    const auto *Call = dyn_cast<CallInst>(U.getUser());
    if (!Call || !Call->isCallee(&U))
      report(M.getModuleIdentifier(),
             "'" + Callee.getName() + "' can be used only by a plain call");
    else if (format::isDirectiveFunction(Callee))
      report(*Call, format::decodeDirective(*Call).takeError());
  }
}

void Verifier::checkLoopID(const Instruction &Branch,
                           LoopAnnotation &Annotation) {
  const MDNode *ID = Branch.getMetadata(LLVMContext::MD_loop);
  if (!ID)
    return;
  if (ID->getNumOperands() == 0 || ID->getOperand(0) != ID ||
      !all_of(ID->operands(), [](const MDOperand &Operand) {
        const auto *Property = dyn_cast_or_null<MDNode>(Operand);
        return Property && Property->getNumOperands() &&
               Property->getOperand(0);
      }))
    return report(Branch, "a loop ID lists itself and then its properties, as "
                          "in !0 = distinct !{!0, !1}");
  for (const Metadata *Property : ID->operands())
    if (!format::propertyName(Property).empty())
      report(Branch,
             format::decodeProperty(*cast<MDNode>(Property), Annotation));
}

void Verifier::checkFunction(Function &F) {
  // The branches and calls that a parallel loop has yet to claim.
  SmallSetVector<const Instruction *, 8> Unclaimed;
  for (const Instruction &I : instructions(F)) {
    if (isClauseCall(I))
      Unclaimed.insert(&I);
    Attachments Nodes;
    I.getAllMetadataOtherThanDebugLoc(Nodes);
    for (auto [Kind, Node] : Nodes)
      if (Kind == LLVMContext::MD_loop && hasProperties(Node))
        Unclaimed.insert(&I);
      else if (mentionsParallel(Kind, Node))
        report(I, Misplaced);
  }
  if (Unclaimed.empty())
    return;

  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    if (!isParallel(*L))
      continue;
    LoopAnnotation Annotation;
    for (const Instruction *Branch : format::latchBranches(*L)) {
      Unclaimed.remove(Branch);
      checkLoopID(*Branch, Annotation);
    }
    for (const CallInst *Call : format::clauseCalls(*L)) {
      Unclaimed.remove(Call);
      report(*Call, format::decodeClause(*Call, Annotation));
    }
  }

  for (const Instruction *I : Unclaimed) {
    if (!Dominators.isReachableFromEntry(I->getParent()))
      continue;
    if (isClauseCall(*I))
      report(*I, "a call to '" +
                     cast<CallInst>(I)->getCalledOperand()->getName() +
                     "' belongs in the preheader of a kfe.parallel loop");
    else if (format::isParallelID(I->getMetadata(LLVMContext::MD_loop)))
      report(*I, Misplaced);
    else
      report(*I, "this loop ID has a 'kfe.' property but not 'kfe.parallel'; "
                 "add that, or check the spelling");
  }
}

bool Verifier::run() {
  for (const GlobalObject &Global : M.global_objects()) {
    Attachments Nodes;
    Global.getAllMetadata(Nodes);
    for (auto [Kind, Node] : Nodes)
      if (mentionsParallel(Kind, Node))
        report(M.getModuleIdentifier() + ": on '" + Global.getName() + "'",
               Misplaced);
  }
  for (Function &F : M) {
    if (format::isClauseFunction(F) || format::isDirectiveFunction(F))
      checkUses(F);
    checkFunction(F);
  }
  return IsValid;
}

bool kfe::verifyAnnotations(Module &M) { return Verifier(M).run(); }
