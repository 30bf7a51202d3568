// Replaces each vector that OpenCL C lacks, for its length or its elements, by
// its lanes. It also packs and unpacks the bits of masks.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Splitter.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace kfe::legalise {

namespace {

class Scalariser : public Splitter {
public:
  using Splitter::Splitter;

private:
  bool isSplit(const Type *T) const override {
    return T->isVectorTy() && !isLegalType(T);
  }

  bool replaces(const Instruction &I) const override {
    auto IsOdd = [](const Type *T) { return isMask(T) || !isLegalType(T); };
    if (isa<BitCastInst>(I))
      return IsOdd(I.getType()) || IsOdd(I.getOperand(0)->getType());
    if (isa<LoadInst, StoreInst>(I) && isMask(getLoadStoreType(&I)))
      return true;
    return Splitter::replaces(I);
  }

  Parts splitConstant(Constant &C) override { return extractAll(&C); }

  Parts extractAll(Value *Vector) {
    Parts Lanes;
    for (unsigned Lane : seq(laneCount(Vector->getType())))
      Lanes.push_back(B.CreateExtractElement(Vector, Lane));
    return Lanes;
  }

  Parts lanes(Value *V) {
    return V->getType()->isVectorTy() && !isSplit(V->getType()) ? extractAll(V)
                                                                : parts(V);
  }

  /// The parts of a \p T that has these lanes.
  Parts gather(Type *T, const Parts &Lanes) {
    if (!T->isVectorTy() || isSplit(T))
      return Lanes;
    Value *Vector = PoisonValue::get(T);
    for (auto [Lane, Element] : enumerate(Lanes))
      Vector = B.CreateInsertElement(Vector, Element, Lane);
    return {Vector};
  }

  /// The lanes of a \p To with the same bits as the lanes \p From.
  Parts repack(const Parts &From, Type *To) {
    Type *Element = To->getScalarType();
    if (Element == From.front()->getType())
      return From;
    unsigned FromBits = From.front()->getType()->getScalarSizeInBits();
    unsigned ToBits = To->getScalarSizeInBits();
    Parts Lanes;
    for (unsigned Start = 0; Lanes.size() < laneCount(To); Start += ToBits) {
      Value *Bits = B.getIntN(ToBits, 0);
      for (unsigned Done = 0; Done < ToBits;) {
        unsigned Skipped = (Start + Done) % FromBits;
        Value *Piece = B.CreateBitCast(From[(Start + Done) / FromBits],
                                       B.getIntNTy(FromBits));
        Piece =
            B.CreateZExtOrTrunc(B.CreateLShr(Piece, Skipped), Bits->getType());
        Bits = B.CreateOr(Bits, B.CreateShl(Piece, Done));
        Done += FromBits - Skipped;
      }
      Lanes.push_back(B.CreateBitCast(Bits, Element));
    }
    return Lanes;
  }

  Parts access(Instruction &I) {
    Type *T = getLoadStoreType(&I);
    uint64_t Bits = Layout.getTypeSizeInBits(T->getScalarType());
    // Lanes that are not whole bytes lie packed, as one integer would.
    Type *Stored = Bits % 8 == 0 ? T : B.getIntNTy(Bits * laneCount(T));
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      for (auto [Lane, Part] :
           enumerate(repack(lanes(Store->getValueOperand()), Stored)))
        storePart(*Store, Part, Lane * Bits / 8);
      return {};
    }
    Parts Loaded;
    for (unsigned Lane : seq(laneCount(Stored)))
      Loaded.push_back(loadPart(cast<LoadInst>(I), Stored->getScalarType(),
                                Lane * Bits / 8));
    return repack(Loaded, T);
  }

  Parts lowerToLanes(Instruction &I) {
    if (isa<LoadInst, StoreInst>(I))
      return access(I);
    SmallVector<Parts> Operands =
        map_to_vector(I.operands(), [&](Value *V) { return lanes(V); });
    if (isa<BitCastInst>(I))
      return repack(Operands[0], I.getType());
    if (isa<ExtractElementInst, InsertElementInst>(I)) {
      Value *&Lane =
          Operands[0][cast<ConstantInt>(Operands.back()[0])->getZExtValue()];
      if (isa<ExtractElementInst>(I))
        return {Lane};
      Lane = Operands[1][0];
      return Operands[0];
    }
    Parts Lanes;
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
      append_range(Operands[0], Operands[1]);
      for (int Index : Shuffle->getShuffleMask())
        Lanes.push_back(Index < 0
                            ? PoisonValue::get(I.getType()->getScalarType())
                            : Operands[0][Index]);
      return Lanes;
    }
    for (unsigned Lane : seq(laneCount(I.getType())))
      Lanes.push_back(applyTo(I, I.getType()->getScalarType(),
                              map_to_vector(Operands, [&](const Parts &P) {
                                return P[P.size() > 1 ? Lane : 0];
                              })));
    return Lanes;
  }

  std::optional<Parts> lower(Instruction &I) override {
    return gather(I.getType(), lowerToLanes(I));
  }
};

} // namespace

Error scalarise(Module &M) { return Scalariser(M).run(); }

} // namespace kfe::legalise
