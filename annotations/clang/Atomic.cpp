// `#pragma kfe atomic`. With x the target, `v = x += f(i)` becomes
//
//   T *target = &x;  E e = f(i);  T copy, operand = e;
//   AtomicBegin(&copy, target, Add, &operand);
//   V result = copy += e;
//   AtomicEnd(&copy);
//   v = result;
//
// The update keeps the conversions that Clang gave it, so it means exactly what
// it did, and it can be repeated because all that does not depend on x has been
// evaluated before it. annotations/LowerAtomic.cpp does the rest.

#include "annotations/Markers.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "llvm/IR/Instructions.h"

using namespace clang;
using namespace kfe;
using RMW = llvm::AtomicRMWInst;

/// Finding the target in an update takes time quadratic in its size.
static constexpr unsigned MaxUpdateNodes = 2000;

namespace {

/// An update as one atomicrmw.
struct SingleOperation {
  RMW::BinOp Operation = RMW::BAD_BINOP;
  Expr *Operand = nullptr;
};

struct AtomicForm {
  Expr *Update = nullptr, *Condition = nullptr;
  /// The assignment to `v`, if there is one, and what it takes.
  BinaryOperator *Capture = nullptr;
  enum { OfUpdate, Before, After } Captured = OfUpdate;
  /// Whether the update may replace the target without reading it.
  bool MayExchange = false;
};

class AtomicRewriter {
public:
  AtomicRewriter(ASTBuilder &Builder, Expr *Target)
      : Builder(Builder), Context(Builder.context()), Target(Target),
        Type(Target->getType().getUnqualifiedType()),
        Copy(Builder.variable(Builder.constant(0, Type))) {}

  Stmt *rewrite(AtomicForm Form);

private:
  bool isSame(const Expr *A, const Expr *B) const;
  bool isTarget(const Stmt *S) const;
  bool mentionsTarget(Stmt *S) const;
  Expr *hoist(Expr *Operand, bool IsConditional);
  Expr *substitute(Expr *E, bool IsConditional);
  Expr *substituteUpdate(Expr *Update, bool IsConditional);

  bool isCopy(const Expr *E) const;
  Expr *otherOperand(Expr *Left, Expr *Right, bool Commutes) const;
  SingleOperation arithmetic(BinaryOperatorKind Opcode, Expr *Operand) const;
  SingleOperation classify(Expr *Update) const;
  SingleOperation classifyGuarded(Expr *Condition, Expr *Update) const;

  ASTBuilder &Builder;
  ASTContext &Context;
  Expr *Target;
  QualType Type;
  VarDecl *Copy;
  SmallVector<std::pair<Expr *, VarDecl *>> Operands;
};

} // namespace

/// What \p E assigns, increments or decrements, or null.
static Expr *targetOf(Stmt *E) {
  if (auto *Unary = dyn_cast<UnaryOperator>(E))
    return Unary->isIncrementDecrementOp() ? Unary->getSubExpr()->IgnoreParens()
                                           : nullptr;
  auto *Binary = dyn_cast<BinaryOperator>(E);
  return Binary && Binary->isAssignmentOp() ? Binary->getLHS()->IgnoreParens()
                                            : nullptr;
}

static BinaryOperator *asPlainAssignment(Stmt *S) {
  auto *Binary = dyn_cast<BinaryOperator>(S);
  return Binary && Binary->getOpcode() == BO_Assign ? Binary : nullptr;
}

bool AtomicRewriter::isSame(const Expr *A, const Expr *B) const {
  if (A->getStmtClass() != B->getStmtClass())
    return false;
  llvm::FoldingSetNodeID First, Second;
  A->Profile(First, Context, /*Canonical=*/true);
  B->Profile(Second, Context, /*Canonical=*/true);
  return First == Second;
}

bool AtomicRewriter::isTarget(const Stmt *S) const {
  const auto *E = dyn_cast<Expr>(S);
  return E && isSame(E->IgnoreParens(), Target);
}

bool AtomicRewriter::mentionsTarget(Stmt *S) const {
  bool Found = false;
  forEachStmt(S, [&](Stmt *Part) { Found |= isTarget(Part); });
  return Found;
}

Expr *AtomicRewriter::hoist(Expr *Operand, bool IsConditional) {
  if (!Operand->getType()->isArithmeticType() ||
      Operand->isEvaluatable(Context))
    return Operand;
  // `if (e < x) x = e` has one operand, but `x = f() + x + f()` has two.
  auto *Known = llvm::find_if(Operands, [&](const auto &Earlier) {
    return isSame(Earlier.first->IgnoreParens(), Operand->IgnoreParens());
  });
  if (!IsConditional || Known == Operands.end()) {
    if (IsConditional && !Operand->HasSideEffects(Context))
      return Operand;
    if (IsConditional)
      Builder.error(Operand->getBeginLoc(),
                    "'atomic' cannot repeat or skip this operand's side "
                    "effects; compute it before the pragma");
    Known = &Operands.emplace_back(Operand,
                                   Builder.variable(Builder.read(Operand)));
  }
  Expr *Value = Builder.refer(Known->second);
  return Operand->isPRValue() ? Builder.read(Value) : Value;
}

/// Changes in place only nodes at or above an implicit cast: template
/// instantiations share the others with their template.
Expr *AtomicRewriter::substitute(Expr *E, bool IsConditional) {
  if (isTarget(E)) {
    if (Target->HasSideEffects(Context, /*IncludePossibleEffects=*/false))
      Builder.error(E->getBeginLoc(), "the target of 'atomic' appears twice, "
                                      "so it must not have side effects");
    return Builder.refer(Copy);
  }
  if (!isa<ImplicitCastExpr, ExprWithCleanups>(E) && !mentionsTarget(E))
    return hoist(E, IsConditional);

  auto *Unary = dyn_cast<UnaryOperator>(E);
  if (targetOf(E) || (Unary && Unary->getOpcode() == UO_AddrOf) ||
      !isa<ParenExpr, CastExpr, UnaryOperator, BinaryOperator, CallExpr,
           ConditionalOperator, ArraySubscriptExpr, MaterializeTemporaryExpr,
           ExprWithCleanups>(E)) {
    Builder.error(E->getBeginLoc(), "'atomic' cannot use its target like this; "
                                    "it may only be read and then updated");
    return E;
  }
  auto *Binary = dyn_cast<BinaryOperator>(E);
  for (Stmt *&Child : E->children()) {
    Child = substitute(cast<Expr>(Child), IsConditional);
    IsConditional |=
        isa<ConditionalOperator>(E) || (Binary && Binary->isLogicalOp());
  }
  return E;
}

Expr *AtomicRewriter::substituteUpdate(Expr *Update, bool IsConditional) {
  Expr *Left = Builder.refer(Copy);
  if (auto *Unary = dyn_cast<UnaryOperator>(Update))
    return UnaryOperator::Create(Context, Left, Unary->getOpcode(), Type,
                                 Unary->getValueKind(), OK_Ordinary,
                                 Unary->getOperatorLoc(), Unary->canOverflow(),
                                 Unary->getFPOptionsOverride());
  Expr *Right =
      substitute(cast<BinaryOperator>(Update)->getRHS(), IsConditional);
  auto *Compound = dyn_cast<CompoundAssignOperator>(Update);
  if (!Compound)
    return Builder.assign(Left, Right);
  return CompoundAssignOperator::Create(
      Context, Left, Right, Compound->getOpcode(), Type,
      Compound->getValueKind(), OK_Ordinary, Compound->getOperatorLoc(),
      Compound->getFPFeatures(), Compound->getComputationLHSType(),
      Compound->getComputationResultType());
}

bool AtomicRewriter::isCopy(const Expr *E) const {
  const auto *Reference = dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts());
  return Reference && Reference->getDecl() == Copy;
}

/// The operand that is combined with the target, or null.
Expr *AtomicRewriter::otherOperand(Expr *Left, Expr *Right,
                                   bool Commutes) const {
  return isCopy(Left) ? Right : Commutes && isCopy(Right) ? Left : nullptr;
}

/// \p Operand has the type in which the operation is done.
SingleOperation AtomicRewriter::arithmetic(BinaryOperatorKind Opcode,
                                           Expr *Operand) const {
  if (!Operand)
    return {};
  if (!Type->isIntegerType()) {
    if (!BinaryOperator::isAdditiveOp(Opcode) ||
        !Context.hasSameType(Operand->getType(), Type))
      return {};
    return {Opcode == BO_Add ? RMW::FAdd : RMW::FSub, Operand};
  }
  // Truncation commutes with these, so a wider operation changes nothing.
  static constexpr std::pair<BinaryOperatorKind, RMW::BinOp> Operations[] = {
      {BO_Add, RMW::Add},
      {BO_Sub, RMW::Sub},
      {BO_And, RMW::And},
      {BO_Or, RMW::Or},
      {BO_Xor, RMW::Xor}};
  for (auto [Written, Operation] : Operations)
    if (Opcode == Written && Operand->getType()->isIntegerType())
      return {Operation, Builder.convert(Operand, Type, CK_IntegralCast)};
  return {};
}

SingleOperation AtomicRewriter::classify(Expr *Update) const {
  if (auto *Unary = dyn_cast<UnaryOperator>(Update))
    return arithmetic(Unary->isIncrementOp() ? BO_Add : BO_Sub,
                      Builder.constant(1, Type));
  auto *Assignment = cast<BinaryOperator>(Update);
  if (Assignment->isCompoundAssignmentOp())
    return arithmetic(
        BinaryOperator::getOpForCompoundAssignment(Assignment->getOpcode()),
        Assignment->getRHS());

  Expr *Value = Assignment->getRHS()->IgnoreParenImpCasts();
  if (auto *Binary = dyn_cast<BinaryOperator>(Value))
    return arithmetic(Binary->getOpcode(),
                      otherOperand(Binary->getLHS(), Binary->getRHS(),
                                   Binary->getOpcode() != BO_Sub));
  auto *Call = dyn_cast<CallExpr>(Value);
  if (!Call || !Context.hasSameType(Call->getType(), Type))
    return {};
  switch (Call->getBuiltinCallee()) {
  case Builtin::BIfmin:
  case Builtin::BIfminf:
    return {RMW::FMin, otherOperand(Call->getArg(0), Call->getArg(1), true)};
  case Builtin::BIfmax:
  case Builtin::BIfmaxf:
    return {RMW::FMax, otherOperand(Call->getArg(0), Call->getArg(1), true)};
  default:
    return {};
  }
}

/// Only for integers: with NaNs and signed zeros, `<` is not fmin.
SingleOperation AtomicRewriter::classifyGuarded(Expr *Condition,
                                                Expr *Update) const {
  auto *Compare = dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
  if (!Compare || !Compare->isRelationalOp() || !Type->isIntegerType() ||
      !Context.hasSameType(Compare->getLHS()->getType(), Type))
    return {};
  Expr *Operand = otherOperand(Compare->getLHS(), Compare->getRHS(), true);
  BinaryOperator *Assignment = asPlainAssignment(Update);
  if (!Operand || !Assignment || !isSame(Operand, Assignment->getRHS()))
    return {};
  bool IsLess = Compare->getOpcode() == BO_LT || Compare->getOpcode() == BO_LE;
  bool TakesLess = IsLess == (Operand == Compare->getLHS());
  if (Type->isSignedIntegerType())
    return {TakesLess ? RMW::Min : RMW::Max, Operand};
  return {TakesLess ? RMW::UMin : RMW::UMax, Operand};
}

/// Applies to \p Value the casts that \p Casts has around the old update.
static Expr *recast(ASTBuilder &Builder, Expr *Casts, Expr *Value) {
  auto *Cast = dyn_cast<CastExpr>(Casts->IgnoreParens());
  if (!Cast)
    return Value;
  return Builder.convert(
      Builder.read(recast(Builder, Cast->getSubExpr(), Value)), Cast->getType(),
      Cast->getCastKind() == CK_LValueToRValue ? CK_NoOp : Cast->getCastKind());
}

Stmt *AtomicRewriter::rewrite(AtomicForm Form) {
  auto [Update, Condition, Capture, Captured, MayExchange] = Form;
  Expr *Reader = Condition;
  if (BinaryOperator *Assignment = asPlainAssignment(Update);
      !Reader && Assignment)
    Reader = Assignment->getRHS();
  const bool Exchanges = Reader && !mentionsTarget(Reader);
  if (Exchanges && !MayExchange)
    return Builder.error(Reader->getBeginLoc(),
                         "'atomic' needs an update, but this does not read the "
                         "location that the statement writes");

  if (Condition)
    Condition = substitute(Condition, false);
  Update = substituteUpdate(Update, Condition != nullptr);
  SingleOperation Single =
      Exchanges
          ? SingleOperation{RMW::Xchg, asPlainAssignment(Update)->getRHS()}
      : Condition ? classifyGuarded(Condition, Update)
                  : classify(Update);
  forEachStmt(Single.Operand, [&](Stmt *Part) {
    if (isa<DeclRefExpr>(Part) && isCopy(cast<Expr>(Part)))
      Single.Operand = nullptr;
  });
  if (!Single.Operand)
    Single = {RMW::BAD_BINOP, Builder.constant(0, Type)};

  SmallVector<Stmt *> Parts;
  auto Declare = [&](VarDecl *Variable) {
    Parts.push_back(Builder.declare(Variable));
    return Builder.refer(Variable);
  };
  auto Address = [&](Expr *Object) {
    return Builder.asPointer(Builder.addressOf(Object));
  };
  for (VarDecl *Operand : llvm::make_second_range(Operands))
    Declare(Operand);
  Expr *Shared = Builder.dereference(
      Builder.read(Declare(Builder.variable(Builder.addressOf(Target)))));
  Expr *Local = Declare(Copy);
  Expr *Operand = Declare(Builder.variable(Single.Operand));
  Parts.push_back(
      Builder.marker(marker::AtomicBegin,
                     {Address(Local), Address(Shared),
                      Builder.number(Single.Operation), Address(Operand)},
                     Builder.assign(Local, Builder.read(Shared))));
  Expr *Result = nullptr;
  SourceLocation At = Builder.location();
  auto Take = [&](Expr *Value) {
    Result = Declare(Builder.variable(
        Builder.read(recast(Builder, Capture->getRHS(), Value))));
  };
  if (Captured == AtomicForm::Before)
    Take(Local);
  if (Capture && Captured == AtomicForm::OfUpdate)
    Take(Update);
  else if (Condition)
    Parts.push_back(IfStmt::Create(Context, At, IfStatementKind::Ordinary,
                                   nullptr, nullptr, Condition, At, At,
                                   Builder.fullExpression(Update)));
  else
    Parts.push_back(Builder.fullExpression(Update));
  if (Captured == AtomicForm::After)
    Take(Local);
  Parts.push_back(Builder.marker(marker::AtomicEnd, Address(Local),
                                 Builder.assign(Shared, Builder.read(Local))));
  if (Capture)
    Parts.push_back(Builder.fullExpression(
        Builder.assign(Capture->getLHS(), Builder.read(Result))));
  return Builder.block(Parts);
}

static Stmt *bareStatement(Stmt *S) {
  S = soleStatement(S);
  auto *E = dyn_cast<Expr>(S);
  return E ? E->IgnoreParenCasts() : S;
}

/// Whether \p S is `v = x`, where \p Update changes x.
static bool capturesTargetOf(Stmt *S, Stmt *Update, const ASTContext &Context) {
  BinaryOperator *Capture = asPlainAssignment(S);
  if (!Capture || !targetOf(Update))
    return false;
  llvm::FoldingSetNodeID Read, Target;
  Capture->getRHS()->IgnoreParenCasts()->Profile(Read, Context, true);
  targetOf(Update)->Profile(Target, Context, true);
  return Read == Target;
}

Stmt *kfe::rewriteAtomic(ASTBuilder &Builder, Stmt *Written, bool IsOpenACC) {
  unsigned Nodes = 0;
  forEachStmt(Written, [&](Stmt *) { ++Nodes; });
  if (Nodes > MaxUpdateNodes)
    return Builder.error(Written->getBeginLoc(),
                         "this statement is too long for 'atomic'; compute its "
                         "operand before the pragma");

  Stmt *Update = bareStatement(Written);
  AtomicForm Form{.MayExchange = IsOpenACC};
  auto *If = dyn_cast<IfStmt>(Update);
  auto *Pair = IsOpenACC ? dyn_cast<CompoundStmt>(Update) : nullptr;
  if (Pair && Pair->size() == 2) {
    Stmt *Capture = bareStatement(Pair->body_front());
    Update = bareStatement(Pair->body_back());
    Form.Captured = AtomicForm::Before;
    if (!capturesTargetOf(Capture, Update, Builder.context())) {
      std::swap(Capture, Update);
      Form.Captured = AtomicForm::After;
    }
    Form.Capture = asPlainAssignment(Capture);
    if (!Form.Capture)
      Update = Pair;
  } else if (If && !If->getElse() && !If->getInit() &&
             !If->getConditionVariable()) {
    Form.Condition = If->getCond();
    Update = bareStatement(If->getThen());
  } else if (BinaryOperator *Outer = asPlainAssignment(Update);
             Outer && targetOf(Outer->getRHS()->IgnoreParenCasts())) {
    Form.Capture = Outer;
    Update = Outer->getRHS()->IgnoreParenCasts();
  }

  Expr *Target = targetOf(Update);
  if (!Target)
    return Builder.error(
        Written->getBeginLoc(),
        "'atomic' must come before one update: 'x op= e', 'x++', 'x = x op e', "
        "'x = fmin(x, e)', 'if (e < x) x = e', or a capture such as 'v = x++'");
  QualType Type = Target->getType();
  uint64_t Bits = Builder.context().getTypeSize(Type);
  const bool IsShort =
      Bits < 32 && Type->isIntegerType() && !Type->isBooleanType();
  if (!Type->isBuiltinType() || !Type->isArithmeticType() ||
      (Bits != 32 && Bits != 64 && !(IsOpenACC && IsShort)) ||
      Target->getObjectKind() != OK_Ordinary)
    return Builder.error(
        Target->getBeginLoc(),
        "'atomic' needs a 32- or 64-bit integer, a float or a double, not " +
            (Target->refersToBitField() ? "a bit-field"
                                        : "'" + Type.getAsString() + "'"));
  Form.Update = cast<Expr>(Update);
  return AtomicRewriter(Builder, Target).rewrite(Form);
}
