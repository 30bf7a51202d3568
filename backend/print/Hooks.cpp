// A program with hooks is the plain program with macros wherever some driver
// needs other text. Unless the runtime defines them first, they expand to the
// plain program, so they cost a sound driver nothing. docs/backend.md says what
// each stands for.

#include "backend/LegalIR.h"
#include "backend/print/Printer.h"

using namespace llvm;

namespace kfe {

StringRef defaultHooks() {
  return R"(#ifndef KFE_OPAQUE
#define KFE_OPAQUE
#endif
#ifndef KFE_FOR
#define KFE_FOR(start, test, step) for (start; test; step)
#define KFE_DO do
#define KFE_WHILE while
#define KFE_BREAK break
#endif
#ifndef KFE_ENTRY
#define KFE_ENTRY(name, parameters, arguments)
#endif
)";
}

Expr Expressions::opaque(const Expr &E) const {
  return Style == Dialect::Hooked ? call("KFE_OPAQUE", {E.Text}, E.Type) : E;
}

/// With every source of a floating-point number marked, none is a constant.
Expr Expressions::opaqueIfReal(const Expr &E) const {
  return E.Type.IR->isFPOrFPVectorTy() ? opaque(E) : E;
}

/// \p Cast, which is \p Source converted.
Expr Expressions::markCast(const Expr &Cast, const CType &Source) const {
  auto Bits = [](const CType &T) {
    return T.MaskBits ? T.MaskBits : T.IR->getScalarSizeInBits();
  };
  if (!Source.IR->isIntOrIntVectorTy())
    return Cast;
  bool ExtendsSign = !Source.Unsigned && Bits(Cast.Type) >= 32 &&
                     Bits(Source) < Bits(Cast.Type);
  return ExtendsSign ? opaque(Cast) : opaqueIfReal(Cast);
}

/// \p Arm of a `?:`, which C would widen unasked.
Expr Expressions::markPromotion(const Expr &Arm) {
  if (Style == Dialect::Plain || !isPromoted(Arm.Type.IR))
    return Arm;
  return castTo({Type::getInt32Ty(Arm.Type.IR->getContext())}, Arm);
}

} // namespace kfe
