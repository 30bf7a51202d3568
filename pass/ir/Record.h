// The structs of libkfe's ABI, as IR. Every field is one 8-byte slot.

#ifndef KFE_PASS_IR_RECORD_H
#define KFE_PASS_IR_RECORD_H

#include "llvm/IR/IRBuilder.h"

namespace kfe {

template <typename Struct, typename Field>
unsigned slotOf(Field Struct::*Member) {
  Struct Probe{};
  return (reinterpret_cast<char *>(&(Probe.*Member)) -
          reinterpret_cast<char *>(&Probe)) /
         8;
}

/// The slots of one \p Struct, set by the names of its fields and otherwise
/// zero. \p Slot is Constant for a table, and Value for a record on the stack.
template <typename Struct, typename Slot = llvm::Constant> class Record {
public:
  explicit Record(llvm::LLVMContext &Context)
      : Word(llvm::Type::getInt64Ty(Context)),
        Slots(sizeof(Struct) / 8, llvm::Constant::getNullValue(Word)) {}

  /// \p Element indexes a field that is an array.
  template <typename Field>
  Record &set(Field Struct::*Member, Slot *Contents, unsigned Element = 0) {
    assert(Element < sizeof(Field) / 8 && "past the end of the field");
    Slots[slotOf(Member) + Element] = Contents;
    return *this;
  }
  template <typename Field>
  Record &set(Field Struct::*Member, uint64_t Number, unsigned Element = 0) {
    return set(Member, llvm::ConstantInt::get(Word, Number), Element);
  }

  llvm::ArrayRef<Slot *> slots() const { return Slots; }

private:
  llvm::Type *Word;
  llvm::SmallVector<Slot *, 8> Slots;
};

inline llvm::Value *slotAddress(llvm::IRBuilderBase &B, llvm::Value *Slots,
                                unsigned Slot) {
  return B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Slots, Slot);
}

inline llvm::Value *loadSlot(llvm::IRBuilderBase &B, llvm::Type *T,
                             llvm::Value *Slots, unsigned Slot) {
  return B.CreateAlignedLoad(T, slotAddress(B, Slots, Slot), llvm::Align(8));
}

} // namespace kfe

#endif // KFE_PASS_IR_RECORD_H
