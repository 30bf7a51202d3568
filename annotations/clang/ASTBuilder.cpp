#include "annotations/clang/ASTBuilder.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace kfe;

ASTBuilder::ASTBuilder(VarDecl &Neighbour)
    : ASTBuilder(*Neighbour.getDeclContext(), Neighbour.getLocation()) {}

ASTBuilder::ASTBuilder(DeclContext &Function, SourceLocation Location)
    : Context(Function.getParentASTContext()), Function(&Function),
      Location(Location) {}

static void report(DiagnosticsEngine &Engine, DiagnosticsEngine::Level Level,
                   SourceLocation At, const Twine &Message) {
  Engine.Report(At, Engine.getCustomDiagID(Level, "kfe: %0")) << Message.str();
}

std::nullptr_t ASTBuilder::error(SourceLocation At, const Twine &Message) {
  report(Context.getDiagnostics(), DiagnosticsEngine::Error, At, Message);
  return nullptr;
}

void ASTBuilder::warning(SourceLocation At, const Twine &Message) {
  report(Context.getDiagnostics(), DiagnosticsEngine::Warning, At, Message);
}

Expr *ASTBuilder::number(uint64_t Value) {
  return IntegerLiteral::Create(Context, llvm::APInt(64, Value),
                                Context.LongLongTy, Location);
}

Expr *ASTBuilder::asNumber(Expr *Integer) {
  return convert(Integer, Context.LongLongTy, CK_IntegralCast);
}

Expr *ASTBuilder::sizeOf(QualType Type) {
  return asNumber(new (Context) UnaryExprOrTypeTraitExpr(
      UETT_SizeOf, Context.getTrivialTypeSourceInfo(Type, Location),
      Context.getSizeType(), Location, Location));
}

Expr *ASTBuilder::text(StringRef Text) {
  QualType Array =
      Context.getStringLiteralArrayType(Context.CharTy, Text.size());
  return asPointer(addressOf(StringLiteral::Create(
      Context, Text, StringLiteralKind::Ordinary, false, Array, Location)));
}

Expr *ASTBuilder::null() {
  return convert(number(0), Context.VoidPtrTy, CK_NullToPointer);
}

Expr *ASTBuilder::asPointer(Expr *Pointer) {
  return convert(Pointer, Context.VoidPtrTy, CK_BitCast);
}

Expr *ASTBuilder::convert(Expr *Value, QualType To, CastKind Kind) {
  return ImplicitCastExpr::Create(Context, To, Kind, Value, nullptr, VK_PRValue,
                                  {});
}

Expr *ASTBuilder::constant(uint64_t Value, QualType Type) {
  return convert(number(Value), Type,
                 Type->isIntegerType() ? CK_IntegralCast
                                       : CK_IntegralToFloating);
}

Expr *ASTBuilder::addressOf(Expr *Object) {
  return UnaryOperator::Create(Context, Object, UO_AddrOf,
                               Context.getPointerType(Object->getType()),
                               VK_PRValue, OK_Ordinary, Location, false, {});
}

Expr *ASTBuilder::dereference(Expr *Pointer) {
  return UnaryOperator::Create(Context, Pointer, UO_Deref,
                               Pointer->getType()->getPointeeType(), VK_LValue,
                               OK_Ordinary, Location, false, {});
}

Expr *ASTBuilder::read(Expr *Object) {
  if (Object->isPRValue())
    return Object;
  return convert(Object, Object->getType().getUnqualifiedType(),
                 CK_LValueToRValue);
}

Expr *ASTBuilder::assign(Expr *Object, Expr *Value) {
  return BinaryOperator::Create(
      Context, Object, Value, BO_Assign, Object->getType(),
      Context.getLangOpts().CPlusPlus ? VK_LValue : VK_PRValue,
      Context.getLangOpts().CPlusPlus ? Object->getObjectKind() : OK_Ordinary,
      Location, {});
}

Expr *ASTBuilder::unlessEmpty(Expr *Count, Expr *Pointer) {
  Expr *HasElements = BinaryOperator::Create(
      Context, Count, number(0), BO_GT, Context.getLogicalOperationType(),
      VK_PRValue, OK_Ordinary, Location, {});
  return choose(HasElements, Pointer, null());
}

Expr *ASTBuilder::choose(Expr *Condition, Expr *IfTrue, Expr *IfFalse) {
  return new (Context)
      ConditionalOperator(Condition, Location, IfTrue, Location, IfFalse,
                          IfTrue->getType(), VK_PRValue, OK_Ordinary);
}

Expr *ASTBuilder::binary(BinaryOperatorKind Operation, Expr *Left,
                         Expr *Right) {
  return BinaryOperator::Create(Context, Left, Right, Operation,
                                Left->getType(), VK_PRValue, OK_Ordinary,
                                Location, {});
}

Expr *ASTBuilder::element(Expr *Pointer, Expr *Index) {
  return new (Context)
      ArraySubscriptExpr(Pointer, Index, Pointer->getType()->getPointeeType(),
                         VK_LValue, OK_Ordinary, Location);
}

Expr *ASTBuilder::refer(VarDecl *Variable) {
  return DeclRefExpr::Create(Context, {}, {}, Variable, false, Location,
                             Variable->getType(), VK_LValue);
}

Expr *ASTBuilder::fullExpression(Expr *Value) {
  if (!Context.getLangOpts().CPlusPlus)
    return Value;
  return ExprWithCleanups::Create(Context, Value, true, {});
}

VarDecl *ASTBuilder::variable(Expr *Initial) {
  QualType Type = Initial->getType();
  auto *Variable = VarDecl::Create(
      Context, Function, Location, Location, &Context.Idents.get("kfe.temp"),
      Type, Context.getTrivialTypeSourceInfo(Type, Location), SC_None);
  Variable->setInit(fullExpression(Initial));
  Variable->setImplicit();
  Variable->setIsUsed();
  Variable->addAttr(NoDebugAttr::CreateImplicit(Context));
  return Variable;
}

VarDecl *ASTBuilder::variableLike(const VarDecl &Model) {
  QualType Type = Model.getType().getNonReferenceType().getUnqualifiedType();
  auto *Variable = VarDecl::Create(
      Context, Function, Location, Location, Model.getIdentifier(), Type,
      Context.getTrivialTypeSourceInfo(Type, Location), SC_None);
  Variable->setIsUsed();
  return Variable;
}

Stmt *ASTBuilder::declare(VarDecl *Variable) {
  return new (Context) DeclStmt(DeclGroupRef(Variable), Location, Location);
}

Stmt *ASTBuilder::block(ArrayRef<Stmt *> Statements) {
  return CompoundStmt::Create(Context, Statements, {}, Location, Location);
}

FunctionDecl *ASTBuilder::markerFunction(StringRef Name,
                                         ArrayRef<QualType> Types) {
  QualType Type = Context.getFunctionType(Context.VoidTy, Types, {});
  auto *Marker = FunctionDecl::Create(
      Context, Context.getTranslationUnitDecl(), Location, Location,
      &Context.Idents.get(Name), Type, nullptr, SC_Extern);
  Marker->setParams(llvm::map_to_vector(Types, [&](QualType Parameter) {
    return ParmVarDecl::Create(Context, Marker, Location, Location, nullptr,
                               Parameter, nullptr, SC_None, nullptr);
  }));
  Marker->setImplicit();
  Marker->addAttr(AsmLabelAttr::CreateImplicit(Context, Name));
  Marker->addAttr(NoThrowAttr::CreateImplicit(Context));
  Marker->addAttr(NoDebugAttr::CreateImplicit(Context));
  return Marker;
}

Stmt *ASTBuilder::marker(StringRef Name, ArrayRef<Expr *> Arguments,
                         Stmt *AtCompileTime) {
  FunctionDecl *Marker =
      markerFunction(Name, llvm::map_to_vector(Arguments, [](Expr *Argument) {
                       return Argument->getType();
                     }));
  Expr *Callee = convert(
      DeclRefExpr::Create(Context, {}, {}, Marker, false, Location,
                          Marker->getType(), VK_LValue),
      Context.getPointerType(Marker->getType()), CK_FunctionToPointerDecay);
  Expr *Call = CallExpr::Create(Context, Callee, Arguments, Context.VoidTy,
                                VK_PRValue, Location, {});
  // `if !consteval` keeps a constexpr function usable in constant expressions.
  return IfStmt::Create(Context, Location, IfStatementKind::ConstevalNegated,
                        nullptr, nullptr, nullptr, Location, Location,
                        fullExpression(Call), Location, AtCompileTime);
}
