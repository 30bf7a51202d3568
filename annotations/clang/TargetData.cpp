// A section that is not mapped is merely copied more often. So where a clause
// has a form that is not followed here, mapping ends, for all sections.

#include "annotations/clang/TargetData.h"
#include "annotations/Markers.h"
#include "annotations/clang/Clauses.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprOpenMP.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace kfe;

namespace {

/// Count elements of a type, from Base[Start] on.
struct MappedSection {
  Expr *Base, *Start, *Count;
  QualType Element;
  bool IsPartOfObject = false;
};

/// The statements that take the place of one directive.
class Replacement {
public:
  Replacement(OMPExecutableDirective &Directive, DeclContext &Function)
      : Directive(Directive), Builder(Function, Directive.getBeginLoc()) {}

  void undefer();
  void followClauses();
  void endAllMappings();
  Stmt *finish();

private:
  std::optional<MappedSection> sectionOf(Expr *Item);
  Expr *saved(Expr *Value);
  MappedSection saved(const MappedSection &Section);
  Stmt *mark(DataDirective::Kind Action, const MappedSection &Section,
             Direction Way = Direction::In);
  void followMap(OMPMapClause &Clause);
  template <typename Clause> void followMotion(DataDirective::Kind Action);
  void mapDeclaredVariables();

  OMPExecutableDirective &Directive;
  ASTBuilder Builder;
  /// Of the sections that a directive unmaps, those that it copies come last.
  SmallVector<Stmt *> Before, After, Last;
};

} // namespace

static bool hasSection(Stmt *Part) {
  bool Found = false;
  forEachStmt(Part, [&](Stmt *S) {
    Found |= isa<ArraySectionExpr, OMPArrayShapingExpr>(S);
  });
  return Found;
}

/// It is never worth mapping, so nothing need be updated either.
static bool isScalarVariable(const Expr *Item) {
  const auto *Name = dyn_cast<DeclRefExpr>(Item->IgnoreParens());
  return Name && !Name->getDecl()->getType()->isReferenceType() &&
         Item->getType()->isScalarType();
}

static std::optional<uint64_t> valueOf(const Expr *Bound, uint64_t IfAbsent,
                                       const ASTContext &Context) {
  if (!Bound)
    return IfAbsent;
  std::optional<llvm::APSInt> Value = Bound->getIntegerConstantExpr(Context);
  return Value ? std::optional(Value->getLimitedValue()) : std::nullopt;
}

static bool isWhole(const ArraySectionExpr &Section,
                    const ASTContext &Context) {
  const ConstantArrayType *Row = Context.getAsConstantArrayType(
      ArraySectionExpr::getBaseOriginalType(Section.getBase()));
  return Row && !Section.getStride() && Section.getColonLocFirst().isValid() &&
         valueOf(Section.getLowerBound(), 0, Context) == 0 &&
         valueOf(Section.getLength(), Row->getZExtSize(), Context) ==
             Row->getZExtSize();
}

std::optional<MappedSection> Replacement::sectionOf(Expr *Item) {
  const ASTContext &Context = Builder.context();
  auto IsPart = [](const Expr *Object) {
    return !isa<DeclRefExpr>(Object->IgnoreParenImpCasts());
  };
  auto *Section = dyn_cast<ArraySectionExpr>(Item->IgnoreParens());
  if (!Section) {
    if (hasSection(Item) || !Item->isLValue() ||
        Item->getType()->isIncompleteType() ||
        Item->getType()->isFunctionType())
      return std::nullopt;
    return MappedSection{Builder.asPointer(Builder.addressOf(Item)),
                         Builder.number(0), Builder.number(1), Item->getType(),
                         IsPart(Item)};
  }
  while (auto *Outer = dyn_cast<ArraySectionExpr>(
             Section->getBase()->IgnoreParenImpCasts())) {
    if (!isWhole(*Section, Context))
      return std::nullopt;
    Section = Outer;
  }
  Expr *Base = Section->getBase();
  if (hasSection(Base) || Section->getStride() ||
      !Base->getType()->isPointerType() ||
      Base->getType()->getPointeeType()->isIncompleteType())
    return std::nullopt;
  Expr *Lower = Section->getLowerBound(), *Count = Section->getLength();
  if (!Count) {
    const ConstantArrayType *Whole = Context.getAsConstantArrayType(
        ArraySectionExpr::getBaseOriginalType(Base));
    std::optional<uint64_t> First = valueOf(Lower, 0, Context);
    if (!Whole || !First)
      return std::nullopt;
    Count = Builder.number(Whole->getZExtSize() - *First);
  }
  return MappedSection{
      Builder.asPointer(Builder.read(Base)),
      Lower ? Builder.asNumber(Builder.read(Lower)) : Builder.number(0),
      Builder.asNumber(Builder.read(Count)), Base->getType()->getPointeeType(),
      Base->IgnoreParenImpCasts()->getType()->isArrayType() && IsPart(Base)};
}

Expr *Replacement::saved(Expr *Value) {
  VarDecl *Variable = Builder.variable(Value);
  Before.push_back(Builder.declare(Variable));
  return Builder.read(Builder.refer(Variable));
}

/// The end of a region unmaps what its start has mapped.
MappedSection Replacement::saved(const MappedSection &Section) {
  return {saved(Section.Base), saved(Section.Start), saved(Section.Count),
          Section.Element, Section.IsPartOfObject};
}

Stmt *Replacement::mark(DataDirective::Kind Action,
                        const MappedSection &Section, Direction Way) {
  MarkerArguments Arguments{Builder.text(""),
                            Section.Base,
                            Section.Start,
                            Section.Count,
                            Builder.sizeOf(Section.Element),
                            Builder.number(Section.IsPartOfObject),
                            Builder.number(unsigned(Way)),
                            Builder.number(Action)};
  appendPlace(Builder, Builder.location(), Arguments);
  return Builder.marker(marker::Map, Arguments);
}

void Replacement::endAllMappings() {
  Before.push_back(mark(DataDirective::Delete,
                        {Builder.null(), Builder.number(0),
                         Builder.number(INT64_MAX), Builder.context().CharTy}));
}

void Replacement::followMap(OMPMapClause &Clause) {
  const OpenMPMapClauseKind Type = Clause.getMapType();
  const bool IsTo = Type == OMPC_MAP_to || Type == OMPC_MAP_tofrom,
             IsFrom = Type == OMPC_MAP_from || Type == OMPC_MAP_tofrom,
             IsAlways = llvm::is_contained(Clause.getMapTypeModifiers(),
                                           OMPC_MAP_MODIFIER_always),
             Maps = !isa<OMPTargetExitDataDirective>(Directive),
             Unmaps = !isa<OMPTargetEnterDataDirective>(Directive);
  for (auto [Item, Mapper] :
       llvm::zip(Clause.varlist(), Clause.mapperlists())) {
    if (isScalarVariable(Item))
      continue;
    std::optional<MappedSection> Found = sectionOf(Item);
    if (!Found || Mapper || Clause.getIteratorModifier()) {
      // Leaving out both ends of a region changes nothing else.
      if (!Maps || IsAlways)
        endAllMappings();
      continue;
    }
    const MappedSection Section = saved(*Found);
    if (Maps)
      Before.push_back(mark(DataDirective::Map, Section));
    if (Maps && IsTo && IsAlways)
      Before.push_back(mark(DataDirective::MapTo, Section));
    if (Unmaps && IsFrom && IsAlways)
      After.push_back(mark(DataDirective::MapFrom, Section));
    if (Unmaps)
      (IsFrom ? Last : After)
          .push_back(mark(Type == OMPC_MAP_delete ? DataDirective::Delete
                                                  : DataDirective::Unmap,
                          Section,
                          IsFrom ? Direction::Out
                          : IsTo ? Direction::In
                                 : Direction::Scratch));
  }
}

template <typename Clause>
void Replacement::followMotion(DataDirective::Kind Action) {
  for (OMPClause *Each : Directive.clauses())
    if (auto *Motion = dyn_cast<Clause>(Each))
      for (auto [Item, Mapper] :
           llvm::zip(Motion->varlist(), Motion->mapperlists())) {
        if (isScalarVariable(Item))
          continue;
        std::optional<MappedSection> Section = sectionOf(Item);
        if (Section && !Mapper && !Motion->getIteratorModifier())
          Before.push_back(mark(Action, *Section));
        else
          endAllMappings();
      }
}

/// Under `declare target` they are mapped for good.
void Replacement::mapDeclaredVariables() {
  llvm::SetVector<VarDecl *> Variables;
  forEachStmt(Directive.getAssociatedStmt(), [&](Stmt *S) {
    auto *Name = dyn_cast<DeclRefExpr>(S);
    auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (!Variable || !Variable->isFileVarDecl() ||
        !Variable->getType()->isConstantArrayType() ||
        Variable->getType().isConstant(Builder.context()))
      return;
    auto Kind = OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Variable);
    if (Kind && *Kind != OMPDeclareTargetDeclAttr::MT_Link)
      Variables.insert(Variable);
  });
  for (VarDecl *Variable : Variables)
    Before.push_back(
        mark(DataDirective::Map, *sectionOf(Builder.refer(Variable))));
}

void Replacement::followClauses() {
  const ASTContext &Context = Builder.context();
  for (const auto *If : Directive.getClausesOfKind<OMPIfClause>())
    if (If->getNameModifier() != llvm::omp::OMPD_parallel &&
        If->getNameModifier() != llvm::omp::OMPD_simd &&
        valueOf(If->getCondition(), 1, Context).value_or(0) == 0)
      return endAllMappings();
  if (isOpenMPTargetExecutionDirective(Directive.getDirectiveKind()))
    mapDeclaredVariables();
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

Stmt *Replacement::finish() {
  Before.append({Builder.marker(marker::Target, {}), &Directive});
  Before.append(After);
  Before.append(Last);
  return Builder.block(Before);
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
    Slot = New.finish();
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
