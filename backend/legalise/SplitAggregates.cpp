// Replaces each struct or array value by its scalars and vectors.

#include "backend/legalise/Passes.h"
#include "backend/legalise/Splitter.h"

using namespace llvm;

namespace kfe::legalise {

namespace {

class AggregateSplitter : public Splitter {
public:
  using Splitter::Splitter;

private:
  struct Leaf {
    Type *T;
    uint64_t Offset;
  };

  bool isSplit(const Type *T) const override { return T->isAggregateType(); }

  static uint64_t fieldCount(const Type *T) {
    return T->isStructTy() ? T->getStructNumElements()
                           : T->getArrayNumElements();
  }

  SmallVector<Leaf> leaves(Type *T, uint64_t Offset = 0) const {
    if (!isSplit(T))
      return {{T, Offset}};
    SmallVector<Leaf> All;
    for (unsigned N : seq(fieldCount(T))) {
      Type *Field = ExtractValueInst::getIndexedType(T, N);
      auto *Struct = dyn_cast<StructType>(T);
      uint64_t Start = Struct
                           ? Layout.getStructLayout(Struct)->getElementOffset(N)
                           : N * Layout.getTypeAllocSize(Field);
      append_range(All, leaves(Field, Offset + Start));
    }
    return All;
  }

  /// How many leaves of \p T come before the field at \p Path.
  size_t leavesBefore(Type *T, ArrayRef<unsigned> Path) const {
    size_t Count = 0;
    for (unsigned Index : Path) {
      for (unsigned N : seq(Index))
        Count += leaves(ExtractValueInst::getIndexedType(T, N)).size();
      T = ExtractValueInst::getIndexedType(T, Index);
    }
    return Count;
  }

  Parts splitConstant(Constant &C) override {
    Parts All;
    for (unsigned N : seq(fieldCount(C.getType())))
      append_range(All, parts(C.getAggregateElement(N)));
    return All;
  }

  std::optional<Parts> lower(Instruction &I) override {
    Parts Result;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      for (Leaf Field : leaves(I.getType()))
        Result.push_back(loadPart(*Load, Field.T, Field.Offset));
      return Result;
    }
    Type *Whole = I.getOperand(0)->getType();
    Parts Fields = parts(I.getOperand(0));
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      for (auto [Field, Part] : zip(leaves(Whole), Fields))
        storePart(*Store, Part, Field.Offset);
      return Result;
    }
    if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
      return Parts(
          ArrayRef(Fields).slice(leavesBefore(Whole, Extract->getIndices()),
                                 leaves(I.getType()).size()));
    if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
      copy(parts(Insert->getInsertedValueOperand()),
           Fields.begin() + leavesBefore(Whole, Insert->getIndices()));
      return Fields;
    }
    return std::nullopt;
  }
};

} // namespace

Error splitAggregates(Module &M) { return AggregateSplitter(M).run(); }

} // namespace kfe::legalise
