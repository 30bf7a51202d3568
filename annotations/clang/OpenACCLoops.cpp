// Compute constructs and their loops: which variables are private or reduced,
// and which loops are marked parallel.

#include "annotations/clang/GangReductions.h"
#include "annotations/clang/OpenACCFunction.h"
#include "annotations/clang/PrivateCopies.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace kfe;
using namespace kfe::openacc;

static ReductionOperator operatorOf(const OpenACCReductionClause &Clause) {
  // In the order of OpenACCReductionOperator.
  using enum ReductionOperator;
  static constexpr ReductionOperator Operators[] = {
      Add, Multiply, Max, Min, And, Or, Xor, LogicalAnd, LogicalOr};
  return Operators[unsigned(Clause.getReductionOp())];
}

static llvm::SmallSetVector<VarDecl *, 8> declaredIn(Stmt *Region) {
  llvm::SmallSetVector<VarDecl *, 8> Found;
  forEachStmt(Region, [&](Stmt *S) {
    if (auto *Lambda = dyn_cast<LambdaExpr>(S)) {
      Found.insert_range(Lambda->getCallOperator()->parameters());
      for (const LambdaCapture &Capture : Lambda->captures())
        if (Lambda->isInitCapture(&Capture))
          Found.insert(cast<VarDecl>(Capture.getCapturedVar()));
    }
    if (auto *Declarations = dyn_cast<DeclStmt>(S))
      for (Decl *D : Declarations->decls())
        if (auto *Variable = dyn_cast<VarDecl>(D))
          Found.insert(Variable);
  });
  return Found;
}

void FunctionRewriter::privatise(Expr *Listed, bool IsInitialised,
                                 bool IsOfGang, MapMarkers &Around,
                                 Statements &Declarations) {
  const VarDecl *Written = variableOf(Listed);
  // An instance of a template may share its uses of a global with the others.
  if (Written && !Written->isLocalVarDeclOrParm() &&
      Function.isTemplateInstantiation()) {
    Around.Builder.error(Listed->getBeginLoc(),
                         "a template cannot make a global variable private; "
                         "use a local one");
    return;
  }
  std::optional<PrivateCopy> Copy =
      declareCopy(Around, rewritten(Listed), IsInitialised, Declarations);
  if (!Copy)
    return;
  // A copy of a copy stands for the user's variable too.
  for (VarDecl *&Own : llvm::make_second_range(Current.Copies))
    if (Own == Copy->Original)
      Own = Copy->Own;
  Current.Copies[Copy->Original->getCanonicalDecl()] = Copy->Own;
  if (IsOfGang && (Copy->Memory.Count || !Copy->Own->getType()->isScalarType()))
    Current.OfGang.push_back(Copy->Memory);
}

/// Each gang that runs \p Region has its own.
void FunctionRewriter::addLocalArrays(Stmt *Region, ASTBuilder &Builder) {
  for (VarDecl *Variable : declaredIn(Region))
    if (const QualType Type = Variable->getType();
        Variable->hasLocalStorage() && !isa<ParmVarDecl>(Variable) &&
        (Type->isArrayType() || Type->isRecordType()) &&
        Type.isTriviallyCopyableType(Builder.context()))
      Current.OfGang.push_back(
          {ClauseKind::Private, {}, Builder.refer(Variable)});
}

void FunctionRewriter::enterCompute(OpenACCConstructStmt &Construct,
                                    MapMarkers &Around) {
  using enum OpenACCDirectiveKind;
  const OpenACCDirectiveKind Kind = Construct.getDirectiveKind();
  const ClauseList Clauses(Construct.clauses());
  Stmt *Region = regionOf(Construct);
  Around.mapDeclaredVariables(Region, [&](VarDecl *Variable) {
    return Declared.contains(Variable->getCanonicalDecl());
  });
  Current.Condition = std::exchange(Around.Condition, nullptr);
  Current.Compute = Kind == Kernels || Kind == KernelsLoop ? Scope::Kernels
                    : Kind == Serial || Kind == SerialLoop ? Scope::Serial
                                                           : Scope::Parallel;
  if (Current.Compute == Scope::Kernels)
    return;

  const auto Written = writtenVariables(Region),
             WrittenThrough =
                 writtenVariables(Region, /*ThroughPointers=*/true),
             Local = declaredIn(Region);
  for (Expr *Item : Clauses.items<OpenACCFirstPrivateClause>())
    if (Written.contains(variableOf(Item)) ||
        (isa<ArraySectionExpr>(Item) &&
         WrittenThrough.contains(variableOf(Item))))
      privatise(Item, /*IsInitialised=*/true, true, Around, Around.Before);
  if (isa<OpenACCComputeConstruct>(Construct))
    Current.OfRegion = Clauses;
  for (Expr *Item : Current.OfRegion.items<OpenACCPrivateClause>())
    privatise(Item, /*IsInitialised=*/false, true, Around, Around.Before);
  for (auto *Clause : Current.OfRegion.of<OpenACCReductionClause>())
    for (Expr *Item : Clause->getVarList())
      reduceOverGang(Around, Item, operatorOf(*Clause), Region);
  addLocalArrays(Region, Around.Builder);

  // Other scalars are firstprivate. Only what is written needs the copy.
  Variables Shared = Current.Shared;
  llvm::DenseMap<const Decl *, Expr *> Uses;
  forEachStmt(Region, [&](Stmt *S) {
    if (auto *Loop = dyn_cast<OpenACCLoopConstruct>(S))
      addNames(ClauseList(Loop->clauses()).data(), Shared);
    // A lambda's body comes before its captures, and refers to those.
    if (auto *Name = dyn_cast<DeclRefExpr>(S))
      Uses[Name->getDecl()] = Name;
  });
  for (VarDecl *Variable : Written) {
    const Decl *Key = Variable->getCanonicalDecl();
    const QualType Type = Variable->getType();
    if (Type->isScalarType() && !Type.isConstQualified() &&
        !Local.contains(Variable) && !Shared.contains(Key) &&
        !Declared.contains(Key) && !Current.Copies.contains(Key) &&
        (Variable->isLocalVarDeclOrParm() ||
         !Function.isTemplateInstantiation()))
      privatise(Uses[Variable], /*IsInitialised=*/true, true, Around,
                Around.Before);
  }
}

/// Returns false if one is beyond KFE. It finds those of scalars by itself.
bool FunctionRewriter::addReductions(const ClauseList &Clauses,
                                     MapMarkers &Around,
                                     SmallVectorImpl<Item> &Items) {
  const ASTContext &Context = Function.getASTContext();
  bool AreFollowed = true;
  for (auto *Clause : Clauses.of<OpenACCReductionClause>())
    for (Expr *Listed : Clause->getVarList()) {
      std::optional<Item> Memory =
          asItem(Around, ClauseKind::Reduction, rewritten(Listed));
      if (Memory && Context.getBaseElementType(Memory->Operand->getType())
                        ->isRealType()) {
        Memory->Operator = operatorOf(*Clause);
        Items.push_back(*Memory);
      } else if (!Memory || Memory->Count ||
                 Memory->Operand->getType()->isArrayType()) {
        AreFollowed = false;
      }
    }
  return AreFollowed;
}

/// Adds those of \p Inherited that \p For writes, and that have no other role.
static void inherit(Stmt *For, ArrayRef<Item> Inherited,
                    SmallVectorImpl<Item> &Items) {
  const auto Written = writtenVariables(For, /*ThroughPointers=*/true),
             Local = declaredIn(For);
  for (const Item &Memory : Inherited) {
    VarDecl *Variable = variableOf(Memory.Operand);
    if ((!Variable || Written.contains(Variable)) &&
        !Local.contains(Variable) &&
        llvm::none_of(Items, [&](const Item &Other) {
          return variableOf(Other.Operand) == Variable;
        }))
      Items.push_back(Memory);
  }
}

/// \p For and the perfectly nested loops that its clauses cover.
static Statements nestOf(Stmt *For, const ClauseList &Clauses,
                         const ASTContext &Context) {
  uint64_t Depth = 1;
  for (auto *Collapse : Clauses.of<OpenACCCollapseClause>())
    Depth = valueOf(Collapse->getLoopCount(), 1, Context).value_or(1);
  for (auto *Tile : Clauses.of<OpenACCTileClause>())
    Depth = std::max<uint64_t>(Depth, Tile->getSizeExprs().size());
  Statements Nest{For};
  while (Nest.size() < Depth && isForLoop(soleStatement(bodyOf(Nest.back()))))
    Nest.push_back(soleStatement(bodyOf(Nest.back())));
  return Nest;
}

Stmt *FunctionRewriter::rewriteLoop(Stmt *Written, const ClauseList &Clauses,
                                    SourceLocation At) {
  llvm::SaveAndRestore Outer(Current);
  MapMarkers Around(Function, At);
  ASTBuilder &Builder = Around.Builder;
  Stmt *For = soleStatement(Written);
  const Statements Nest = nestOf(For, Clauses, Builder.context());
  const bool IsSequential =
      Clauses.has<OpenACCSeqClause>() || Current.Compute == Scope::Serial;

  // Each iteration declares its copies, but for those that the loops count
  // with.
  llvm::DenseSet<const Decl *> InHeaders;
  for (Stmt *Level : Nest)
    for (Stmt *Part : Level->children())
      forEachStmt(Part == bodyOf(Level) ? nullptr : Part, [&](Stmt *S) {
        if (auto *Name = dyn_cast<DeclRefExpr>(S))
          InHeaders.insert(Name->getDecl());
      });
  Statements InBody;
  for (Expr *Item : Clauses.items<OpenACCPrivateClause>()) {
    const bool IsOutside = IsSequential || InHeaders.contains(variableOf(Item));
    privatise(Item, /*IsInitialised=*/false, IsOutside, Around,
              IsOutside ? Around.Before : InBody);
  }

  SmallVector<Item> Items, Reduced;
  const bool IsAsserted =
      Clauses.has<OpenACCIndependentClause>() ||
      (!Clauses.has<OpenACCAutoClause>() && Current.Compute != Scope::Kernels);
  const bool IsMarked = !IsSequential &&
                        addReductions(Clauses, Around, Items) &&
                        addReductions(Current.OfRegion, Around, Reduced);
  if (!IsSequential && !IsMarked)
    Builder.warning(At,
                    "this loop stays on the host because it reduces an "
                    "array that is not one of real numbers; split the array");
  const bool IsOutermost = !Current.InParallelLoop;
  Current.InParallelLoop |= IsMarked && IsAsserted;
  for (Stmt *Level : Nest)
    for (Stmt *&Part : Level->children())
      if (Level == Nest.back() || Part != bodyOf(Level))
        rewrite(Part);
  prependToBody(Builder, Nest.back(), InBody);

  if (IsMarked) {
    if (IsOutermost)
      inherit(For, Reduced, Items);
    if (Current.Compute == Scope::None && Clauses.has<OpenACCGangClause>())
      addLocalArrays(Function.getBody(), Builder);
    // Each iteration of a gang's loop can be taken for a gang.
    if (IsOutermost && IsAsserted &&
        (Clauses.has<OpenACCGangClause>() ||
         !Clauses.has<OpenACCWorkerClause, OpenACCVectorClause>()))
      inherit(For, Current.OfGang, Items);
    if (IsOutermost && Current.Condition)
      Items.push_back({ClauseKind::If, {}, Current.Condition});
    const LoopFlags Flags{.IsTentative = !IsAsserted, .UsesMaps = true};
    for (auto [Level, Inner] : llvm::zip(Nest, llvm::drop_begin(Nest)))
      prependToBody(Builder, Level,
                    markLoop(Builder, Inner, NextLoop++, {}, Flags));
    Around.Before.push_back(markLoop(Builder, For, NextLoop++, Items, Flags));
  }
  return Around.around(Written);
}
