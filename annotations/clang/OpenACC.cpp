// A compute construct has one gang, which is the host's thread. It launches the
// loops that it comes to, and KFE tracks its other accesses like any in the
// file. All queues are one, so `async` and `wait` have nothing to do.

#include "annotations/clang/OpenACC.h"
#include "annotations/Markers.h"
#include "annotations/clang/GangReductions.h"
#include "annotations/clang/OpenACCClauses.h"
#include "annotations/clang/PrivateCopies.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenACC.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenACC.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace kfe;

using Statements = SmallVector<Stmt *>;
using Variables = llvm::DenseSet<const Decl *>;

namespace {

/// What the constructs around a statement have decided.
struct Scope {
  enum { None, Parallel, Kernels, Serial } Compute = None;
  bool InParallelLoop = false;
  /// Whether loops may go to the device, or null.
  Expr *Condition = nullptr;
  /// The variables that data clauses name.
  Variables Shared;
  llvm::DenseMap<const Decl *, VarDecl *> Copies;
  /// The arrays of which each gang has its own.
  SmallVector<Item> OfGang;
  /// The clauses of a compute construct that is not also a loop's.
  ClauseList OfRegion;
};

class FunctionRewriter {
public:
  FunctionRewriter(FunctionDecl &Function, const Variables &Declared)
      : Function(Function), Declared(Declared) {}

  void rewrite(Stmt *&Root);
  bool HasDirectives = false;

private:
  Expr *rewritten(Expr *E) {
    Stmt *Slot = E;
    rewrite(Slot);
    return cast<Expr>(Slot);
  }
  void rewriteName(Stmt *&Slot);
  Stmt *rewriteConstruct(OpenACCConstructStmt &Construct);
  void followCondition(const ClauseList &Clauses, MapMarkers &Around);
  void followDataClauses(OpenACCConstructStmt &Construct, MapMarkers &Around);
  Stmt *rewriteSet(OpenACCConstructStmt &Set, MapMarkers &Around);
  void enterCompute(OpenACCConstructStmt &Construct, MapMarkers &Around);
  void privatise(Expr *Listed, bool IsInitialised, bool IsOfGang,
                 MapMarkers &Around, Statements &Declarations);
  Stmt *rewriteLoop(Stmt *For, const ClauseList &Clauses, SourceLocation At);
  bool addReductions(const ClauseList &Clauses, MapMarkers &Around,
                     SmallVectorImpl<Item> &Items);
  void addLocalArrays(Stmt *Region, ASTBuilder &Builder);

  FunctionDecl &Function;
  const Variables &Declared;
  Scope Current;
  /// The numbers of the function's other loops are small.
  uint64_t NextLoop = 1ULL << 32;
};

} // namespace

/// Null for a directive that stands alone.
static Stmt *regionOf(Stmt &Construct) {
  return Construct.children().empty() ||
                 isa<OpenACCWaitConstruct, OpenACCCacheConstruct>(Construct)
             ? nullptr
             : *Construct.child_begin();
}

static ReductionOperator operatorOf(const OpenACCReductionClause &Clause) {
  // In the order of OpenACCReductionOperator.
  using enum ReductionOperator;
  static constexpr ReductionOperator Operators[] = {
      Add, Multiply, Max, Min, And, Or, Xor, LogicalAnd, LogicalOr};
  return Operators[unsigned(Clause.getReductionOp())];
}

static void addNames(ArrayRef<Expr *> Items, Variables &Into) {
  // Of a pointer's section, it is not the pointer that is named.
  for (Expr *Item : Items)
    if (auto *Name = dyn_cast<DeclRefExpr>(Item->IgnoreParenImpCasts()))
      Into.insert(Name->getDecl()->getCanonicalDecl());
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
