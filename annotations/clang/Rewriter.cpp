#include "annotations/clang/Rewriter.h"
#include "annotations/Markers.h"
#include "annotations/clang/Clauses.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace kfe;

using Statements = SmallVector<Stmt *>;

void kfe::forEachStmt(Stmt *Root, llvm::function_ref<void(Stmt *)> Visit) {
  for (Statements Pending{Root}; !Pending.empty();)
    if (Stmt *S = Pending.pop_back_val()) {
      Visit(S);
      llvm::append_range(Pending, S->children());
      if (auto *Captured = dyn_cast<CapturedStmt>(S))
        Pending.push_back(Captured->getCapturedStmt());
    }
}

static Stmt *withoutAttributes(Stmt *S) {
  while (auto *Attributed = dyn_cast<AttributedStmt>(S))
    S = Attributed->getSubStmt();
  return S;
}

Stmt *kfe::soleStatement(Stmt *S) {
  while (auto *Block = dyn_cast<CompoundStmt>(withoutAttributes(S))) {
    auto Real = llvm::make_filter_range(
        Block->body(), [](Stmt *Child) { return !isa<NullStmt>(Child); });
    if (!llvm::hasSingleElement(Real))
      break;
    S = *Real.begin();
  }
  return withoutAttributes(S);
}

bool kfe::isForLoop(const Stmt *S) { return isa<ForStmt, CXXForRangeStmt>(S); }

bool kfe::isLoop(const Stmt *S) {
  return isForLoop(S) || isa<WhileStmt, DoStmt>(S);
}

template <typename Action> static auto visitLoop(Stmt *Loop, Action Visit) {
  if (auto *For = dyn_cast<ForStmt>(Loop))
    return Visit(*For);
  if (auto *While = dyn_cast<WhileStmt>(Loop))
    return Visit(*While);
  if (auto *Do = dyn_cast<DoStmt>(Loop))
    return Visit(*Do);
  return Visit(*cast<CXXForRangeStmt>(Loop));
}

Stmt *kfe::bodyOf(Stmt *Loop) {
  return visitLoop(Loop, [](auto &Known) { return Known.getBody(); });
}

void kfe::prependToBody(ASTBuilder &Builder, Stmt *Loop,
                        ArrayRef<Stmt *> First) {
  Stmt *Body = bodyOf(Loop);
  Statements All(First);
  All.push_back(Body);
  Body = CompoundStmt::Create(Builder.context(), All, {}, Body->getBeginLoc(),
                              Body->getEndLoc());
  visitLoop(Loop, [&](auto &Known) { Known.setBody(Body); });
}

void kfe::markSerial(ASTBuilder &Builder, Stmt *Root) {
  forEachStmt(Root, [&](Stmt *S) {
    if (isLoop(S))
      prependToBody(Builder, S, Builder.marker(marker::Serial, {}));
  });
}

static StringRef sourceLine(const SourceManager &Sources, SourceLocation At) {
  constexpr size_t Longest = 200;
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(At);
  return Sources.getBufferData(File)
      .substr(Offset, Longest)
      .take_until([](char C) { return C == '\n' || C == '\r'; })
      .rtrim(" \t\\");
}

namespace {

/// A loop that is to be marked.
struct ParallelLoop {
  Stmt *For;
  const Scaffold *Directive;
  Stmt *Parent; ///< The loop around it if `collapse` implies it, else null.
};

} // namespace

static std::optional<uint64_t> collapseDepth(ASTBuilder &Builder,
                                             const Scaffold &Directive) {
  for (const Item &Argument : Directive.Items)
    if (Argument.Clause == ClauseKind::Collapse)
      return positiveConstant(Builder, Argument);
  return 1;
}

static void findLoops(const Scaffold &Directive,
                      SmallVectorImpl<ParallelLoop> &Loops) {
  ASTBuilder Builder(*Directive.Variable);
  Stmt *For = withoutAttributes(Directive.If->getElse());
  if (!isForLoop(For)) {
    Builder.error(Builder.location(),
                  "'parallel' must come right before a 'for' loop");
    return;
  }
  Loops.push_back({For, &Directive, nullptr});

  uint64_t Depth = collapseDepth(Builder, Directive).value_or(1);
  for (uint64_t Level = 1; Level < Depth; ++Level) {
    Stmt *Inner = soleStatement(bodyOf(For));
    std::optional<Scaffold> Own = readScaffold(Inner);
    if (Own && Own->Kind == DirectiveKind::Parallel)
      Inner = withoutAttributes(Own->If->getElse());
    if (!isForLoop(Inner)) {
      Builder.error(Inner->getBeginLoc(),
                    "collapse(" + Twine(Depth) + ") needs " + Twine(Depth) +
                        " perfectly nested loops, but the body of loop " +
                        Twine(Level) +
                        " is not one 'for' loop; lower the count, or move the "
                        "other statements");
      return;
    }
    if (!Own && llvm::none_of(Loops, [&](const ParallelLoop &Known) {
          return Known.For == Inner;
        }))
      Loops.push_back({Inner, &Directive, For});
    For = Inner;
  }
}

/// The clauses that give a direction come first, in Direction's order.
static Direction directionOf(ClauseKind Clause) {
  static_assert(int(ClauseKind::Scratch) == int(Direction::Scratch));
  if (Clause == ClauseKind::Host)
    return Direction::Out;
  return Clause == ClauseKind::Device ? Direction::In : Direction(Clause);
}

static Stmt *markMemory(ASTBuilder &Builder, Expr *ID, const Item &Memory) {
  MarkerArguments Arguments{ID};
  if (!appendSection(Builder, Memory, Arguments))
    return nullptr;
  if (Memory.Clause == ClauseKind::Private)
    return Builder.marker(marker::Private, Arguments);
  if (Memory.Clause == ClauseKind::Reduction)
    return appendReduction(Builder, Memory, Arguments)
               ? Builder.marker(marker::Reduction, Arguments)
               : nullptr;
  Arguments.push_back(Builder.number(unsigned(directionOf(Memory.Clause))));
  return Builder.marker(marker::Data, Arguments);
}

/// A variable can be private or one kind of reduction, but only one of these.
static void checkRoles(ASTBuilder &Builder, ArrayRef<Item> Items) {
  llvm::DenseSet<const Decl *> Seen;
  for (const Item &Memory : Items) {
    const auto *Reference = dyn_cast<DeclRefExpr>(Memory.Operand);
    if (Reference &&
        (Memory.Clause == ClauseKind::Private ||
         Memory.Clause == ClauseKind::Reduction) &&
        !Seen.insert(Reference->getDecl()).second)
      Builder.error(Reference->getLocation(),
                    "'" + Reference->getDecl()->getNameAsString() +
                        "' is already private or a reduction; list it once");
  }
}

Stmt *kfe::markLoop(ASTBuilder &Builder, Stmt *For, uint64_t Number,
                    ArrayRef<Item> Items, LoopFlags Flags) {
  checkRoles(Builder, Items);
  Expr *ID = Builder.number(Number);
  Statements Markers;
  StringRef KernelName;
  SmallVector<uint64_t, 3> Group;
  bool GroupIsConstant = true;
  for (const Item &Argument : Items) {
    Expr *Operand = Argument.Operand;
    if (namesMemory(Argument.Clause)) {
      if (Stmt *Marker = markMemory(Builder, ID, Argument))
        Markers.push_back(Marker);
    } else if (Argument.Clause == ClauseKind::If) {
      if (Operand->getType()->isIntegerType())
        Markers.push_back(
            Builder.marker(marker::If, {ID, Builder.asNumber(Operand)}));
      else
        Builder.error(Operand->getBeginLoc(), "'if' needs a scalar condition");
    } else if (Argument.Clause == ClauseKind::Name) {
      KernelName = cast<StringLiteral>(Operand)->getString();
    } else if (Argument.Clause == ClauseKind::Group) {
      if (Operand->getType()->isIntegerType() &&
          !Operand->isEvaluatable(Builder.context())) {
        Builder.warning(Operand->getBeginLoc(),
                        "'group' is ignored because this size is not constant");
        GroupIsConstant = false;
      } else {
        Group.push_back(positiveConstant(Builder, Argument).value_or(1));
      }
    }
  }

  MarkerArguments Arguments{ID};
  appendPlace(Builder, For->getBeginLoc(), Arguments);
  Arguments.push_back(Builder.text(
      sourceLine(Builder.context().getSourceManager(), For->getBeginLoc())));
  Arguments.push_back(Builder.text(KernelName));
  Group.resize(3);
  for (uint64_t Size : Group)
    Arguments.push_back(Builder.number(GroupIsConstant ? Size : 0));
  Arguments.append(
      {Builder.number(Flags.IsTentative), Builder.number(Flags.UsesMaps)});
  Markers.push_back(Builder.marker(marker::Loop, Arguments));
  prependToBody(Builder, For, Builder.marker(marker::Body, ID));
  return Builder.block(Markers);
}

static Stmt *markData(ASTBuilder &Builder, const Scaffold &Directive,
                      uint64_t Region) {
  Statements Markers;
  for (const Item &Memory : Directive.Items) {
    auto Action = Directive.Kind == DirectiveKind::Exit ? DataDirective::Exit
                                                        : DataDirective::Enter;
    if (Memory.Clause == ClauseKind::Host)
      Action = DataDirective::UpdateHost;
    else if (Memory.Clause == ClauseKind::Device)
      Action = DataDirective::UpdateDevice;

    MarkerArguments Arguments{Builder.number(Region)};
    if (!appendSection(Builder, Memory, Arguments))
      continue;
    Arguments.append({Builder.number(unsigned(directionOf(Memory.Clause))),
                      Builder.number(Action)});
    appendPlace(Builder, Builder.location(), Arguments);
    Markers.push_back(Builder.marker(marker::Directive, Arguments));
  }
  return Builder.block(Markers);
}

/// A label in \p Region that code outside it can jump to, or null.
static const Stmt *findSideEntrance(Stmt *Region, Stmt *Function) {
  llvm::DenseSet<const Stmt *> Inside, OwnCases;
  const Stmt *Entrance = nullptr;
  forEachStmt(Region, [&](Stmt *S) {
    Inside.insert(S);
    if (auto *Switch = dyn_cast<SwitchStmt>(S))
      for (auto *Case = Switch->getSwitchCaseList(); Case;
           Case = Case->getNextSwitchCase())
        OwnCases.insert(Case);
    if (isa<SwitchCase>(S) && !OwnCases.contains(S))
      Entrance = S;
  });
  forEachStmt(Function, [&](Stmt *S) {
    const LabelDecl *Label = nullptr;
    if (auto *Goto = dyn_cast<GotoStmt>(S); Goto && !Inside.contains(S))
      Label = Goto->getLabel();
    else if (auto *Address = dyn_cast<AddrLabelExpr>(S))
      Label = Address->getLabel();
    if (Label && Inside.contains(Label->getStmt()))
      Entrance = Label->getStmt();
  });
  return Entrance;
}

/// A variable with a cleanup ends the region however the statement is left.
static Stmt *markRegion(ASTBuilder &Builder, const Scaffold &Directive,
                        uint64_t Region) {
  ASTContext &Context = Builder.context();
  Stmt *Body = Directive.If->getElse();
  if (isa<DeclStmt>(Body))
    return Builder.error(Body->getBeginLoc(),
                         "'data' must come before a statement or block, not a "
                         "declaration; add braces, or use 'enter'");
  Stmt *Function = cast<Decl>(Directive.Variable->getDeclContext())->getBody();
  if (const Stmt *Entrance = findSideEntrance(Body, Function))
    return Builder.error(Entrance->getBeginLoc(),
                         "a jump to this label would skip the start of its "
                         "'data' region; move the label or the pragma");

  VarDecl *Guard = Builder.variable(Builder.number(0));
  Guard->addAttr(CleanupAttr::CreateImplicit(
      Context, Builder.markerFunction(marker::Leave, {Context.VoidPtrTy})));
  Expr *Address = Builder.asPointer(Builder.addressOf(Builder.refer(Guard)));
  return Builder.block(
      {markData(Builder, Directive, Region), Builder.declare(Guard),
       Builder.marker(marker::Open, {Address, Builder.number(Region)}), Body});
}

static Stmt *rewriteOther(ASTBuilder &Builder, const Scaffold &Directive,
                          uint64_t Number, bool IsInBlock) {
  if (Directive.Kind == DirectiveKind::Atomic)
    return rewriteAtomic(Builder, Directive.If->getElse());
  if (Directive.Kind == DirectiveKind::Serial) {
    markSerial(Builder, Directive.If->getElse());
    return Directive.If->getElse();
  }
  if (Directive.Kind == DirectiveKind::Data)
    return markRegion(Builder, Directive, Number + 1);
  if (!IsInBlock)
    return Builder.error(Builder.location(),
                         "'" + spelling(Directive.Kind) +
                             "' must stand alone in a block; add braces");
  return markData(Builder, Directive, 0);
}

/// Makes the scaffold `if (1) Replacement else {}`.
static void replace(ASTBuilder &Builder, const Scaffold &Directive,
                    Stmt *Replacement) {
  Directive.If->setCond(Builder.number(1));
  Directive.If->setThen(Replacement ? Replacement : Builder.block({}));
  Directive.If->setElse(Builder.block({}));
}

void kfe::rewriteScaffolds(ArrayRef<Scaffold> Scaffolds,
                           const llvm::DenseSet<const Stmt *> &InBlocks) {
  // Marking a loop spoils its nest, so find all the nests first.
  SmallVector<ParallelLoop> Loops;
  for (const Scaffold &Directive : Scaffolds)
    if (Directive.Kind == DirectiveKind::Parallel)
      findLoops(Directive, Loops);

  for (auto [Number, Loop] : llvm::enumerate(Loops)) {
    const Scaffold &Directive = *Loop.Directive;
    ASTBuilder Builder(*Directive.Variable);
    if (Loop.Parent)
      prependToBody(Builder, Loop.Parent,
                    markLoop(Builder, Loop.For, Number, {}));
    else
      replace(
          Builder, Directive,
          Builder.block({markLoop(Builder, Loop.For, Number, Directive.Items),
                         Directive.If->getElse()}));
  }

  for (auto [Number, Directive] : llvm::enumerate(Scaffolds)) {
    ASTBuilder Builder(*Directive.Variable);
    if (Directive.Kind != DirectiveKind::Parallel)
      replace(Builder, Directive,
              rewriteOther(Builder, Directive, Number,
                           InBlocks.contains(Directive.If)));
  }
}
