#include "annotations/clang/PrivateCopies.h"
#include "annotations/Markers.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;
using namespace kfe;

/// The name of the variable that holds \p Object, or null.
static DeclRefExpr *holderOf(Expr *Object, bool ThroughPointers) {
  Object = Object->IgnoreParenImpCasts();
  Expr *Base = nullptr;
  if (auto *Subscript = dyn_cast<ArraySubscriptExpr>(Object))
    Base = Subscript->getBase();
  else if (auto *Section = dyn_cast<ArraySectionExpr>(Object))
    Base = Section->getBase();
  else if (auto *Member = dyn_cast<MemberExpr>(Object))
    Base = Member->getBase();
  if (!Base)
    return dyn_cast<DeclRefExpr>(Object);
  return ThroughPointers ||
                 !Base->IgnoreParenImpCasts()->getType()->isPointerType()
             ? holderOf(Base, ThroughPointers)
             : nullptr;
}

VarDecl *kfe::variableOf(Expr *Item) {
  DeclRefExpr *Name = holderOf(Item, /*ThroughPointers=*/true);
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

llvm::SmallSetVector<VarDecl *, 8> kfe::writtenVariables(Stmt *Region,
                                                         bool ThroughPointers) {
  llvm::DenseSet<const Stmt *> Reads;
  llvm::SmallSetVector<VarDecl *, 8> Written;
  // A parent is visited before its children.
  forEachStmt(Region, [&](Stmt *S) {
    auto *Load = dyn_cast<ImplicitCastExpr>(S);
    if (Load && Load->getCastKind() == CK_LValueToRValue &&
        !(ThroughPointers && Load->getType()->isPointerType()))
      Reads.insert(holderOf(Load->getSubExpr(), ThroughPointers));
    auto *Name = dyn_cast<DeclRefExpr>(S);
    if (auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
        Variable && !Reads.contains(S))
      Written.insert(Variable);
  });
  return Written;
}

std::optional<Item> kfe::asItem(MapMarkers &Around, ClauseKind Clause,
                                Expr *Written) {
  Written = Written->IgnoreParens();
  if (!isa<ArraySectionExpr>(Written))
    return Item{Clause, {}, Written};
  std::optional<MappedSection> Section = Around.sectionOf(Written);
  if (!Section)
    return std::nullopt;
  ASTBuilder &Builder = Around.Builder;
  Expr *Base = Builder.convert(
      Section->Base, Builder.context().getPointerType(Section->Element),
      CK_BitCast);
  return Item{Clause,
              {},
              Builder.element(Base, Builder.number(0)),
              Around.saved(Section->Start),
              Around.saved(Section->Count)};
}

/// Points \p Own to a block on the heap, as long as the section \p Memory.
static void declareBlock(ASTBuilder &Builder, VarDecl &Own, const Item &Memory,
                         bool IsInitialised,
                         SmallVectorImpl<Stmt *> &Declarations) {
  ASTContext &Context = Builder.context();
  VarDecl *Block = Builder.variable(Builder.null());
  Block->addAttr(CleanupAttr::CreateImplicit(
      Context, Builder.markerFunction(marker::Free, {Context.VoidPtrTy})));
  Expr *Name = Builder.refer(Block);
  Expr *Bytes = Builder.binary(BO_Mul, Memory.Count,
                               Builder.sizeOf(Memory.Operand->getType()));
  Declarations.append(
      {Builder.declare(Block),
       Builder.marker(marker::Allocate,
                      {Builder.asPointer(Builder.addressOf(Name)), Bytes})});
  if (IsInitialised)
    Declarations.push_back(Builder.marker(
        marker::Copy,
        {Builder.read(Name),
         Builder.asPointer(Builder.binary(
             BO_Add, Builder.addressOf(Memory.Operand), Memory.Start)),
         Bytes}));
  Own.setInit(Builder.binary(
      BO_Sub, Builder.convert(Builder.read(Name), Own.getType(), CK_BitCast),
      Memory.Start));
  Declarations.push_back(Builder.declare(&Own));
}

std::optional<PrivateCopy>
kfe::declareCopy(MapMarkers &Around, Expr *Listed, bool IsInitialised,
                 SmallVectorImpl<Stmt *> &Declarations) {
  ASTBuilder &Builder = Around.Builder;
  Expr *Base = Listed->IgnoreParens();
  while (auto *Section = dyn_cast<ArraySectionExpr>(Base))
    Base = Section->getBase()->IgnoreParenImpCasts();
  auto *Name = dyn_cast<DeclRefExpr>(Base);
  auto *Original = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  const bool IsBlock = isa<ArraySectionExpr>(Listed->IgnoreParens()) &&
                       Base->getType()->isPointerType();
  std::optional<Item> Memory =
      asItem(Around, ClauseKind::Private, IsBlock ? Listed : Base);
  if (!Original || !Memory ||
      !Memory->Operand->getType().isTriviallyCopyableType(Builder.context())) {
    Builder.error(
        Listed->getBeginLoc(),
        "this cannot be made private; list a variable or a contiguous "
        "section that can be copied as plain bytes, or declare it "
        "inside the construct");
    return std::nullopt;
  }

  VarDecl *Own = Builder.variableLike(*Original);
  Expr *OwnName = Builder.refer(Own);
  if (IsBlock) {
    declareBlock(Builder, *Own, *Memory, IsInitialised, Declarations);
    Memory->Operand = Builder.element(Builder.read(OwnName), Builder.number(0));
    return PrivateCopy{Original, Own, *Memory};
  }
  Declarations.push_back(Builder.declare(Own));
  if (IsInitialised && Own->getType()->isScalarType())
    Own->setInit(Builder.read(Base));
  else if (IsInitialised)
    Declarations.push_back(Builder.marker(
        marker::Copy, {Builder.asPointer(Builder.addressOf(OwnName)),
                       Builder.asPointer(Builder.addressOf(Base)),
                       Builder.sizeOf(Own->getType())}));
  Memory->Operand = OwnName;
  return PrivateCopy{Original, Own, *Memory};
}
