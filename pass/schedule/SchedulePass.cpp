// kfe-schedule: replaces each iteration function with the kernels of its
// variants. docs/scheduling.md describes the shapes.

#include "pass/schedule/SchedulePass.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/Sections.h"
#include "pass/schedule/Shapes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): how LLVM does it.
static cl::opt<bool> Tunes(
    "kfe-tune", cl::init(true),
    cl::desc("Build tuned variants of each loop, as well as the plain ones"));

/// Drops what is true of the host's memory but not of the device's.
static void forgetHostFacts(Function &Iteration) {
  stripDebugInfo(Iteration);
  for (Instruction &I : instructions(Iteration)) {
    // An array's base may lie outside its buffer.
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      Address->setNoWrapFlags(GEPNoWrapFlags::none());
    if (isa<AllocaInst>(I))
      I.setMetadata("kfe.private", MDNode::get(I.getContext(), {}));
    Use *Address = addressUse(I);
    if (!Address || I.isAtomic())
      continue;
    // Buffers and copies keep the alignment of elements, not of whole arrays.
    uint64_t Size = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    setLoadStoreAlignment(&I, commonAlignment(getLoadStoreAlignment(&I),
                                              std::min<uint64_t>(Size, 8)));
  }
}

/// InstCombine would turn these into masks and shifts, losing the flags.
static void skipNarrowCounters(Function &Iteration) {
  for (Instruction &I : instructions(Iteration)) {
    Value *Wide = nullptr;
    if ((match(&I, m_SExtLike(m_NSWTrunc(m_Value(Wide)))) ||
         match(&I, m_ZExt(m_NUWTrunc(m_Value(Wide))))) &&
        Wide->getType() == I.getType())
      I.replaceAllUsesWith(Wide);
  }
}

static void remark(Function &Iteration, StringRef Text) {
  LLVMContext &Context = Iteration.getContext();
  OptimizationRemark Remark("kfe", "Scheduled", loopLocation(Iteration),
                            &Iteration.getEntryBlock());
  Remark << Text;
  Context.diagnose(Remark);
}

static void buildVariants(Function &Iteration, Optimiser &Passes) {
  forgetHostFacts(Iteration);
  skipNarrowCounters(Iteration);
  KernelRecord Record;
  StringRef Name = infoOf(Iteration).Name;
  // The loop's own name goes to the first kernel of the CPU shape.
  auto Next = [&](const Twine &Suffix) {
    ++Record.Variant;
    Record.Name = (Name + Suffix).str();
    return Record;
  };
  std::optional<std::string> Tuned;
  if (Tunes)
    Tuned = buildTunedCPUVariant(Iteration, Next(""), Passes);
  std::string Plain =
      buildPlainCPUVariant(Iteration, Next(Tuned ? "_plain" : ""));
  remark(Iteration, Tuned.value_or(Plain));

  Record.VariantFlags = KFE_VARIANT_GPU;
  if (Tunes)
    Tuned = buildTunedGPUVariant(Iteration, Next("_gpu"), Passes);
  Plain = buildPlainGPUVariant(Iteration, Next(Tuned ? "_gpu_plain" : "_gpu"),
                               Passes);
  remark(Iteration, Tuned.value_or(Plain));
}

PreservedAnalyses SchedulePass::run(Module &M, ModuleAnalysisManager &AM) {
  SmallVector<Function *> Iterations(
      make_pointer_range(make_filter_range(M, isIteration)));
  if (Iterations.empty())
    return PreservedAnalyses::all();

  // The names of values end up in the OpenCL C.
  LLVMContext &Context = M.getContext();
  bool DiscardedNames = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  for (Function *Iteration : Iterations) {
    if (Function *Combine = infoOf(*Iteration).Combine)
      stripDebugInfo(*Combine);
    Optimiser Passes;
    buildVariants(*Iteration, Passes);
  }
  Context.setDiscardValueNames(DiscardedNames);

  // Tile functions keep the attribute of the iteration that they came from.
  SetVector<Function *> Inlined;
  for (Function &F : make_filter_range(M, isIteration)) {
    Inlined.insert(&F);
    if (Function *Combine = infoOf(F).Combine)
      Inlined.insert(Combine);
  }
  if (Function *Lookup = M.getFunction(PoolLookupName))
    Inlined.insert(Lookup);
  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function *F : Inlined)
    F->dropAllReferences();
  for (Function *F : Inlined) {
    Analyses.clear(*F, F->getName());
    F->eraseFromParent();
  }
  return PreservedAnalyses::none();
}
