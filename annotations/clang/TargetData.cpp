#include "annotations/clang/TargetData.h"
#include "annotations/clang/MapMarkers.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;
using namespace kfe;

namespace {

/// The statements that take the place of one directive.
class Replacement : public MapMarkers {
public:
  Replacement(OMPExecutableDirective &Directive, DeclContext &Function)
      : MapMarkers(Function, Directive.getBeginLoc()), Directive(Directive) {}

  void undefer();
  void followClauses();

private:
  void followMap(OMPMapClause &Clause);
  template <typename Clause> void followMotion(DataDirective::Kind Action);

  OMPExecutableDirective &Directive;
};

} // namespace

void Replacement::followMap(OMPMapClause &Clause) {
  const OpenMPMapClauseKind Type = Clause.getMapType();
  const bool IsTo = Type == OMPC_MAP_to || Type == OMPC_MAP_tofrom,
             IsFrom = Type == OMPC_MAP_from || Type == OMPC_MAP_tofrom,
             IsAlways = llvm::is_contained(Clause.getMapTypeModifiers(),
                                           OMPC_MAP_MODIFIER_always),
             Maps = !isa<OMPTargetExitDataDirective>(Directive),
             Unmaps = !isa<OMPTargetEnterDataDirective>(Directive);
  const Mapping How{Maps,   Unmaps,   IsTo,
                    IsFrom, IsAlways, Type == OMPC_MAP_delete};
  for (auto [Item, Mapper] : llvm::zip(Clause.varlist(), Clause.mapperlists()))
    if (Mapper || Clause.getIteratorModifier())
      skip(How);
    else
      map(Item, How);
}

template <typename Clause>
void Replacement::followMotion(DataDirective::Kind Action) {
  for (OMPClause *Each : Directive.clauses())
    if (auto *Motion = dyn_cast<Clause>(Each))
      for (auto [Item, Mapper] :
           llvm::zip(Motion->varlist(), Motion->mapperlists())) {
        if (Mapper || Motion->getIteratorModifier())
          endAllMappings();
        else
          update(Item, Action);
      }
}

void Replacement::followClauses() {
  const ASTContext &Context = Builder.context();
  for (const auto *If : Directive.getClausesOfKind<OMPIfClause>())
    if (If->getNameModifier() != llvm::omp::OMPD_parallel &&
        If->getNameModifier() != llvm::omp::OMPD_simd &&
        valueOf(If->getCondition(), 1, Context).value_or(0) == 0)
      return endAllMappings();
  if (isOpenMPTargetExecutionDirective(Directive.getDirectiveKind()))
    mapDeclaredVariables(Directive.getAssociatedStmt(), [](VarDecl *Variable) {
      auto Kind =
          OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Variable);
      return Kind && *Kind != OMPDeclareTargetDeclAttr::MT_Link;
    });
  for (OMPClause *Clause : Directive.clauses())
    if (auto *Map = dyn_cast<OMPMapClause>(Clause); Map && !Map->isImplicit())
      followMap(*Map);
  followMotion<OMPFromClause>(DataDirective::MapFrom);
  followMotion<OMPToClause>(DataDirective::MapTo);
}

/// A launch does not wait for the device anyway, and in a task of its own it
/// would share no data with the next. So the construct waits for what it
/// depends on, and runs at once.
void Replacement::undefer() {
  ASTContext &Context = Builder.context();
  SmallVector<OMPClause *> Dependences;
  for (OMPClause *const &Clause : Directive.clauses()) {
    if (isa<OMPDependClause>(Clause))
      Dependences.push_back(Clause);
    // A directive cannot lose a clause. This one means nothing to it.
    if (isa<OMPDependClause, OMPNowaitClause>(Clause))
      const_cast<OMPClause *&>(Clause) = new (Context) OMPNogroupClause();
  }
  if (!Dependences.empty())
    Before.push_back(OMPTaskwaitDirective::Create(
        Context, Directive.getBeginLoc(), Directive.getEndLoc(), Dependences));
}

void TargetDataRewriter::noteRequirements(const Decl &D) {
  if (const auto *Requires = dyn_cast<OMPRequiresDecl>(&D))
    SharesMemory |= llvm::any_of(Requires->clauselists(),
                                 llvm::IsaPred<OMPUnifiedSharedMemoryClause>);
}

static OMPExecutableDirective *asTargetDirective(Stmt *S) {
  auto *Directive = dyn_cast_or_null<OMPExecutableDirective>(S);
  return Directive && (isOpenMPTargetExecutionDirective(
                           Directive->getDirectiveKind()) ||
                       isOpenMPTargetDataManagementDirective(
                           Directive->getDirectiveKind()))
             ? Directive
             : nullptr;
}

void TargetDataRewriter::rewrite(FunctionDecl &Function) {
  if (!Function.getASTContext().getLangOpts().OMPTargetTriples.empty())
    return;
  // Waiting for a task that only later code completes would never end.
  bool HasDetachedTask = false;
  forEachStmt(Function.getBody(), [&](Stmt *S) {
    const auto *Task = dyn_cast<OMPTaskDirective>(S);
    HasDetachedTask |= Task && Task->hasClausesOfKind<OMPDetachClause>();
  });

  auto Rewrite = [&](Stmt *&Slot) {
    OMPExecutableDirective *Directive = asTargetDirective(Slot);
    if (!Directive || !Rewritten.insert(Directive).second)
      return;
    CapturedDecl *Region =
        cast<CapturedStmt>(Directive->getAssociatedStmt())->getCapturedDecl();
    if (Region->isTemplated())
      return;
    Replacement New(*Directive, *Region->getDeclContext());
    if (HasDetachedTask) {
      New.endAllMappings();
    } else {
      New.undefer();
      if (!SharesMemory)
        New.followClauses();
    }
    Slot = New.around(Directive);
  };
  forEachStmt(Function.getBody(), [&](Stmt *Parent) {
    llvm::for_each(Parent->children(), Rewrite);
    // The body is stored after the captures, which are the only children.
    if (auto *Captured = dyn_cast<CapturedStmt>(Parent)) {
      Rewrite(*Captured->children().end());
      Captured->getCapturedDecl()->setBody(Captured->getCapturedStmt());
    }
  });
}
