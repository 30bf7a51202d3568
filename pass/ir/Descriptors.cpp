#include "pass/ir/Descriptors.h"
#include "kfe/transfers.h"
#include "pass/ir/Iteration.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

static GlobalVariable *defineConstant(Module &M, Constant *Contents,
                                      const Twine &Name) {
  auto *Global =
      new GlobalVariable(M, Contents->getType(), /*isConstant=*/true,
                         GlobalValue::PrivateLinkage, Contents, Name);
  Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return Global;
}

/// For a record in which libkfe keeps state of its own.
static GlobalVariable *defineVariable(Module &M, ArrayRef<Constant *> Slots,
                                      const Twine &Name) {
  Constant *Contents = ConstantStruct::getAnon(Slots);
  auto *Global =
      new GlobalVariable(M, Contents->getType(), /*isConstant=*/false,
                         GlobalValue::InternalLinkage, Contents, Name);
  Global->setAlignment(Align(8));
  return Global;
}

static Constant *orNull(Module &M, Constant *Pointer) {
  return Pointer
             ? Pointer
             : ConstantPointerNull::get(PointerType::get(M.getContext(), 0));
}

/// Null if there are no slots.
static Constant *table(Module &M, ArrayRef<Constant *> Slots,
                       const Twine &Name) {
  if (Slots.empty())
    return orNull(M, nullptr);
  GlobalVariable *Global =
      defineConstant(M, ConstantStruct::getAnon(Slots), Name);
  Global->setAlignment(Align(8));
  return Global;
}

/// Null if no flag is set.
static Constant *flags(Module &M, ArrayRef<uint8_t> Flags, const Twine &Name) {
  if (!is_contained(Flags, 1))
    return orNull(M, nullptr);
  return defineConstant(M, ConstantDataArray::get(M.getContext(), Flags), Name);
}

static GlobalVariable *text(Module &M, StringRef Text, const Twine &Name) {
  return defineConstant(M, ConstantDataArray::getString(M.getContext(), Text),
                        Name);
}

static Constant *textOrNull(Module &M, StringRef Text, const Twine &Name) {
  return Text.empty() ? orNull(M, nullptr) : text(M, Text, Name);
}

static constexpr StringLiteral LoopKey = "kfe.loop";

GlobalVariable *kfe::defineLoop(Module &M, const LoopDescriptor &Loop) {
  assert(Loop.Refusal.empty() != !Loop.Program &&
         "either refused or extracted");
  assert(!Loop.Combine == !Loop.StateCount && "state must be combined");
  LLVMContext &Context = M.getContext();
  StringRef Name = Loop.Name;
  SmallVector<Constant *> Arrays;
  for (auto [ArrayName, Flags] : Loop.Arrays)
    append_range(Arrays,
                 Record<kfe_array>(Context)
                     .set(&kfe_array::name, text(M, ArrayName, Name + ".text"))
                     .set(&kfe_array::flags, Flags)
                     .slots());

  Record<kfe_loop> R(Context);
  R.set(&kfe_loop::abi_version, KFE_ABI_VERSION);
  R.set(&kfe_loop::file, text(M, Loop.Place.File, Name + ".text"));
  R.set(&kfe_loop::line, Loop.Place.Line);
  R.set(&kfe_loop::name, text(M, Name, Name + ".text"));
  R.set(&kfe_loop::refusal, textOrNull(M, Loop.Refusal, Name + ".text"));
  R.set(&kfe_loop::program, orNull(M, Loop.Program));
  R.set(&kfe_loop::levels, Loop.Group.size());
  for (auto [Level, Size] : enumerate(Loop.Group))
    R.set(&kfe_loop::group, Size, Level);
  R.set(&kfe_loop::arrays, table(M, Arrays, Name + ".arrays"));
  R.set(&kfe_loop::array_count, Loop.Arrays.size());
  R.set(&kfe_loop::access_count, Loop.AccessCount);
  R.set(&kfe_loop::scalar_count, Loop.ScalarCount);
  R.set(&kfe_loop::state_count, Loop.StateCount);
  R.set(&kfe_loop::combine, orNull(M, Loop.Combine));
  R.set(&kfe_loop::inspect, orNull(M, Loop.Inspector));
  if (Loop.Inspector)
    R.set(&kfe_loop::inspector_scalars,
          defineConstant(M,
                         ConstantDataArray::get(Context, Loop.InspectorScalars),
                         Name + ".inspected"));
  R.set(&kfe_loop::inspector_percent, Loop.InspectorPercent);
  R.set(&kfe_loop::members, table(M, Loop.Members, Name + ".members"));
  R.set(&kfe_loop::member_count, Loop.Members.size());
  R.set(&kfe_loop::flags, Loop.Flags);
  R.set(&kfe_loop::order_flags, flags(M, Loop.OrderFlags, Name + ".order"));
  GlobalVariable *Defined = defineVariable(M, R.slots(), Name + ".loop");
  Defined->addAttribute(LoopKey);
  return Defined;
}

bool kfe::isLoop(const GlobalVariable &Global) {
  return Global.hasAttribute(LoopKey);
}

void kfe::setSlot(GlobalVariable &Loop, unsigned Slot, Constant *Contents) {
  auto Slots =
      map_to_vector(Loop.getInitializer()->operand_values(), CastTo<Constant>);
  Slots[Slot] = Contents;
  Loop.replaceInitializer(ConstantStruct::getAnon(Slots));
}

void kfe::defineFormula(GlobalVariable &Loop, StringRef Code) {
  assert(fieldOf(Loop, &kfe_loop::formula)->isNullValue() &&
         "a loop has one launcher");
  setField(Loop, &kfe_loop::formula,
           text(*Loop.getParent(), Code, Loop.getName() + ".formula"));
}

GlobalVariable *kfe::loopOf(const Function &Iteration) {
  if (Constant *Program = infoOf(Iteration).Program)
    for (User *Slots : Program->users())
      for (User *Holder : Slots->users())
        if (auto *Loop = dyn_cast<GlobalVariable>(Holder);
            Loop && isLoop(*Loop))
          return Loop;
  return nullptr;
}

GlobalVariable *kfe::declareProgram(Module &M, const Twine &Name) {
  return new GlobalVariable(
      M, ArrayType::get(Type::getInt8Ty(M.getContext()), sizeof(kfe_program)),
      /*isConstant=*/true, GlobalValue::ExternalLinkage, nullptr, Name);
}

static Record<kfe_kernel> describe(Module &M, const KernelRecord &Kernel) {
  SmallVector<Constant *> Parameters;
  for (kfe_parameter P : Kernel.Parameters)
    append_range(Parameters, Record<kfe_parameter>(M.getContext())
                                 .set(&kfe_parameter::kind, P.kind)
                                 .set(&kfe_parameter::index, P.index)
                                 .set(&kfe_parameter::size, P.size)
                                 .slots());
  Record<kfe_kernel> R(M.getContext());
  R.set(&kfe_kernel::name, text(M, Kernel.Name, "kfe.kernel.name"));
  R.set(&kfe_kernel::parameters, table(M, Parameters, "kfe.parameters"));
  R.set(&kfe_kernel::parameter_count, Kernel.Parameters.size());
  R.set(&kfe_kernel::max_iterations_per_unit, Kernel.MaxIterationsPerUnit);
  R.set(&kfe_kernel::few_copy_bytes, Kernel.FewCopyBytes);
  R.set(&kfe_kernel::max_group_size, Kernel.MaxGroupSize);
  R.set(&kfe_kernel::has_group_memory, uint64_t(Kernel.HasGroupMemory));
  if (Kernel.CountLevels)
    R.set(&kfe_kernel::count_levels, Kernel.CountLevels);
  for (unsigned Position : seq<unsigned>(KFE_MAX_LEVELS)) {
    R.set(&kfe_kernel::level_of_dimension, Kernel.LevelOfDimension[Position],
          Position);
    R.set(&kfe_kernel::tile, Kernel.Tile[Position], Position);
    R.set(&kfe_kernel::group, Kernel.Group[Position], Position);
  }
  return R;
}

static Record<kfe_variant> describe(Module &M,
                                    const VariantDescriptor &Variant) {
  SmallVector<Constant *> Kernels;
  for (const KernelRecord &Kernel : Variant.Kernels)
    append_range(Kernels, describe(M, Kernel).slots());
  const KernelRecord &First = Variant.Kernels.front();
  Record<kfe_variant> R(M.getContext());
  R.set(&kfe_variant::source_bytes, Variant.SourceBytes);
  R.set(&kfe_variant::kernels, table(M, Kernels, "kfe.kernels"));
  R.set(&kfe_variant::kernel_count, Variant.Kernels.size());
  R.set(&kfe_variant::flags, First.VariantFlags);
  R.set(&kfe_variant::max_copy_bytes, First.MaxCopyBytes);
  R.set(&kfe_variant::max_reach, First.MaxReach);
  return R;
}

static SmallVector<uint8_t, 0> compress(ArrayRef<uint8_t> Bytes) {
  // Higher levels take far longer, and save little.
  constexpr int Level = 9;
  SmallVector<uint8_t, 0> Stored;
  compression::zstd::compress(Bytes, Stored, Level);
  return Stored;
}

GlobalVariable *kfe::definePack(Module &M, ArrayRef<uint8_t> Image,
                                uint64_t SlotCount,
                                ArrayRef<Constant *> Externals) {
  const auto Stored = compress(Image);
  Record<kfe_pack> R(M.getContext());
  R.set(&kfe_pack::stored,
        defineConstant(M, ConstantDataArray::get(M.getContext(), Stored),
                       "kfe.pack.stored"));
  R.set(&kfe_pack::stored_bytes, Stored.size());
  R.set(&kfe_pack::slot_count, SlotCount);
  R.set(&kfe_pack::externals, table(M, Externals, "kfe.pack.externals"));
  return defineVariable(M, R.slots(), "kfe.pack");
}

static Constant *defineBundle(Module &M, ArrayRef<ProgramDescriptor> Programs) {
  LLVMContext &Context = M.getContext();
  SmallVector<Constant *> Sources;
  std::string Texts;
  for (const ProgramDescriptor &Program : Programs)
    for (const VariantDescriptor &Variant : Program.Variants) {
      Texts += Variant.Shorthand;
      append_range(
          Sources,
          Record<kfe_source>(Context)
              .set(&kfe_source::flags, Variant.Kernels.front().VariantFlags)
              .set(&kfe_source::bytes, Variant.Shorthand.size())
              .slots());
    }
  if (Sources.empty())
    return nullptr;
  const auto Stored = compress(arrayRefFromStringRef(Texts));
  SmallVector<Constant *> Fields(
      Record<kfe_bundle>(Context)
          .set(&kfe_bundle::count, Sources.size() * 8 / sizeof(kfe_source))
          .set(&kfe_bundle::stored_bytes, Stored.size())
          .slots());
  append_range(Fields, Sources);
  Fields.push_back(ConstantDataArray::get(Context, Stored));
  auto *Bundle = cast<GlobalVariable>(table(M, Fields, "kfe.bundle"));
  Bundle->setSection(KFE_KERNEL_SECTION);
  return Bundle;
}

static void defineTogether(Module &M, ArrayRef<ProgramDescriptor> Programs) {
  Constant *Bundle = defineBundle(M, Programs);
  uint64_t Place = 0;
  for (const auto &[Declaration, Variants, Refusal] : Programs) {
    assert(Variants.empty() != Refusal.empty() && "either refused or embedded");
    SmallVector<Constant *> Rows;
    for (const VariantDescriptor &Variant : Variants)
      append_range(Rows, describe(M, Variant)
                             .set(&kfe_variant::bundle, Bundle)
                             .set(&kfe_variant::place_in_bundle, Place++)
                             .slots());
    Record<kfe_program> R(M.getContext());
    R.set(&kfe_program::refusal, textOrNull(M, Refusal, "kfe.refusal"));
    R.set(&kfe_program::variants, table(M, Rows, "kfe.variants"));
    R.set(&kfe_program::variant_count, Variants.size());

    Constant *Definition = table(M, R.slots(), "");
    Definition->takeName(Declaration);
    Declaration->replaceAllUsesWith(Definition);
    Declaration->eraseFromParent();
  }
}

void kfe::definePrograms(Module &M, ArrayRef<ProgramDescriptor> Programs) {
  // libkfe expands a whole bundle for each variant that it needs.
  constexpr size_t FullBundleBytes = 512 << 10;
  while (!Programs.empty()) {
    size_t Count = 0;
    for (size_t Bytes = 0; Count < Programs.size() && Bytes < FullBundleBytes;)
      for (const VariantDescriptor &Variant : Programs[Count++].Variants)
        Bytes += Variant.Shorthand.size();
    defineTogether(M, Programs.take_front(Count));
    Programs = Programs.drop_front(Count);
  }
}

void kfe::defineCheck(GlobalVariable &Loop, Function &Iterate,
                      ArrayRef<kfe_site> Sites,
                      ArrayRef<uint8_t> AddressScalars, bool CountsWork) {
  Module &M = *Loop.getParent();
  std::string Name = (Iterate.getName() + ".data").str();
  StringMap<Constant *> Files;
  SmallVector<Constant *> Rows;
  for (const kfe_site &Site : Sites) {
    Constant *&File = Files[Site.file];
    if (!File)
      File = text(M, Site.file, Name);
    Record<kfe_site> Row(M.getContext());
    for (auto Member : {&kfe_site::array, &kfe_site::flags, &kfe_site::size,
                        &kfe_site::alignment, &kfe_site::depth,
                        &kfe_site::is_address_input, &kfe_site::line})
      Row.set(Member, Site.*Member);
    append_range(Rows, Row.set(&kfe_site::file, File).slots());
  }
  Record<kfe_check> Check(M.getContext());
  Check.set(&kfe_check::sites, table(M, Rows, Name));
  Check.set(&kfe_check::site_count, Sites.size());
  Check.set(&kfe_check::address_scalars, flags(M, AddressScalars, Name));
  Check.set(&kfe_check::iterate, &Iterate);
  Check.set(&kfe_check::counts_work, uint64_t(CountsWork));
  setField(Loop, &kfe_loop::check, table(M, Check.slots(), Name));
}

GlobalVariable *kfe::defineHandover(Module &M, ArrayRef<Constant *> Loops) {
  Record<kfe_handover> R(M.getContext());
  R.set(&kfe_handover::loops, table(M, Loops, "kfe.handover"));
  R.set(&kfe_handover::loop_count, Loops.size());
  return defineVariable(M, R.slots(), "kfe.handover");
}

static constexpr StringLiteral EndOfHostRun = "kfe_end_host_run.if_timing";

void kfe::endHostRun(IRBuilderBase &Builder, GlobalVariable *Loop) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  Function *Guard = M.getFunction(EndOfHostRun);
  if (!Guard) {
    Guard = Function::Create(
        FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), false),
        GlobalValue::InternalLinkage, EndOfHostRun, M);
    Guard->addFnAttr(Attribute::AlwaysInline);
    Guard->setDoesNotThrow();
    IRBuilder<> Body(BasicBlock::Create(M.getContext(), "entry", Guard));
    Body.SetInsertPoint(Body.CreateRetVoid());
    LoadInst *Flag = Body.CreateAlignedLoad(
        Body.getInt64Ty(),
        M.getOrInsertGlobal("kfe_is_timing", Body.getInt64Ty()), Align(8));
    Flag->setAtomic(AtomicOrdering::Monotonic);
    Body.SetInsertPoint(SplitBlockAndInsertIfThen(
        Body.CreateIsNotNull(Flag), Body.GetInsertPoint(), false,
        MDBuilder(M.getContext()).createUnlikelyBranchWeights()));
    callRuntime(Body, "kfe_end_host_run", Body.getVoidTy(), Guard->getArg(0));
  }
  Builder.CreateCall(Guard, orNull(M, Loop));
}

bool kfe::isEndOfHostRun(const Function &F) {
  return F.getName().starts_with(EndOfHostRun);
}

Constant *kfe::fileName(Module &M, StringRef Name) {
  const std::string Key = "kfe.file." + utohexstr(xxh3_64bits(Name));
  GlobalVariable *Known = M.getNamedGlobal(Key);
  return Known ? Known : text(M, Name, Key);
}

GlobalVariable *kfe::defineDirective(Module &M,
                                     const DataDirective &Directive) {
  static_assert(int(DataDirective::Enter) == KFE_DATA_ENTER &&
                int(DataDirective::Exit) == KFE_DATA_EXIT &&
                int(DataDirective::UpdateHost) == KFE_DATA_UPDATE_HOST &&
                int(DataDirective::UpdateDevice) == KFE_DATA_UPDATE_DEVICE &&
                int(DataDirective::Map) == KFE_DATA_MAP &&
                int(DataDirective::Unmap) == KFE_DATA_UNMAP &&
                int(DataDirective::Delete) == KFE_DATA_DELETE &&
                int(DataDirective::MapFrom) == KFE_DATA_MAP_FROM &&
                int(DataDirective::MapTo) == KFE_DATA_MAP_TO);
  static_assert(int(Direction::In) == KFE_IN &&
                int(Direction::Out) == KFE_OUT &&
                int(Direction::InOut) == KFE_INOUT &&
                int(Direction::Scratch) == KFE_SCRATCH);
  Record<kfe_directive> R(M.getContext());
  R.set(&kfe_directive::action, Directive.Action);
  R.set(&kfe_directive::direction, uint64_t(Directive.Clause.Way));
  R.set(&kfe_directive::name,
        text(M, Directive.Clause.Memory.Name, "kfe.name"));
  R.set(&kfe_directive::file, fileName(M, Directive.Place.File));
  R.set(&kfe_directive::line, Directive.Place.Line);
  return cast<GlobalVariable>(table(M, R.slots(), "kfe.directive"));
}

static constexpr StringLiteral LauncherKey = "kfe.launcher",
                               TentativeKey = "kfe.tentative";

void kfe::setLauncher(Function &F, bool IsTentative) {
  F.addFnAttr(LauncherKey);
  if (IsTentative)
    F.addFnAttr(TentativeKey);
}

bool kfe::isLauncher(const Function &F) {
  return F.hasFnAttribute(LauncherKey);
}

bool kfe::isTentativeLauncher(const Function &F) {
  return F.hasFnAttribute(TentativeKey);
}
