#include "pass/embed/Tables.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// The ABI's structs have only 8-byte fields, so a table of them is written as
/// one flat list of fields.
class Table {
public:
  explicit Table(Module &Host) : Host(Host) {}

  void add(uint64_t Number) {
    Fields.push_back(
        ConstantInt::get(Type::getInt64Ty(Host.getContext()), Number));
  }

  void addText(StringRef Text, StringRef Name) {
    Fields.push_back(Text.empty() ? null()
                                  : define(ConstantDataArray::getString(
                                               Host.getContext(), Text),
                                           Name));
  }

  /// Adds a pointer to \p Rows, and then \p Count.
  void addTable(const Table &Rows, uint64_t Count, StringRef Name) {
    Fields.push_back(Count == 0 ? null() : Rows.define(Name));
    add(Count);
  }

  GlobalVariable *define(StringRef Name) const {
    GlobalVariable *Global = define(ConstantStruct::getAnon(Fields), Name);
    Global->setAlignment(Align(8));
    return Global;
  }

private:
  Constant *null() const {
    return ConstantPointerNull::get(PointerType::get(Host.getContext(), 0));
  }

  GlobalVariable *define(Constant *Contents, StringRef Name) const {
    auto *Global =
        new GlobalVariable(Host, Contents->getType(), /*isConstant=*/true,
                           GlobalValue::PrivateLinkage, Contents, Name);
    Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    return Global;
  }

  Module &Host;
  SmallVector<Constant *> Fields;
};

} // namespace

static Table kernelTable(Module &Host, const TranslatedVariant &Variant) {
  Table Kernels(Host);
  for (auto [Kernel, Name] :
       zip_equal(Variant.Kernels, Variant.Code.KernelNames)) {
    Table Parameters(Host);
    for (kfe_parameter P : Kernel.Parameters)
      for (uint64_t Field : {P.kind, P.index, P.size})
        Parameters.add(Field);
    Kernels.addText(Name, "kfe.kernel.name");
    Kernels.addTable(Parameters, Kernel.Parameters.size(), "kfe.parameters");
    for (int64_t Field :
         concat<const int64_t>(Kernel.LevelOfDimension, Kernel.Tile))
      Kernels.add(Field);
    Kernels.add(Kernel.MaxGroupSize);
    for (int64_t Size : Kernel.Group)
      Kernels.add(Size);
  }
  return Kernels;
}

void kfe::defineProgram(GlobalVariable &Program,
                        ArrayRef<TranslatedVariant> Variants,
                        StringRef Refusal) {
  Module &Host = *Program.getParent();
  Table Rows(Host);
  for (const TranslatedVariant &Variant : Variants) {
    const KernelRecord &First = Variant.Kernels.front();
    Rows.addText(Variant.Code.Source, "kfe.source");
    Rows.addTable(kernelTable(Host, Variant), Variant.Kernels.size(),
                  "kfe.kernels");
    Rows.add(First.VariantFlags |
             (Variant.Code.NeedsDouble ? KFE_VARIANT_FP64 : 0) |
             (Variant.Code.NeedsAtomics64 ? KFE_VARIANT_ATOMICS64 : 0));
    Rows.add(First.MaxCopyBytes);
  }
  Table Fields(Host);
  Fields.addText(Refusal, "kfe.refusal");
  Fields.addTable(Rows, Variants.size(), "kfe.variants");
  GlobalVariable *Definition = Fields.define("");
  Definition->takeName(&Program);
  Program.replaceAllUsesWith(Definition);
  Program.eraseFromParent();
}
