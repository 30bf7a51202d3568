// A compute construct has one gang, which is the host's thread. It launches the
// loops that it comes to, and KFE tracks its other accesses like any in the
// file. All queues are one, so `async` and `wait` have nothing to do.

#include "annotations/clang/OpenACC.h"
#include "annotations/Markers.h"
#include "annotations/clang/OpenACCFunction.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenACC.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace kfe;
using namespace kfe::openacc;

Stmt *openacc::regionOf(Stmt &Construct) {
  return Construct.children().empty() ||
                 isa<OpenACCWaitConstruct, OpenACCCacheConstruct>(Construct)
             ? nullptr
             : *Construct.child_begin();
}

void openacc::addNames(ArrayRef<Expr *> Items, Variables &Into) {
  // Of a pointer's section, it is not the pointer that is named.
  for (Expr *Item : Items)
    if (auto *Name = dyn_cast<DeclRefExpr>(Item->IgnoreParenImpCasts()))
      Into.insert(Name->getDecl()->getCanonicalDecl());
}

void FunctionRewriter::rewriteName(Stmt *&Slot) {
  auto *Name = cast<DeclRefExpr>(Slot);
  ValueDecl *Named = Name->getDecl();
  if (VarDecl *Own = Current.Copies.lookup(Named->getCanonicalDecl())) {
    Slot = ASTBuilder(Function, Name->getLocation()).refer(Own);
  } else if (Current.Compute != Scope::None && Named->getIdentifier() &&
             Named->getName() == "acc_on_device") {
    ASTContext &Context = Function.getASTContext();
    if (auto *Inside = Context.getTranslationUnitDecl()
                           ->lookup(&Context.Idents.get("kfe_acc_on_device"))
                           .find_first<FunctionDecl>())
      Name->setDecl(Inside);
  }
}

void FunctionRewriter::rewrite(Stmt *&Root) {
  for (SmallVector<Stmt **> Pending{&Root}; !Pending.empty();) {
    Stmt *&Slot = *Pending.pop_back_val();
    if (!Slot)
      continue;
    if (auto *Construct = dyn_cast<OpenACCConstructStmt>(Slot)) {
      Slot = rewriteConstruct(*Construct);
    } else if (isForLoop(Slot) && Current.Compute == Scope::Kernels &&
               !Current.InParallelLoop) {
      Slot = rewriteLoop(Slot, ClauseList(), Slot->getBeginLoc());
    } else if (isa<DeclRefExpr>(Slot)) {
      rewriteName(Slot);
    } else if (auto *Lambda = dyn_cast<LambdaExpr>(Slot)) {
      // Its body is another function's.
      for (Stmt *&Capture : Lambda->children())
        if (Capture != Lambda->getBody())
          Pending.push_back(&Capture);
    } else {
      // Messages should come in the order of the source.
      llvm::append_range(Pending,
                         llvm::reverse(llvm::to_vector(
                             llvm::make_pointer_range(Slot->children()))));
      // The body is stored after the captures, which are the only children.
      if (auto *Captured = dyn_cast<CapturedStmt>(Slot)) {
        llvm::SaveAndRestore Outside(Current.Copies, Scope().Copies);
        rewrite(*Captured->children().end());
        Captured->getCapturedDecl()->setBody(Captured->getCapturedStmt());
      }
    }
  }
}

void FunctionRewriter::followCondition(const ClauseList &Clauses,
                                       MapMarkers &Around) {
  ASTBuilder &Builder = Around.Builder;
  Expr *Yes = Builder.number(1), *No = Builder.number(0);
  for (auto *If : Clauses.of<OpenACCIfClause>())
    Around.Condition = Around.saved(
        Builder.choose(rewritten(If->getConditionExpr()), Yes, No));
  for (auto *Self : Clauses.of<OpenACCSelfClause>())
    if (Self->isConditionExprClause())
      Around.Condition = Around.saved(
          Self->hasConditionExpr()
              ? Builder.choose(rewritten(Self->getConditionExpr()), No, Yes)
              : No);
}

void FunctionRewriter::followDataClauses(OpenACCConstructStmt &Construct,
                                         MapMarkers &Around) {
  const ClauseList Clauses(Construct.clauses());
  auto Follow = [&]<typename Kind>(bool IsTo, bool IsFrom) {
    for (Kind *Clause : Clauses.of<Kind>()) {
      Mapping How{!isa<OpenACCExitDataConstruct>(Construct),
                  !isa<OpenACCEnterDataConstruct>(Construct),
                  IsTo,
                  IsFrom,
                  /*IsAlways=*/false,
                  Clauses.has<OpenACCFinalizeClause>()};
      if constexpr (requires { Clause->getModifierList(); }) {
        using enum OpenACCModifierKind;
        const OpenACCModifierKind Modifiers = Clause->getModifierList();
        How.IsAlways =
            isOpenACCModifierBitSet(Modifiers, Always | AlwaysIn | AlwaysOut);
        if (isOpenACCModifierBitSet(Modifiers, Zero | Capture))
          Around.Builder.error(
              Clause->getBeginLoc(),
              "'zero' and 'capture' need a copy apart from the host's, which "
              "KFE does not keep; fill or copy the array in a loop");
      }
      for (Expr *Item : Clause->getVarList())
        Around.map(rewritten(Item), How);
    }
  };
  Follow.operator()<OpenACCCopyClause>(true, true);
  Follow.operator()<OpenACCCopyInClause>(true, false);
  Follow.operator()<OpenACCCopyOutClause>(false, true);
  Follow.operator()<OpenACCCreateClause>(false, false);
  Follow.operator()<OpenACCDeleteClause>(false, false);

  if (isa<OpenACCUpdateConstruct>(Construct))
    for (Expr *Item : Clauses.items<OpenACCSelfClause, OpenACCHostClause>())
      Around.update(rewritten(Item), DataDirective::MapFrom);
  for (Expr *Item : Clauses.items<OpenACCDeviceClause>())
    Around.update(rewritten(Item), DataDirective::MapTo);
  for (Expr *Item : Clauses.items<OpenACCUseDeviceClause>()) {
    Item = rewritten(Item);
    if (Item->getType()->isPointerType())
      Around.lendToHost(Around.Builder.read(Item));
    else if (std::optional<MappedSection> Section = Around.sectionOf(Item))
      Around.lendToHost(Section->Base);
    else
      Around.endAllMappings();
  }
  addNames(Clauses.data(), Current.Shared);
}

Stmt *FunctionRewriter::rewriteSet(OpenACCConstructStmt &Set,
                                   MapMarkers &Around) {
  ASTBuilder &Builder = Around.Builder;
  ASTContext &Context = Builder.context();
  Statements Calls;
  for (const OpenACCClause *Clause : Set.clauses()) {
    if (const auto *Queue = dyn_cast<OpenACCDefaultAsyncClause>(Clause))
      Calls.push_back(Builder.marker(
          "acc_set_default_async",
          Builder.convert(
              Builder.read(rewritten(const_cast<Expr *>(Queue->getIntExpr()))),
              Context.IntTy, CK_IntegralCast)));
    else if (const auto *Type = dyn_cast<OpenACCDeviceTypeClause>(Clause);
             Type && !Type->hasAsterisk())
      Calls.push_back(Builder.marker(
          "kfe_acc_set_device_type",
          Builder.text(
              Type->getArchitectures()[0].getIdentifierInfo()->getName())));
  }
  const SourceLocation At = Builder.location();
  return IfStmt::Create(Context, At, IfStatementKind::Ordinary, nullptr,
                        nullptr,
                        Around.Condition ? Around.Condition : Builder.number(1),
                        At, At, Builder.block(Calls));
}

Stmt *FunctionRewriter::rewriteConstruct(OpenACCConstructStmt &Construct) {
  HasDirectives = true;
  llvm::SaveAndRestore Outer(Current);
  const ClauseList Clauses(Construct.clauses());
  MapMarkers Around(Function, Construct.getBeginLoc());
  ASTBuilder &Builder = Around.Builder;
  Stmt *Region = regionOf(Construct);
  if (!Region)
    Region = Builder.block({});
  if (auto *Atomic = dyn_cast<OpenACCAtomicConstruct>(&Construct)) {
    rewrite(Region);
    if (Atomic->getAtomicKind() == OpenACCAtomicKind::Read)
      return Region;
    Stmt *Update = rewriteAtomic(Builder, Region, /*IsOpenACC=*/true);
    return Update ? Update : Region;
  }
  if (isa<OpenACCLoopConstruct>(Construct))
    return rewriteLoop(Region, Clauses, Builder.location());

  followCondition(Clauses, Around);
  if (isa<OpenACCSetConstruct>(Construct))
    return Around.around(rewriteSet(Construct, Around));
  followDataClauses(Construct, Around);
  if (isa<OpenACCComputeConstruct, OpenACCCombinedConstruct>(Construct))
    enterCompute(Construct, Around);
  if (isa<OpenACCCombinedConstruct>(Construct))
    Region = rewriteLoop(Region, Clauses, Builder.location());
  else
    rewrite(Region);
  return Around.around(Region);
}

namespace {

/// Finds the functions and the declarative directives, except in templates.
struct DeclarationFinder : DynamicRecursiveASTVisitor {
  explicit DeclarationFinder(Variables &Declared) : Declared(Declared) {}

  bool VisitDecl(Decl *D) override {
    if (D->isTemplated())
      return true;
    if (auto *Function = dyn_cast<FunctionDecl>(D);
        Function && Function->doesThisDeclarationHaveABody())
      Functions.push_back(Function);
    if (auto *Declare = dyn_cast<OpenACCDeclareDecl>(D))
      addNames(ClauseList(Declare->clauses()).data(), Declared);
    if (auto *Routine = dyn_cast<OpenACCRoutineDecl>(D))
      checkRoutine(*D, Routine->clauses());
    for (auto *Routine : D->specific_attrs<OpenACCRoutineDeclAttr>())
      if (!Routine->isInherited())
        checkRoutine(*D, Routine->Clauses);
    return true;
  }
  bool VisitLambdaExpr(LambdaExpr *Lambda) override {
    return VisitDecl(Lambda->getCallOperator());
  }

  static void checkRoutine(Decl &D, ArrayRef<const OpenACCClause *> Written) {
    for (auto *Bind : ClauseList(Written).of<OpenACCBindClause>())
      ASTBuilder(*D.getDeclContext(), D.getLocation())
          .warning(Bind->getBeginLoc(),
                   "'bind' is ignored, and the device runs this function's own "
                   "body; call the other function directly");
  }

  Variables &Declared;
  SmallVector<FunctionDecl *> Functions;
};

} // namespace

SmallVector<FunctionDecl *> OpenACCRewriter::rewrite(Decl &D) {
  DeclarationFinder Finder(Declared);
  Finder.TraverseDecl(&D);
  llvm::erase_if(Finder.Functions, [&](FunctionDecl *Function) {
    if (!Seen.insert(Function).second)
      return true;
    FunctionRewriter Rewriter(*Function, Declared);
    Stmt *Body = Function->getBody();
    Rewriter.rewrite(Body);
    // The host may run a routine while its data is mapped, so KFE must track
    // it.
    if (isa_and_nonnull<CompoundStmt>(Body) &&
        (Function->hasAttr<OpenACCRoutineAnnotAttr>() ||
         Function->hasAttr<OpenACCRoutineDeclAttr>()))
      Function->setBody(
          MapMarkers(*Function, Body->getBeginLoc()).around(Body));
    return !Rewriter.HasDirectives;
  });
  return Finder.Functions;
}
