// The entry point of KFEClang.so: sees each function before the code generator.

#include "annotations/Markers.h"
#include "annotations/clang/Algorithms.h"
#include "annotations/clang/OpenACC.h"
#include "annotations/clang/Preserve.h"
#include "annotations/clang/Rewriter.h"
#include "annotations/clang/TargetData.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CommandLine.h"

using namespace clang;
using namespace kfe;

static bool isSerial(const Attr *Attribute) {
  const auto *Note = dyn_cast<AnnotateAttr>(Attribute);
  return Note && Note->getAnnotation() == SerialAnnotation;
}

namespace {

/// What KFE is to take besides its own pragmas.
struct Wanted {
  bool OpenMP, AllLoops;
};

/// Finds the directives in a declaration, except those in templates.
struct DirectiveFinder : DynamicRecursiveASTVisitor {
  explicit DirectiveFinder(Wanted Wants) : Wants(Wants) {}

  bool VisitDecl(Decl *D) override {
    auto *Function = dyn_cast<FunctionDecl>(D);
    if (!D->isTemplated() && llvm::any_of(D->attrs(), isSerial)) {
      if (Function)
        Serial.insert(Function);
      else
        llvm::copy_if(D->attrs(), std::back_inserter(Misplaced), isSerial);
    }
    if (!Wants.AllLoops || !Function || Function->isTemplated() ||
        !Function->doesThisDeclarationHaveABody() ||
        D->getASTContext().getSourceManager().isInSystemHeader(
            D->getLocation()))
      return true;
    forEachStmt(Function->getBody(), [&](Stmt *S) {
      if (isLoop(S))
        add(Function, S);
    });
    return true;
  }

  bool VisitAttributedStmt(AttributedStmt *S) override {
    llvm::copy_if(S->getAttrs(), std::back_inserter(Misplaced), isSerial);
    return true;
  }

  bool VisitStmt(Stmt *S) override {
    if (isa<CompoundStmt, LabelStmt, SwitchCase>(S))
      for (const Stmt *Child : S->children())
        if (isa_and_nonnull<IfStmt>(Child))
          InBlocks.insert(Child);
    if (std::optional<Scaffold> Found = readScaffold(S)) {
      if (Found->Variable->isTemplated() || !Seen.insert(S).second ||
          yields(*Found))
        return true;
      Scaffolds.push_back(*Found);
      add(Found->Variable->getDeclContext(),
          Found->Kind == DirectiveKind::Parallel ? Found->If : nullptr);
    } else if (auto *Directive = dyn_cast<OMPExecutableDirective>(S);
               Wants.OpenMP && Directive && Directive->hasAssociatedStmt()) {
      auto *Region = dyn_cast<CapturedStmt>(Directive->getAssociatedStmt());
      if (Region && !Region->getCapturedDecl()->isTemplated())
        add(Region->getCapturedDecl(), Region);
    }
    return true;
  }

  /// A statement with both kinds of pragma is OpenMP's under -fopenmp, and
  /// likewise OpenACC's.
  bool yields(const Scaffold &Directive) const {
    const Stmt *Marked = Directive.If->getElse();
    if (Directive.Kind > DirectiveKind::Atomic ||
        !isa<OMPExecutableDirective, OpenACCConstructStmt>(Marked))
      return false;
    if (Directive.Kind == DirectiveKind::Parallel && !Wants.OpenMP &&
        isa<OMPExecutableDirective>(Marked))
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

  Wanted Wants;
  std::vector<Scaffold> Scaffolds;
  llvm::SetVector<FunctionDecl *> Serial;
  SmallVector<const Attr *> Misplaced;
  llvm::DenseSet<const Stmt *> Seen, InBlocks;
  llvm::SetVector<FunctionDecl *> Functions;
  SmallVector<Stmt *> Loops;
};

class KFEConsumer : public ASTConsumer {
public:
  KFEConsumer(CompilerInstance &Compiler, Wanted Wants)
      : Compiler(Compiler), Wants(Wants) {}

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
  void rewriteDirectives(Decl *D);

  CompilerInstance &Compiler;
  Wanted Wants;
  unsigned OwnErrors = 0;
  TargetDataRewriter TargetData;
  OpenACCRewriter OpenACC;
  AlgorithmCalls Algorithms;
  SmallVector<Stmt *> Loops;
};

/// Speaks of the first `#pragma acc` in a file that is built without OpenACC.
class OpenACCWatcher : public PPCallbacks {
public:
  explicit OpenACCWatcher(Preprocessor &PP) : PP(PP) {}

  void PragmaDirective(SourceLocation At, PragmaIntroducerKind Kind) override {
    const SourceManager &Sources = PP.getSourceManager();
    if (HasSpoken || Sources.isInSystemHeader(At))
      return;
    // `#pragma acc` or `_Pragma("acc`.
    std::optional<Token> Word;
    SourceLocation Last = Sources.getSpellingLoc(At);
    for (int Step = 0; Step < 2; ++Step)
      if ((Word = Lexer::findNextToken(Last, Sources, PP.getLangOpts())))
        Last = Word->getLocation();
    const std::string Text = Word ? PP.getSpelling(*Word) : "";
    HasSpoken =
        Kind == PIK_HashPragma ? Text == "acc" : Text.starts_with("\"acc ");
    if (HasSpoken)
      suggestOption(PP.getDiagnostics(), At,
                    "this file's OpenACC directives are ignored; use "
                    "--offload-openacc");
  }

private:
  Preprocessor &PP;
  bool HasSpoken = false;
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
  // After Clang's own errors, a scaffold may have any shape.
  DiagnosticsEngine &Diagnostics = Compiler.getDiagnostics();
  if (Diagnostics.getNumErrors() > OwnErrors ||
      Diagnostics.hasFatalErrorOccurred() || D->isInvalidDecl())
    return;

  Algorithms.follow(*D);
  // Any pragma so far, here or in a precompiled header, has left this name.
  const IdentifierTable &Names = D->getASTContext().Idents;
  if (Wants.OpenMP || Wants.AllLoops ||
      Names.find(ScaffoldVariable) != Names.end())
    rewriteDirectives(D);
  if (Compiler.getLangOpts().OpenACC)
    for (FunctionDecl *Function : OpenACC.rewrite(*D)) {
      preserveNames(*Function);
      Loops.push_back(Function->getBody());
    }
  OwnErrors = Diagnostics.getNumErrors();
}

static void rewriteSerial(FunctionDecl *Function) {
  if (!Function->doesThisDeclarationHaveABody())
    return;
  ASTBuilder Builder(*Function, Function->getLocation());
  markSerial(Builder, Function->getBody());
  // The attribute would keep the function in the object file.
  llvm::erase_if(Function->getAttrs(), isSerial);
  if (Function->getAttrs().empty())
    Function->dropAttrs();
}

void KFEConsumer::rewriteDirectives(Decl *D) {
  DirectiveFinder Finder(Wants);
  Finder.TraverseDecl(D);
  TargetData.noteRequirements(*D);
  for (FunctionDecl *Function : Finder.Functions) {
    preserveNames(*Function);
    if (Wants.OpenMP)
      TargetData.rewrite(*Function);
  }
  rewriteScaffolds(Finder.Scaffolds, Finder.InBlocks);
  llvm::for_each(Finder.Serial, rewriteSerial);
  for (const Attr *Note : Finder.Misplaced)
    ASTBuilder(*D->getDeclContext(), D->getLocation())
        .error(Note->getLocation(),
               Twine("'serial' must come right before ") + SerialPlaces);
  Loops.append(Finder.Loops);
}

/// KFE.so owns the options, and this library cannot link to that one.
static bool isGiven(StringRef Name) {
  const llvm::cl::Option *Option =
      llvm::cl::getRegisteredOptions().lookup(Name);
  return Option && Option->getNumOccurrences() > 0;
}

std::unique_ptr<ASTConsumer>
KFEAction::CreateASTConsumer(CompilerInstance &Compiler, StringRef) {
  Preprocessor &PP = Compiler.getPreprocessor();
  PP.setPredefines(PP.getPredefines() + "\n#ifndef __KFE__\n"
                                        "#define __KFE__ 1\n#endif\n");

  // With -fopenacc, Clang would always warn that the directives have no effect.
  if (isGiven("kfe-openacc")) {
    Compiler.getLangOpts().OpenACC = true;
    // Nothing has used the old context, which lacks the type of sections.
    Compiler.createASTContext();
  }
  if (!Compiler.getLangOpts().OpenACC)
    PP.addPPCallbacks(std::make_unique<OpenACCWatcher>(PP));

  const Wanted Wants{isGiven("kfe-openmp"), isGiven("kfe-auto")};
  CodeGenOptions &Options = Compiler.getCodeGenOpts();
  // Only lifetime markers tell a loop body's variables from a thread's. Without
  // the sanitizer, all that this does is to keep them at -O0.
  if ((Compiler.getLangOpts().OpenMP || Wants.AllLoops) &&
      !Compiler.getLangOpts().Sanitize.hasOneOf(SanitizerKind::Address |
                                                SanitizerKind::KernelAddress))
    Options.SanitizeAddressUseAfterScope = true;

  // As with -Rpass, these locations never reach the object file.
  if (Options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
    Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    Options.DwarfDebugFlags = marker::LocationsOnly;
  }

  return std::make_unique<KFEConsumer>(Compiler, Wants);
}

static const FrontendPluginRegistry::Add<KFEAction>
    Registration("kfe", "Turns #pragma kfe into annotated IR");
