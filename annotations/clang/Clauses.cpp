#include "annotations/clang/Clauses.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace kfe;

/// The object or the section's base that the user wrote.
static const Expr *writtenBase(const Item &Memory) {
  const Expr *Base = Memory.Operand;
  if (!Memory.Count)
    return Base;
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Base))
    Base = Subscript->getLHS();
  else if (const auto *Call =
               dyn_cast<CXXOperatorCallExpr>(Base->IgnoreImplicit()))
    Base = Call->getArg(0);
  return Base->IgnoreParenImpCasts();
}

static std::string nameOf(const Item &Memory, const ASTContext &Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  writtenBase(Memory)->printPretty(Stream, nullptr, Policy);
  return Name;
}

static bool reject(ASTBuilder &Builder, const Item &Memory,
                   const Twine &Problem) {
  Builder.error(writtenBase(Memory)->getBeginLoc(),
                "'" + nameOf(Memory, Builder.context()) + "' in '" +
                    spelling(Memory.Clause) + "' " + Problem);
  return false;
}

/// The name of \p Type's template, if that is in namespace std.
static StringRef standardTemplate(QualType Type) {
  const auto *Record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  return Record && Record->isInStdNamespace() ? Record->getName() : "";
}

static QualType firstTemplateArgument(QualType Type) {
  return cast<ClassTemplateSpecializationDecl>(Type->getAsCXXRecordDecl())
      ->getTemplateArgs()[0]
      .getAsType();
}

static bool isAddressable(const Expr *Object) {
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Object)) {
    const auto *Variable = dyn_cast<VarDecl>(Reference->getDecl());
    if (Variable && Variable->getStorageClass() == SC_Register &&
        Variable->hasGlobalStorage())
      return false;
  }
  return Object->isLValue() && Object->getObjectKind() == OK_Ordinary &&
         !Object->getType()->isFunctionType();
}

static bool checkSection(ASTBuilder &Builder, const Item &Memory) {
  static constexpr StringRef Scattered[] = {"deque", "map", "unordered_map"};
  if (!isAddressable(Memory.Operand) ||
      llvm::is_contained(Scattered,
                         standardTemplate(writtenBase(Memory)->getType())))
    return reject(Builder, Memory,
                  "is not contiguous; a section needs an array, a pointer or "
                  "a container such as std::vector");
  if (Memory.Operand->getType()->isIncompleteType())
    return reject(Builder, Memory,
                  "has elements of unknown size; cast it to the right type");
  for (const Expr *Bound : {Memory.Start, Memory.Count})
    if (!Bound->getType()->isIntegerType())
      return reject(Builder, Memory, "needs an integer start and count");
  return true;
}

static bool checkObject(ASTBuilder &Builder, const Item &Memory) {
  QualType Type = Memory.Operand->getType();
  if (!isAddressable(Memory.Operand))
    return reject(Builder, Memory,
                  "has no address; list a variable or a section");
  bool HidesElements = Type->isPointerType() ||
                       standardTemplate(Type) == "span" ||
                       (Type->isRecordType() &&
                        !Type.isTriviallyCopyableType(Builder.context()));
  if (Type->isIncompleteType() ||
      (HidesElements && Memory.Clause != ClauseKind::Private))
    return reject(Builder, Memory,
                  "has no known size; write a section, as in '" +
                      nameOf(Memory, Builder.context()) + "[0:n]'");
  if (HidesElements && !Type.isTriviallyCopyableType(Builder.context()))
    return reject(Builder, Memory,
                  "cannot be copied as plain bytes; use a fixed-size array");
  return true;
}

/// Whether a subscript or bound in \p Part uses the comma operator, as `a[0,
/// n]` does.
static bool hasComma(const Expr *Part) {
  Part = Part ? Part->IgnoreImplicit() : nullptr;
  if (const auto *Subscript = dyn_cast_or_null<ArraySubscriptExpr>(Part))
    return hasComma(Subscript->getLHS()) || hasComma(Subscript->getRHS());
  if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Part))
    return llvm::any_of(Call->arguments(), hasComma);
  if (const auto *Member = dyn_cast_or_null<MemberExpr>(Part))
    return hasComma(Member->getBase());
  if (const auto *Brackets = dyn_cast_or_null<ParenExpr>(Part))
    return hasComma(Brackets->getSubExpr());
  const auto *Operator = dyn_cast_or_null<BinaryOperator>(Part);
  return Operator && Operator->isCommaOp();
}

static bool holdsArray(QualType Type) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  return Type->isArrayType() ||
         (Record && llvm::any_of(Record->fields(), [](const FieldDecl *Field) {
            return holdsArray(Field->getType());
          }));
}

/// IR has the type of a variable, but only the size of a member or of what a
/// reference names. A small array there would look like a scalar.
static bool looksLikeScalar(const Expr &Array, const ASTContext &Context) {
  const auto *Named = dyn_cast<DeclRefExpr>(Array.IgnoreParens());
  if (Named && !Named->refersToEnclosingVariableOrCapture() &&
      !Named->getDecl()->getType()->isReferenceType())
    return false;
  return holdsArray(Array.getType()) &&
         size_t(Context.getTypeSizeInChars(Array.getType()).getQuantity()) <=
             sizeof(double);
}

bool kfe::appendSection(ASTBuilder &Builder, const Item &Memory,
                        MarkerArguments &Arguments) {
  if (hasComma(Memory.Operand) || hasComma(Memory.Start) ||
      hasComma(Memory.Count))
    return reject(Builder, Memory,
                  "has a comma in its brackets; a section is a[start:count]");
  if (!(Memory.Count ? checkSection : checkObject)(Builder, Memory))
    return false;
  Expr *Base = Builder.asPointer(Builder.addressOf(Memory.Operand));
  Expr *Start = Builder.number(0), *Count = Builder.number(1);
  if (Memory.Count) {
    Start = Builder.asNumber(Memory.Start);
    Count = Builder.asNumber(Memory.Count);
    // An empty container has no element 0, and may assert as much.
    if (!isa<ArraySubscriptExpr>(Memory.Operand))
      Base = Builder.unlessEmpty(Count, Base);
  }
  // Only a variable's own name says that all of it is private.
  std::string Name = nameOf(Memory, Builder.context());
  if (Memory.Clause == ClauseKind::Private &&
      (Memory.Count || looksLikeScalar(*Memory.Operand, Builder.context())))
    Name += "[:]";
  Arguments.append({Builder.text(Name), Base, Start, Count,
                    Builder.sizeOf(Memory.Operand->getType())});
  return true;
}

bool kfe::appendReduction(ASTBuilder &Builder, const Item &Memory,
                          MarkerArguments &Arguments) {
  using enum ReductionOperator;
  ASTContext &Context = Builder.context();
  QualType Whole = Memory.Operand->getType();
  QualType Element = Context.getBaseElementType(Whole);
  if (Element.isConstQualified())
    return reject(Builder, Memory, "is const");
  while (standardTemplate(Element) == "array")
    Element = Context.getBaseElementType(firstTemplateArgument(Element));
  bool IsScalar = !Memory.Count && Context.hasSameType(Element, Whole);

  ReductionOperator Operator = Memory.Operator;
  const auto *Complex = Element->getAs<ComplexType>();
  if (Complex || standardTemplate(Element) == "complex") {
    if (Operator != Add)
      return reject(Builder, Memory, "is complex, so the operator must be '+'");
    Element =
        Complex ? Complex->getElementType() : firstTemplateArgument(Element);
  }
  bool IsFloat = Element->isRealFloatingType();
  if (!IsFloat && !Element->isIntegralOrEnumerationType())
    return reject(Builder, Memory, "must hold numbers");
  if (IsFloat && (Operator == And || Operator == Or || Operator == Xor))
    return reject(Builder, Memory, "must hold integers for a bitwise operator");
  // A bool saturates where its byte would count on.
  if (Element->isBooleanType() && Operator == Add)
    Operator = LogicalOr;

  uint64_t Bits = IsFloat ? llvm::APFloat::SemanticsToEnum(
                                Context.getFloatTypeSemantics(Element))
                          : Context.getTypeSize(Element);
  Arguments.append(
      {Builder.number(unsigned(Operator)), Builder.number(IsFloat),
       Builder.number(Bits),
       Builder.number(!Element->isUnsignedIntegerOrEnumerationType()),
       Builder.number(IsScalar)});
  return true;
}

void kfe::appendPlace(ASTBuilder &Builder, SourceLocation Location,
                      MarkerArguments &Arguments) {
  const ASTContext &Context = Builder.context();
  PresumedLoc Place = Context.getSourceManager().getPresumedLoc(Location);
  SmallString<128> File(Place.getFilename());
  Context.getLangOpts().remapPathPrefix(File);
  Arguments.append({Builder.text(File), Builder.number(Place.getLine()),
                    Builder.number(Place.getColumn())});
}

std::optional<uint64_t> kfe::positiveConstant(ASTBuilder &Builder,
                                              const Item &Argument) {
  Expr::EvalResult Result;
  if (Argument.Operand->EvaluateAsInt(Result, Builder.context()) &&
      Result.Val.getInt().isStrictlyPositive())
    return Result.Val.getInt().getLimitedValue();
  Builder.error(Argument.Operand->getBeginLoc(),
                "'" + spelling(Argument.Clause) +
                    "' needs a positive integer constant");
  return std::nullopt;
}
