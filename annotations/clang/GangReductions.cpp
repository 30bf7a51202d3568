#include "annotations/clang/GangReductions.h"
#include "annotations/clang/PrivateCopies.h"
#include "annotations/clang/Rewriter.h"

using namespace clang;
using namespace kfe;

static Expr *fold(ASTBuilder &Builder, ReductionOperator Operator, Expr *Left,
                  Expr *Right) {
  const QualType Type = Left->getType();
  auto Apply = [&](BinaryOperatorKind Operation) {
    ASTContext &Context = Builder.context();
    if (!Context.isPromotableIntegerType(Type))
      return Builder.binary(Operation, Left, Right);
    const QualType Wide = Context.getPromotedIntegerType(Type);
    return Builder.convert(
        Builder.binary(Operation, Builder.convert(Left, Wide, CK_IntegralCast),
                       Builder.convert(Right, Wide, CK_IntegralCast)),
        Type, CK_IntegralCast);
  };
  Expr *No = Builder.constant(0, Type), *Yes = Builder.constant(1, Type);
  switch (Operator) {
  case ReductionOperator::Add:
    return Apply(BO_Add);
  case ReductionOperator::Multiply:
    return Apply(BO_Mul);
  case ReductionOperator::And:
    return Apply(BO_And);
  case ReductionOperator::Or:
    return Apply(BO_Or);
  case ReductionOperator::Xor:
    return Apply(BO_Xor);
  case ReductionOperator::Max:
    return Builder.choose(Apply(BO_GT), Left, Right);
  case ReductionOperator::Min:
    return Builder.choose(Apply(BO_LT), Left, Right);
  case ReductionOperator::LogicalAnd:
    return Builder.choose(Left, Builder.choose(Right, Yes, No), No);
  case ReductionOperator::LogicalOr:
    return Builder.choose(Left, Yes, Builder.choose(Right, Yes, No));
  }
  llvm_unreachable("unknown operator");
}

/// An array is not set aside, so an assignment loses what the element had.
static void warnOfAssignments(ASTBuilder &Builder, const VarDecl *Array,
                              Stmt *Region, bool IsIdempotent) {
  forEachStmt(Region, [&](Stmt *S) {
    auto *Assignment = dyn_cast<BinaryOperator>(S);
    if (!Assignment || Assignment->getOpcode() != BO_Assign ||
        variableOf(Assignment->getLHS()) != Array)
      return;
    Expr *Value = Assignment->getRHS();
    // `if (e > a[k]) a[k] = e` is an update.
    bool IsUpdate = IsIdempotent && !Value->isEvaluatable(Builder.context());
    forEachStmt(Value, [&](Stmt *Part) {
      const auto *Name = dyn_cast<DeclRefExpr>(Part);
      IsUpdate |= Name && Name->getDecl() == Array;
    });
    if (!IsUpdate)
      Builder.warning(Assignment->getOperatorLoc(),
                      "this replaces the element's value from before the "
                      "reduction; assign it before the construct, or update it "
                      "with the reduction's operator");
  });
}

void kfe::reduceOverGang(MapMarkers &Around, Expr *Listed,
                         ReductionOperator Operator, Stmt *Region) {
  using enum ReductionOperator;
  ASTBuilder &Builder = Around.Builder;
  // With these, the old value can stay, and count twice.
  const bool IsIdempotent = !llvm::is_contained({Add, Multiply, Xor}, Operator);
  Listed = Listed->IgnoreParens();
  if (!isa<DeclRefExpr, MemberExpr>(Listed) ||
      !Listed->getType()->isRealType()) {
    if (const VarDecl *Array = variableOf(Listed))
      warnOfAssignments(Builder, Array, Region, IsIdempotent);
    return;
  }
  Expr *Before = Around.saved(Builder.read(Listed));
  if (!IsIdempotent)
    Around.Before.push_back(Builder.assign(
        Listed, Builder.constant(Operator == Multiply, Before->getType())));
  Around.After.insert(Around.After.begin(),
                      Builder.assign(Listed, fold(Builder, Operator, Before,
                                                  Builder.read(Listed))));
}
