// A section that is not mapped is merely copied more often. So where a clause
// has a form that is not followed here, mapping ends, for all sections.

#include "annotations/clang/MapMarkers.h"
#include "annotations/Markers.h"
#include "annotations/clang/Clauses.h"
#include "annotations/clang/Rewriter.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ExprOpenMP.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace kfe;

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
  return isa<CXXThisExpr>(Item) ||
         (Name && !Name->getDecl()->getType()->isReferenceType() &&
          Item->getType()->isScalarType());
}

std::optional<uint64_t> kfe::valueOf(const Expr *Bound, uint64_t IfAbsent,
                                     const ASTContext &Context) {
  if (!Bound)
    return IfAbsent;
  std::optional<llvm::APSInt> Value = Bound->getIntegerConstantExpr(Context);
  return Value ? std::optional(Value->getLimitedValue()) : std::nullopt;
}

static bool hasStride(const ArraySectionExpr &Section) {
  return Section.isOMPArraySection() && Section.getStride();
}

static bool isWhole(const ArraySectionExpr &Section,
                    const ASTContext &Context) {
  const ConstantArrayType *Row = Context.getAsConstantArrayType(
      ArraySectionExpr::getBaseOriginalType(Section.getBase()));
  return Row && !hasStride(Section) && Section.getColonLocFirst().isValid() &&
         valueOf(Section.getLowerBound(), 0, Context) == 0 &&
         valueOf(Section.getLength(), Row->getZExtSize(), Context) ==
             Row->getZExtSize();
}

std::optional<MappedSection> MapMarkers::sectionOf(Expr *Item) {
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
  if (hasSection(Base) || hasStride(*Section) ||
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

Expr *MapMarkers::saved(Expr *Value) {
  if (Condition)
    Value = Builder.choose(
        Condition, Value,
        Value->getType()->isPointerType() ? Builder.null() : Builder.number(0));
  VarDecl *Variable = Builder.variable(Value);
  Before.push_back(Builder.declare(Variable));
  return Builder.read(Builder.refer(Variable));
}

/// The end of a region unmaps what its start has mapped.
MappedSection MapMarkers::saved(const MappedSection &Section) {
  return {saved(Section.Base), saved(Section.Start), saved(Section.Count),
          Section.Element, Section.IsPartOfObject};
}

Stmt *MapMarkers::mark(DataDirective::Kind Action, const MappedSection &Section,
                       Direction Way) {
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

void MapMarkers::endAllMappings() {
  Before.push_back(mark(DataDirective::Delete,
                        {Builder.null(), Builder.number(0),
                         Builder.number(INT64_MAX), Builder.context().CharTy}));
}

void MapMarkers::skip(const Mapping &How) {
  // Leaving out both ends of a region changes nothing else.
  if (!How.Maps || How.IsAlways)
    endAllMappings();
}

void MapMarkers::map(Expr *Item, const Mapping &How) {
  if (isScalarVariable(Item))
    return;
  std::optional<MappedSection> Found = sectionOf(Item);
  if (!Found)
    return skip(How);
  const MappedSection Section = saved(*Found);
  if (How.Maps)
    Before.push_back(mark(DataDirective::Map, Section));
  if (How.Maps && How.IsTo && How.IsAlways)
    Before.push_back(mark(DataDirective::MapTo, Section));
  if (How.Unmaps && How.IsFrom && How.IsAlways)
    After.push_back(mark(DataDirective::MapFrom, Section));
  if (How.Unmaps)
    (How.IsFrom ? Last : After)
        .push_back(mark(
            How.IsFinal ? DataDirective::Delete : DataDirective::Unmap, Section,
            How.IsFrom ? Direction::Out
            : How.IsTo ? Direction::In
                       : Direction::Scratch));
}

void MapMarkers::update(Expr *Item, DataDirective::Kind Action) {
  if (isScalarVariable(Item))
    return;
  if (std::optional<MappedSection> Section = sectionOf(Item))
    Before.push_back(mark(Action, saved(*Section)));
  else
    endAllMappings();
}

void MapMarkers::lendToHost(Expr *Address) {
  const MappedSection Whole =
      saved({Builder.asPointer(Address), Builder.number(0),
             Builder.number(INT64_MAX), Builder.context().CharTy});
  Before.push_back(mark(DataDirective::MapFrom, Whole));
  // The region may have had launches too.
  After.append(
      {mark(DataDirective::MapFrom, Whole), mark(DataDirective::MapTo, Whole)});
}

void MapMarkers::mapDeclaredVariables(
    Stmt *Region, llvm::function_ref<bool(VarDecl *)> IsDeclared) {
  llvm::SetVector<VarDecl *> Variables;
  forEachStmt(Region, [&](Stmt *S) {
    auto *Name = dyn_cast<DeclRefExpr>(S);
    auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (Variable && Variable->isFileVarDecl() &&
        Variable->getType()->isConstantArrayType() &&
        !Variable->getType().isConstant(Builder.context()) &&
        IsDeclared(Variable))
      Variables.insert(Variable);
  });
  for (VarDecl *Variable : Variables)
    Before.push_back(
        mark(DataDirective::Map, *sectionOf(Builder.refer(Variable))));
}

Stmt *MapMarkers::around(Stmt *Region) {
  Before.append({Builder.marker(marker::Target, {}), Region});
  Before.append(After);
  Before.append(Last);
  return Builder.block(Before);
}
