// The entry point of KFEClang.so: sees each function before the code generator.

#include "annotations/Markers.h"
#include "annotations/clang/Preserve.h"
#include "annotations/clang/Rewriter.h"
#include "annotations/clang/TargetData.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CommandLine.h"

using namespace clang;
using namespace kfe;

namespace {

/// Finds the directives in a declaration, except those in templates.
struct DirectiveFinder : DynamicRecursiveASTVisitor {
  explicit DirectiveFinder(bool WantsOpenMP) : WantsOpenMP(WantsOpenMP) {}

  bool VisitStmt(Stmt *S) override {
    if (isa<CompoundStmt, LabelStmt, SwitchCase>(S))
      for (const Stmt *Child : S->children())
        if (isa_and_nonnull<IfStmt>(Child))
          InBlocks.insert(Child);
    if (std::optional<Scaffold> Found = readScaffold(S)) {
      if (Found->Variable->isTemplated() || !Seen.insert(S).second ||
          yieldsToOpenMP(*Found))
        return true;
      Scaffolds.push_back(*Found);
      add(Found->Variable->getDeclContext(),
          Found->Kind == DirectiveKind::Parallel ? Found->If : nullptr);
    } else if (auto *Directive = dyn_cast<OMPExecutableDirective>(S);
               WantsOpenMP && Directive && Directive->hasAssociatedStmt()) {
      auto *Region = dyn_cast<CapturedStmt>(Directive->getAssociatedStmt());
      if (Region && !Region->getCapturedDecl()->isTemplated())
        add(Region->getCapturedDecl(), Region);
    }
    return true;
  }

  /// A statement with both kinds of pragma is OpenMP's under -fopenmp.
  bool yieldsToOpenMP(const Scaffold &Directive) const {
    if (Directive.Kind > DirectiveKind::Atomic ||
        !isa<OMPExecutableDirective>(Directive.If->getElse()))
      return false;
    if (Directive.Kind == DirectiveKind::Parallel && !WantsOpenMP)
      ASTBuilder(*Directive.Variable)
          .warning(Directive.If->getIfLoc(),
                   "this loop stays on the host because an OpenMP directive "
                   "has it; use --offload-openmp, or drop -fopenmp");
    return true;
  }

  void add(DeclContext *Scope, Stmt *Loop) {
    while (Scope && !isa<FunctionDecl>(Scope))
      Scope = Scope->getParent();
    if (Scope)
      Functions.insert(cast<FunctionDecl>(Scope));
    if (Loop)
      Loops.push_back(Loop);
  }

  bool WantsOpenMP;
  std::vector<Scaffold> Scaffolds;
  llvm::DenseSet<const Stmt *> Seen, InBlocks;
  llvm::SetVector<FunctionDecl *> Functions;
  SmallVector<Stmt *> Loops;
};

class KFEConsumer : public ASTConsumer {
public:
  KFEConsumer(CompilerInstance &Compiler, bool WantsOpenMP)
      : Compiler(Compiler), WantsOpenMP(WantsOpenMP) {}

  // Instantiations of function templates arrive here too.
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      rewrite(D);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *D) override { rewrite(D); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *D) override {
    rewrite(D);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Context.getDiagnostics().hasErrorOccurred())
      preserveCallees(Loops, Compiler.getCodeGenOpts().OptimizationLevel > 0);
  }

private:
  void rewrite(Decl *D);

  CompilerInstance &Compiler;
  bool WantsOpenMP;
  unsigned OwnErrors = 0;
  TargetDataRewriter TargetData;
  SmallVector<Stmt *> Loops;
};

class KFEAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override;
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

} // namespace

void KFEConsumer::rewrite(Decl *D) {
  // Any pragma so far, here or in a precompiled header, has left this name.
  const IdentifierTable &Names = D->getASTContext().Idents;
  if (!WantsOpenMP && Names.find(ScaffoldVariable) == Names.end())
    return;
  // After Clang's own errors, a scaffold may have any shape.
  DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
  if (Diagnostics.getNumErrors() > OwnErrors ||
      Diagnostics.hasFatalErrorOccurred() || D->isInvalidDecl())
    return;

  DirectiveFinder Finder(WantsOpenMP);
  Finder.TraverseDecl(D);
  TargetData.noteRequirements(*D);
  for (FunctionDecl *Function : Finder.Functions) {
    preserveNames(*Function);
    if (WantsOpenMP)
      TargetData.rewrite(*Function);
  }
  rewriteScaffolds(Finder.Scaffolds, Finder.InBlocks);
  Loops.append(Finder.Loops);
  OwnErrors = Diagnostics.getNumErrors();
}

std::unique_ptr<ASTConsumer>
KFEAction::CreateASTConsumer(CompilerInstance &Compiler, StringRef) {
  Preprocessor &PP = Compiler.getPreprocessor();
  PP.setPredefines(PP.getPredefines() + "\n#ifndef __KFE__\n"
                                        "#define __KFE__ 1\n#endif\n");

  CodeGenOptions &Options = Compiler.getCodeGenOpts();
  // Only lifetime markers tell a loop body's variables from a thread's. Without
  // the sanitizer, all that this does is to keep them at -O0.
  if (Compiler.getLangOpts().OpenMP &&
      !Compiler.getLangOpts().Sanitize.hasOneOf(SanitizerKind::Address |
                                                SanitizerKind::KernelAddress))
    Options.SanitizeAddressUseAfterScope = true;

  // As with -Rpass, these locations never reach the object file.
  if (Options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
    Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    Options.DwarfDebugFlags = marker::LocationsOnly;
  }

  // KFE.so owns the option, and this library cannot link to that one.
  const llvm::cl::Option *OpenMP =
      llvm::cl::getRegisteredOptions().lookup("kfe-openmp");
  return std::make_unique<KFEConsumer>(
      Compiler, OpenMP && OpenMP->getNumOccurrences() > 0);
}

static const FrontendPluginRegistry::Add<KFEAction>
    Registration("kfe", "Turns #pragma kfe into annotated IR");
