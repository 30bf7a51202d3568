// kfe-embed: moves each variant's kernels to a module of their own, optimises
// and translates it, and leaves the OpenCL C in the host module's tables.

#include "pass/embed/EmbedPass.h"
#include "backend/Backend.h"
#include "pass/embed/Shorthand.h"
#include "pass/ir/Descriptors.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/ir/Optimiser.h"
#include "pass/support/SaveTemps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Debug.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <map>

using namespace llvm;
using namespace kfe;

#define DEBUG_TYPE "kfe-embed"

STATISTIC(NumEmbedded, "Number of variants embedded");
STATISTIC(NumDropped, "Number of variants that OpenCL C cannot express");

/// Enough to make the text short and plain. Drivers optimise it again for their
/// targets, and unswitch, unroll and vectorise what is worth it.
constexpr StringLiteral Simplification =
    "simplifycfg,sroa<modify-cfg>,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,"
    "simplifycfg,reassociate,constraint-elimination,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,"
    "loop-rotate,licm),simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop(indvars,loop-deletion,loop-unroll-full),sroa<modify-cfg>,gvn,"
    "correlated-propagation,adce,dse,loop-mssa(licm),"
    "simplifycfg<hoist-common-insts;sink-common-insts>,"
    "instcombine<no-verify-fixpoint>";

namespace {

using Kernels = SmallVector<Function *, 2>;
using Variants = std::map<int64_t, Kernels>;

class Embedder {
public:
  explicit Embedder(Module &Host) : Host(Host), Saved(newKernelModule()) {}

  ProgramDescriptor embed(GlobalVariable &Program, const Variants &Candidates);
  void saveTemps();

  /// The functions and local memory that the kernels refer to.
  ArrayRef<GlobalValue *> deviceGlobals() const { return Used.getArrayRef(); }

private:
  std::unique_ptr<Module> newKernelModule() const;
  void copyKernel(Function &Kernel, const KernelRecord &Record, Module &To);
  Expected<VariantDescriptor> translate(const Kernels &Variant);

  Module &Host;
  Optimiser Passes;
  /// Under -kfe-save-temps, every kernel that was embedded.
  std::unique_ptr<Module> Saved;
  StringSet<> KernelNames;
  SetVector<GlobalValue *> Used;
};

} // namespace

static SetVector<GlobalValue *> globalsOf(Function &Kernel) {
  SetVector<GlobalValue *> Globals;
  for (Instruction &I : instructions(Kernel))
    for (Value *Operand : I.operands()) {
      while (auto *Expression = dyn_cast<ConstantExpr>(Operand))
        Operand = Expression->getOperand(0);
      if (auto *Global = dyn_cast<GlobalValue>(Operand))
        Globals.insert(Global);
    }
  return Globals;
}

/// The kfe_variant_flags that follow from a kernel's arithmetic. On a CPU,
/// drivers' math beats the C library's only in lanes.
static uint64_t mathFlagsOf(Function &Kernel) {
  uint64_t Flags = 0;
  bool InScalars = false, InLanes = false;
  for (Instruction &I : instructions(Kernel)) {
    if (isa<FPMathOperator>(I) && I.hasAllowReassoc())
      Flags |= KFE_VARIANT_FAST_MATH;
    if (!isTranscendental(I) || isRareCall(I))
      continue;
    (I.getType()->isVectorTy() ? InLanes : InScalars) = true;
    if (cast<CallInst>(I).getCalledOperand()->getName().contains(".pow."))
      Flags |= KFE_VARIANT_POWERS;
  }
  return Flags | (InScalars && !InLanes ? KFE_VARIANT_MAY_LOSE : 0);
}

std::unique_ptr<Module> Embedder::newKernelModule() const {
  auto Kernels =
      std::make_unique<Module>(Host.getSourceFileName(), Host.getContext());
  Kernels->setTargetTriple(Triple("spir64-unknown-unknown"));
  // Native integer widths let LLVM widen counters and avoid odd types.
  Kernels->setDataLayout("e-i64:64-i128:128-n8:16:32:64");
  return Kernels;
}

void Embedder::copyKernel(Function &Kernel, const KernelRecord &Record,
                          Module &To) {
  ValueToValueMapTy Map;
  for (GlobalValue *Global : globalsOf(Kernel)) {
    if (auto *Callee = dyn_cast<Function>(Global)) {
      Map[Global] =
          To.getOrInsertFunction(Callee->getName(), Callee->getFunctionType(),
                                 Callee->getAttributes())
              .getCallee();
      continue;
    }
    auto *Local = new GlobalVariable(
        To, Global->getValueType(), false, GlobalValue::InternalLinkage,
        UndefValue::get(Global->getValueType()),
        Global->getName().split('.').first, nullptr,
        GlobalValue::NotThreadLocal, Global->getAddressSpace());
    Local->setAlignment(cast<GlobalVariable>(Global)->getAlign());
    Map[Global] = Local;
  }

  std::string Unique = Record.Name;
  for (unsigned Suffix = 2; !KernelNames.insert(Unique).second; ++Suffix)
    Unique = (Record.Name + "_" + Twine(Suffix)).str();
  Function *Copy = Function::Create(Kernel.getFunctionType(),
                                    GlobalValue::ExternalLinkage, Unique, To);
  for (auto [From, Parameter] : zip_equal(Kernel.args(), Copy->args())) {
    Parameter.setName(From.getName());
    if (From.hasNoAliasAttr())
      Parameter.addAttr(Attribute::NoAlias);
    Map[&From] = &Parameter;
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionBodyInto(*Copy, Kernel, Map, RF_None, Returns);
  Copy->setCallingConv(CallingConv::SPIR_KERNEL);
  Copy->addFnAttr("no-jump-tables", "true");
  Copy->setConvergent();
  Copy->setDoesNotThrow();
}

Expected<VariantDescriptor> Embedder::translate(const Kernels &Variant) {
  VariantDescriptor Result;
  std::unique_ptr<Module> Device = newKernelModule();
  for (Function *Kernel : Variant) {
    Result.Kernels.push_back(*readRecord(*Kernel));
    Result.Kernels.front().VariantFlags |= mathFlagsOf(*Kernel);
    copyKernel(*Kernel, Result.Kernels.back(), *Device);
  }
  // LLVM widens counters to the widest native integers.
  if (Result.Kernels.front().MaxReach)
    Device->setDataLayout("e-i64:64-i128:128-n8:16:32");
  auto IsKernel = [](Function &F) { return !F.isDeclaration(); };
  for (Function &F : make_filter_range(*Device, IsKernel))
    Passes.run(F, Simplification);
  std::unique_ptr<Module> Optimised =
      savesTemps() ? CloneModule(*Device) : nullptr;
  if (Optimised) {
    Optimised->setDataLayout(Saved->getDataLayout());
    for (auto [Kernel, Record] :
         zip_equal(make_filter_range(*Optimised, IsKernel), Result.Kernels))
      setComment(Kernel, Record.Comment);
  }
  Expected<OpenCLProgram> Code = translateToOpenCL(*Device, Dialect::Hooked);
  if (!Code)
    return Code.takeError();
  Result.Shorthand = toShorthand(Code->Source);
  Result.SourceBytes = Code->Source.size();
  for (auto [Kernel, Name] : zip_equal(Result.Kernels, Code->KernelNames))
    Kernel.Name = Name;
  Result.Kernels.front().VariantFlags |=
      (Code->NeedsDouble ? KFE_VARIANT_FP64 : 0) |
      (Code->NeedsAtomics64 ? KFE_VARIANT_ATOMICS64 : 0);
  if (Optimised)
    Linker::linkModules(*Saved, std::move(Optimised));
  return Result;
}

ProgramDescriptor Embedder::embed(GlobalVariable &Program,
                                  const Variants &Candidates) {
  SmallVector<VariantDescriptor, 0> Embedded;
  // By shape: whether a variant suits every launch, and why the last did not.
  bool Covered[2] = {};
  std::string Cause[2];
  for (const Kernels &Variant : make_second_range(Candidates)) {
    for (Function *Kernel : Variant)
      Used.insert_range(globalsOf(*Kernel));
    KernelRecord First = *readRecord(*Variant.front());
    bool IsGPU = First.VariantFlags & KFE_VARIANT_GPU;
    if (Covered[IsGPU])
      continue;
    Expected<VariantDescriptor> Translated = translate(Variant);
    if (!Translated) {
      Cause[IsGPU] = toString(Translated.takeError());
      LLVM_DEBUG(dbgs() << "dropped " << First.Name << ": " << Cause[IsGPU]
                        << '\n');
      ++NumDropped;
      continue;
    }
    ++NumEmbedded;
    Covered[IsGPU] = First.isUnconditional();
    Embedded.push_back(std::move(*Translated));
  }

  std::string Refusal;
  if (!Covered[0] || !Covered[1]) {
    Refusal = "OpenCL C cannot express it: " + Cause[Covered[0]];
    Embedded.clear();
    Function &Kernel = *Candidates.begin()->second.front();
    Host.getContext().diagnose(DiagnosticInfoOptimizationFailure(
        Kernel, loopLocation(Kernel),
        "kfe: loop runs on the host because " + Refusal +
            "; move that operation out of the loop"));
  }
  return {&Program, std::move(Embedded), Refusal};
}

void Embedder::saveTemps() {
  saveTemp(Host, ".kernel.ll", [&](raw_ostream &Out) { Out << *Saved; });
  saveTemp(Host, ".cl", [&](raw_ostream &Out) {
    if (Saved->empty())
      return;
    if (Expected<OpenCLProgram> All = translateToOpenCL(*Saved, Dialect::Plain))
      Out << All->Source;
    else
      Host.getContext().emitError("kfe: " + toString(All.takeError()));
  });
}

PreservedAnalyses EmbedPass::run(Module &M, ModuleAnalysisManager &AM) {
  MapVector<GlobalVariable *, Variants> Programs;
  Kernels All;
  for (Function &F : M) {
    std::optional<KernelRecord> Record = readRecord(F);
    if (!Record)
      continue;
    All.push_back(&F);
    // The program is gone if the host code that launched it was dead.
    if (GlobalVariable *Program = infoOf(F).Program)
      Programs[Program][Record->Variant].push_back(&F);
  }
  if (All.empty())
    return PreservedAnalyses::all();

  LLVMContext &Context = M.getContext();
  bool DiscardedNames = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  Embedder Embed(M);
  SmallVector<ProgramDescriptor, 0> Embedded;
  for (auto &[Program, Candidates] : Programs)
    Embedded.push_back(Embed.embed(*Program, Candidates));
  definePrograms(M, Embedded);
  Embed.saveTemps();
  Context.setDiscardValueNames(DiscardedNames);

  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function *Kernel : All) {
    Analyses.clear(*Kernel, Kernel->getName());
    Kernel->eraseFromParent();
  }
  for (GlobalValue *Global : Embed.deviceGlobals()) {
    Global->removeDeadConstantUsers();
    if (Global->use_empty())
      Global->eraseFromParent();
  }
  return PreservedAnalyses::none();
}
