#include "annotations/clang/Preserve.h"
#include "annotations/Markers.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace kfe;

static void attachName(ValueDecl &Named, StringRef Name) {
  std::string Text = (marker::NamePrefix + Name).str();
  if (!Named.isTemplated() &&
      llvm::none_of(Named.specific_attrs<AnnotateAttr>(),
                    [&](const AnnotateAttr *Known) {
                      return Known->getAnnotation() == Text;
                    }))
    Named.addAttr(
        AnnotateAttr::CreateImplicit(Named.getASTContext(), Text, nullptr, 0));
}

static void nameDeclaration(Decl *D) {
  auto *Variable = dyn_cast<VarDecl>(D);
  auto *Field = dyn_cast<FieldDecl>(D);
  if (D->isImplicit() || !((Variable && Variable->hasLocalStorage()) ||
                           (Field && !Field->isBitField())))
    return;
  auto *Named = cast<ValueDecl>(D);
  attachName(*Named, Named->getIdentifier() ? Named->getName() : "");
}

static void nameCaptures(const CXXRecordDecl &Closure) {
  for (auto [Capture, Field] : llvm::zip(Closure.captures(), Closure.fields()))
    if (Capture.capturesVariable())
      attachName(*Field, Capture.getCapturedVar()->getName());
}

/// The variables that Clang makes for a range-`for` take the range's name.
static void nameRange(CXXForRangeStmt &Loop, const ASTContext &Context) {
  if (!Loop.getBeginStmt())
    return;
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Loop.getRangeInit()->printPretty(Stream, nullptr, Policy);
  for (DeclStmt *Implicit : {Loop.getRangeStmt(), Loop.getBeginStmt()})
    attachName(*cast<VarDecl>(Implicit->getSingleDecl()), Name);
}

/// OpenMP gives each thread an implicit variable in place of the user's.
static void nameCopies(OMPExecutableDirective &Directive) {
  SmallVector<Expr *> Copies;
  for (OMPClause *Clause : Directive.clauses()) {
    if (auto *Private = dyn_cast<OMPPrivateClause>(Clause))
      llvm::append_range(Copies, Private->private_copies());
    else if (auto *First = dyn_cast<OMPFirstprivateClause>(Clause))
      llvm::append_range(Copies, First->private_copies());
    else if (auto *Last = dyn_cast<OMPLastprivateClause>(Clause))
      llvm::append_range(Copies, Last->private_copies());
    else if (auto *Reduction = dyn_cast<OMPReductionClause>(Clause))
      llvm::append_range(Copies, Reduction->privates());
  }
  for (Expr *Copy : Copies)
    if (auto *Reference = dyn_cast_or_null<DeclRefExpr>(Copy))
      attachName(*Reference->getDecl(), Reference->getDecl()->getName());
}

void kfe::preserveNames(FunctionDecl &Function) {
  if (auto *Closure = dyn_cast<CXXRecordDecl>(Function.getParent());
      Closure && Closure->isLambda())
    nameCaptures(*Closure);
  llvm::for_each(Function.parameters(), nameDeclaration);
  forEachStmt(Function.getBody(), [&](Stmt *S) {
    if (auto *Declarations = dyn_cast<DeclStmt>(S))
      llvm::for_each(Declarations->decls(), nameDeclaration);
    else if (auto *Member = dyn_cast<MemberExpr>(S))
      nameDeclaration(Member->getMemberDecl());
    else if (auto *Loop = dyn_cast<CXXForRangeStmt>(S))
      nameRange(*Loop, Function.getASTContext());
    else if (auto *Directive = dyn_cast<OMPExecutableDirective>(S))
      nameCopies(*Directive);
  });
}

static FunctionDecl *functionNamedBy(Stmt *S) {
  if (auto *Reference = dyn_cast<DeclRefExpr>(S))
    return dyn_cast<FunctionDecl>(Reference->getDecl());
  if (auto *Member = dyn_cast<MemberExpr>(S))
    return dyn_cast<FunctionDecl>(Member->getMemberDecl());
  if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
    return Construction->getConstructor();
  return nullptr;
}

void kfe::preserveCallees(ArrayRef<Stmt *> Loops, bool IsOptimising) {
  llvm::SetVector<FunctionDecl *> Callees;
  SmallVector<Stmt *> Pending(Loops);
  auto Add = [&](FunctionDecl *Callee) {
    FunctionDecl *Definition = Callee ? Callee->getDefinition() : nullptr;
    if (!Definition || Definition->isTemplated() || !Callees.insert(Definition))
      return;
    Pending.push_back(Definition->getBody());
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Definition))
      for (CXXCtorInitializer *Initializer : Constructor->inits())
        Pending.push_back(Initializer->getInit());
  };
  while (!Pending.empty())
    forEachStmt(Pending.pop_back_val(), [&](Stmt *S) {
      FunctionDecl *Callee = functionNamedBy(S);
      Add(Callee);
      if (auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Callee))
        Add(Constructor->getParent()->getDestructor());
      if (auto *Default = dyn_cast<CXXDefaultArgExpr>(S))
        Pending.push_back(Default->getExpr());
    });

  for (FunctionDecl *Callee : Callees) {
    ASTContext &Context = Callee->getASTContext();
    if (!Context.getSourceManager().isInSystemHeader(Callee->getLocation()))
      preserveNames(*Callee);
    // At -O0, Clang emits such a body only if it must be inlined.
    if (!IsOptimising && !Callee->hasAttr<NoInlineAttr>() &&
        Context.GetGVALinkageForFunction(Callee) == GVA_AvailableExternally)
      Callee->addAttr(AlwaysInlineAttr::CreateImplicit(Context));
  }
}
