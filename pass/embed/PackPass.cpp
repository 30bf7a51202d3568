// kfe-pack: a loop's tables are mostly zeros and pointers, and each pointer
// needs a relocation. This moves all the constants that a module's loops lead
// to into one kfe_pack, which libkfe expands if it ever needs them.

#include "pass/embed/PackPass.h"
#include "pass/ir/Descriptors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

namespace {

class Packer {
public:
  /// Returns the byte at which the pack has a copy of \p Table.
  uint64_t add(GlobalVariable &Table);
  GlobalVariable *define(Module &M) const;
  /// Erases the originals, unless other code uses them.
  void eraseTables();

private:
  void fill(size_t Slot, Constant &Contents);

  /// No table is at 0, which stands for null.
  SmallVector<uint64_t, 0> Slots = {0};
  SmallVector<uint8_t, 0> Kinds = {KFE_SLOT_DATA};
  MapVector<GlobalVariable *, uint64_t> Places;
  SmallVector<Constant *> Externals;
  DenseMap<Constant *, uint64_t> ExternalIndices;
};

} // namespace

/// Bundles have a section, in which tools look for them.
static GlobalVariable *asTable(Constant *Pointer) {
  auto *Table = dyn_cast<GlobalVariable>(Pointer);
  return Table && Table->isConstant() && Table->hasPrivateLinkage() &&
                 !Table->hasSection()
             ? Table
             : nullptr;
}

void Packer::fill(size_t Slot, Constant &Contents) {
  if (Contents.isNullValue())
    return;
  if (auto *Number = dyn_cast<ConstantInt>(&Contents)) {
    Slots[Slot] = Number->getZExtValue();
  } else if (auto *Bytes = dyn_cast<ConstantDataArray>(&Contents)) {
    copy(Bytes->getRawDataValues(), reinterpret_cast<char *>(&Slots[Slot]));
  } else if (isa<ConstantStruct>(Contents)) {
    for (Value *Field : Contents.operand_values())
      fill(Slot++, *cast<Constant>(Field));
  } else if (GlobalVariable *Table = asTable(&Contents)) {
    const uint64_t Place = add(*Table);
    Slots[Slot] = Place - 8 * Slot;
    Kinds[Slot] = KFE_SLOT_INTERNAL;
  } else {
    auto [Index, IsNew] =
        ExternalIndices.try_emplace(&Contents, Externals.size());
    if (IsNew)
      Externals.push_back(&Contents);
    Slots[Slot] = Index->second;
    Kinds[Slot] = KFE_SLOT_EXTERNAL;
  }
}

uint64_t Packer::add(GlobalVariable &Table) {
  const size_t First = Slots.size();
  if (auto [Known, IsNew] = Places.try_emplace(&Table, 8 * First); !IsNew)
    return Known->second;
  const uint64_t Bytes =
      Table.getDataLayout().getTypeAllocSize(Table.getValueType());
  Slots.resize(First + divideCeil(Bytes, 8));
  Kinds.resize(Slots.size(), KFE_SLOT_DATA);
  fill(First, *Table.getInitializer());
  return 8 * First;
}

GlobalVariable *Packer::define(Module &M) const {
  SmallVector<uint8_t, 0> Image(
      reinterpret_cast<const uint8_t *>(Slots.begin()),
      reinterpret_cast<const uint8_t *>(Slots.end()));
  append_range(Image, Kinds);
  return definePack(M, Image, Slots.size(), Externals);
}

void Packer::eraseTables() {
  // A table was added before those that it points to.
  for (GlobalVariable *Table : Places.keys()) {
    Table->removeDeadConstantUsers();
    if (Table->use_empty())
      Table->eraseFromParent();
  }
}

static bool canPack(const GlobalVariable &Global) {
  if (!isLoop(Global) || !fieldOf(Global, &kfe_loop::pack)->isNullValue())
    return false;
  // kfe-embed may have yet to define its program.
  bool HasOnlyTables = true;
  forEachPackedField([&](auto Field) {
    Constant *Pointer = fieldOf(Global, Field);
    HasOnlyTables &= Pointer->isNullValue() || asTable(Pointer);
  });
  return HasOnlyTables;
}

PreservedAnalyses PackPass::run(Module &M, ModuleAnalysisManager &) {
  const SmallVector<GlobalVariable *> Loops(
      make_pointer_range(make_filter_range(M.globals(), canPack)));
  if (Loops.empty())
    return PreservedAnalyses::all();
  Packer Tables;
  Type *Word = Type::getInt64Ty(M.getContext());
  for (GlobalVariable *Loop : Loops)
    forEachPackedField([&](auto Field) {
      if (Constant *Table = fieldOf(*Loop, Field); !Table->isNullValue())
        setField(*Loop, Field,
                 ConstantInt::get(Word, Tables.add(*asTable(Table))));
    });
  GlobalVariable *Pack = Tables.define(M);
  for (GlobalVariable *Loop : Loops)
    setField(*Loop, &kfe_loop::pack, Pack);
  Tables.eraseTables();
  return PreservedAnalyses::none();
}
