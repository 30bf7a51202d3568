#include "annotations/clang/Algorithms.h"
#include "annotations/clang/ASTBuilder.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace kfe;

static constexpr StringRef Namespace = "kfe_stdpar";

void kfe::suggestOption(DiagnosticsEngine &Engine, SourceLocation Place,
                        const Twine &Advice) {
  // The program is right as it is, so -Werror must not reject it.
  const auto Level = Engine.getWarningsAsErrors() ? DiagnosticsEngine::Remark
                                                  : DiagnosticsEngine::Warning;
  Engine.Report(Place, Engine.getCustomDiagID(Level, "kfe: %0"))
      << Advice.str();
}

static bool isParallelPolicy(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  return Record && Record->getIdentifier() &&
         (Record->getName() == "parallel_policy" ||
          Record->getName() == "parallel_unsequenced_policy");
}

static bool isHelper(const FunctionDecl &Function) {
  const auto *Scope =
      dyn_cast<NamespaceDecl>(Function.getEnclosingNamespaceContext());
  return Scope && Scope->getName() == Namespace;
}

/// Only KFE's overloads in namespace std have this attribute.
static bool isOverload(const FunctionDecl &Function) {
  return Function.isInStdNamespace() && Function.hasAttr<EnableIfAttr>();
}

void AlgorithmCalls::followCall(CallExpr &Call, SourceLocation Place) {
  FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee)
    return;
  ASTContext &Context = Callee->getASTContext();
  if (Place.isInvalid())
    Place = Call.getBeginLoc();
  if (isOverload(*Callee) || isHelper(*Callee)) {
    Places.try_emplace(Callee->getCanonicalDecl(), Place);
    return;
  }
  if (!Callee->isInStdNamespace() || Call.getNumArgs() < 3 ||
      !isParallelPolicy(Call.getArg(0)->getType()) ||
      Context.getSourceManager().isInSystemHeader(Place))
    return;
  if (Context.Idents.find(Namespace) == Context.Idents.end()) {
    if (Reported.empty())
      suggestOption(Context.getDiagnostics(), Place,
                    "this file's parallel algorithms stay on the host; use "
                    "--offload-stdpar");
    Reported.insert(Place);
  } else if (Reported.insert(Place).second) {
    ASTBuilder(*Callee, Place)
        .warning(Place,
                 "this call of 'std::" + Callee->getNameAsString() +
                     "' stays on the host because KFE lacks it for these "
                     "iterators and values; use std::for_each or "
                     "std::transform over arrays of plain values");
  }
}

void AlgorithmCalls::follow(Decl &D) {
  const IdentifierTable &Names = D.getASTContext().Idents;
  const SourceLocation Place = Places.lookup(D.getCanonicalDecl());
  if (D.isTemplated() || Names.find("parallel_policy") == Names.end() ||
      (Place.isInvalid() &&
       D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation())))
    return;
  struct Visitor : DynamicRecursiveASTVisitor {
    Visitor(AlgorithmCalls &Calls, SourceLocation Place)
        : Calls(Calls), Place(Place) {}
    bool VisitCallExpr(CallExpr *Call) override {
      Calls.followCall(*Call, Place);
      return true;
    }
    bool VisitForStmt(ForStmt *For) override {
      if (Place.isValid())
        For->setForLoc(Place);
      return true;
    }
    AlgorithmCalls &Calls;
    SourceLocation Place;
  };
  Visitor(*this, Place).TraverseDecl(&D);
}
