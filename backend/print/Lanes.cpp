// Expressions that take vectors apart and put them together.

#include "backend/LegalIR.h"
#include "backend/print/Expressions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace kfe {

/// A scalar, or one lane of a vector. With no source, any value will do.
struct Expressions::Lane {
  const Value *Source = nullptr;
  unsigned Index = 0;
};

static unsigned constantIndex(const Value *Index) {
  return cast<ConstantInt>(Index)->getZExtValue();
}

static std::string swizzle(const Expr &Vector, ArrayRef<unsigned> Indices) {
  std::string Text = Vector.at(Precedence::Postfix);
  unsigned Half = laneCount(Vector.Type.IR) / 2;
  if (Half > 1 && equal(Indices, seq(0U, Half)))
    return Text + ".lo";
  if (Half > 1 && equal(Indices, seq(Half, 2 * Half)))
    return Text + ".hi";
  Text += ".s";
  for (unsigned Index : Indices)
    Text += hexdigit(Index, /*LowerCase=*/true);
  return Text;
}

Expr Expressions::extraction(const ExtractElementInst &I) {
  Expr Vector = value(I.getVectorOperand());
  Expr Element{swizzle(Vector, {constantIndex(I.getIndexOperand())}),
               {I.getType(), Vector.Type.Unsigned}};
  if (!Vector.Type.MaskBits)
    return Element;
  return infix(Element, "!=", {"0", Element.Type}, Element.Type);
}

Expr Expressions::insertion(const InsertElementInst &I) {
  SmallVector<Lane, 16> Lanes(laneCount(I.getType()));
  const Value *Rest = &I;
  do {
    const auto *Insert = cast<InsertElementInst>(Rest);
    Lane &Slot = Lanes[constantIndex(Insert->getOperand(2))];
    if (!Slot.Source)
      Slot.Source = Insert->getOperand(1);
    Rest = Insert->getOperand(0);
  } while (isa<InsertElementInst>(Rest) && Vars.isNested(Rest));
  for (auto [Index, Slot] : enumerate(Lanes))
    if (!Slot.Source && !isa<UndefValue>(Rest))
      Slot = {Rest, static_cast<unsigned>(Index)};
  return assemble(I, Lanes);
}

Expr Expressions::shuffle(const ShuffleVectorInst &I) {
  if (const Value *Scalar = getSplatValue(&I);
      Scalar && Vars.isNested(I.getOperand(0)))
    return assemble(I, {Lane{Scalar}});
  int Width = laneCount(I.getOperand(0)->getType());
  SmallVector<Lane, 16> Lanes;
  for (int Index : I.getShuffleMask()) {
    const Value *Source = I.getOperand(Index >= Width);
    if (Index < 0 || isa<UndefValue>(Source))
      Lanes.emplace_back();
    else
      Lanes.push_back({Source, static_cast<unsigned>(Index % Width)});
  }
  return assemble(I, Lanes);
}

/// A vector literal, or a swizzle if that is enough. One lane makes a splat.
Expr Expressions::assemble(const Instruction &I, ArrayRef<Lane> Lanes) {
  CType T = chooseType({&I});
  auto Piece = [&](const Value *Source) {
    CType Own = T;
    Own.IR = Source->getType();
    if (Own.IR->isVectorTy())
      return value(Source, Own);
    Own.MaskBits = 0;
    Expr Scalar = assigned(Source, Own);
    return T.MaskBits
               ? prefix("-", castTo({Type::getInt32Ty(I.getContext())}, Scalar))
               : Scalar;
  };

  SmallVector<std::string> Pieces;
  while (!Lanes.empty()) {
    const auto *Known = find_if(Lanes, [](Lane L) { return L.Source; });
    const Value *Source = Known == Lanes.end() ? nullptr : Known->Source;
    if (!Source || !Source->getType()->isVectorTy()) {
      Pieces.push_back(Lanes[0].Source ? Piece(Source).Text : "0");
      Lanes = Lanes.drop_front();
      continue;
    }
    ArrayRef<Lane> Run = Lanes.take_while(
        [&](Lane L) { return !L.Source || L.Source == Source; });
    Run = Run.take_front(bit_floor(Run.size()));
    SmallVector<unsigned, 16> Indices;
    unsigned Width = laneCount(Source->getType());
    for (Lane L : Run)
      Indices.push_back(L.Source ? L.Index : Indices.size() % Width);
    Expr Vector = Piece(Source);
    Pieces.push_back(equal(Indices, seq(0U, Width))
                         ? Vector.at(Precedence::Postfix)
                         : swizzle(Vector, Indices));
    if (Run.size() == laneCount(T.IR))
      return {Pieces.front(), T};
    Lanes = Lanes.drop_front(Run.size());
  }
  return {"(" + Types.name(T) + ")(" + join(Pieces, ", ") + ")", T,
          Precedence::Prefix};
}

} // namespace kfe
