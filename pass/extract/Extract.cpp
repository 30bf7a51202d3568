// kfe-extract: analyses each parallel loop, and gives it a launcher or a
// warning.

#include "pass/extract/Extract.h"
#include "pass/analyse/loop/Contraction.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/extract/Fusion.h"
#include "pass/extract/HostEdit.h"
#include "pass/extract/Launcher.h"
#include "pass/extract/PoolLookup.h"
#include "pass/extract/Remarks.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Debug.h"
#include <list>

using namespace llvm;
using namespace kfe;

#define DEBUG_TYPE "kfe-extract"

STATISTIC(NumExtracted, "Number of loops extracted");
STATISTIC(NumRefused, "Number of loops refused");
STATISTIC(NumInspected, "Number of loops with an inspector");
STATISTIC(NumFused, "Number of loops fused with their neighbours");

static std::string kernelName(const HostLoop &Loop) {
  if (!Loop.Clauses.KernelName.empty())
    return Loop.Clauses.KernelName;
  std::string Function = displayName(Loop.function());
  // Without the template's arguments, scope and result type.
  StringRef Name = StringRef(Function).split('<').first;
  Name = Name.substr(Name.find_last_of(": ") + 1);
  return (Name + "_" + Twine(Loop.Clauses.Place.Line)).str();
}

namespace {
/// A loop that has been taken. Its parts refer to each other.
struct ExtractedLoop {
  ExtractedLoop(std::unique_ptr<ScratchLoop> Scratch, ParallelLoop Analysed,
                const std::string &Name)
      : Copy(std::move(Scratch)), Parallel(std::move(Analysed)),
        Carried(Parallel),
        Parts{Parallel,
              Carried,
              createIteration(Parallel, Carried, Name + ".iteration"),
              {},
              Name} {
    Parts.Inspection =
        createInspector(Parallel, *Parts.Body.F, Name + ".inspect");
    callPoolLookups(Parallel, *Parts.Body.F);
    Parts.Descriptor = createDescriptor(Parts);
  }

  std::unique_ptr<ScratchLoop> Copy;
  ParallelLoop Parallel;
  State Carried;
  Extraction Parts;
  std::unique_ptr<ExtractedLoop> Prelude;
};

class Extractor {
public:
  explicit Extractor(FunctionAnalysisManager &FAM) : FAM(FAM) {}

  void add(const HostLoop &Loop);
  /// In the order in which to apply them.
  std::vector<HostEdit> finish() {
    closeGroup();
    warnOfRefusals(Refused);
    return std::move(Edits);
  }

private:
  void refuse(const HostLoop &Loop, const Refusal &Why);
  SmallVector<const Extraction *> groupParts() const {
    return map_to_vector(Group,
                         [](const ExtractedLoop &L) { return &L.Parts; });
  }
  void addLaunch(ArrayRef<const Extraction *> Loops, Function *Launcher);
  void closeGroup();

  FunctionAnalysisManager &FAM;
  const llvm::Loop *LastTaken = nullptr;
  /// The latest loops, which can all be fused.
  std::list<ExtractedLoop> Group;
  std::vector<HostEdit> Edits;
  std::vector<RefusedLoop> Refused;
};
} // namespace

void Extractor::refuse(const HostLoop &Loop, const Refusal &Why) {
  LLVM_DEBUG(dbgs() << "refused " << kernelName(Loop) << ": " << Why.message()
                    << '\n');
  ++NumRefused;
  if (Loop.Clauses.IsTentative)
    return remarkOnRefusal(Loop, Why);
  HostEdit &Edit = Edits.emplace_back(Loop);
  Edit.Descriptors = {
      defineLoop(*Loop.Sequential->getHeader()->getModule(),
                 {Loop.Clauses.Place, kernelName(Loop), Why.message()})};
  if (Why.reason() == Reason::NeverRuns)
    Edit.Cause = KFE_HOST_EMPTY;
  else
    Refused.push_back({&Loop, Why});
}

void Extractor::addLaunch(ArrayRef<const Extraction *> Loops,
                          Function *Launcher) {
  HostEdit &Edit = Edits.emplace_back(Loops.front()->Parallel.Copy->Host);
  Edit.Launcher = Launcher;
  if (Loops.size() == 1)
    for (const Extraction *Stage = Loops.front(); Stage; Stage = Stage->Prelude)
      Edit.Descriptors.push_back(Stage->Descriptor);
  for (const Extraction *Loop : Loops)
    Edit.LiveIns.append(Loop->Parallel.Copy->LiveIns);
  Edit.Exit = Loops.back()->Parallel.hostExit();
}

void Extractor::closeGroup() {
  SmallVector<const Extraction *> Loops = groupParts();
  if (Loops.size() > 1) {
    NumFused += Loops.size();
    hoistAboveGroup(Loops);
    addLaunch(Loops, fuse(Loops));
    remarkOnFusion(Loops.front()->Parallel, Loops.size());
  }
  for (const Extraction *Loop : Loops)
    addLaunch(Loop, createLauncher(*Loop));
  Group.clear();
}

void Extractor::add(const HostLoop &Loop) {
  if (LastTaken && LastTaken->contains(Loop.Sequential))
    return;
  auto Copy = std::make_unique<ScratchLoop>(Loop, FAM);
  Expected<ParallelLoop> Parallel = analyseLoop(*Copy);
  std::optional<ParallelLoop> Totals;
  if (Parallel && Copy->Totals)
    if (Error Refused = describeLoop(*Copy->Totals).moveInto(Totals))
      Parallel = std::move(Refused);
  if (!Parallel)
    return handleAllErrors(Parallel.takeError(), [&](Refusal &Why) {
      if (Loop.isImported())
        Why.adviseInOpenMP();
      if (Loop.Clauses.IsAutomatic)
        Why.adviseDirective(Loop.function());
      refuse(Loop, Why);
    });
  LastTaken = Loop.Sequential;
  remarkOnExtraction(*Parallel, kernelName(Loop));
  std::list<ExtractedLoop> Next;
  Next.emplace_back(std::move(Copy), std::move(*Parallel), kernelName(Loop));
  if (Totals) {
    ExtractedLoop &Main = Next.front();
    Main.Prelude = std::make_unique<ExtractedLoop>(
        std::move(Main.Copy->Totals), std::move(*Totals),
        kernelName(Loop) + "_totals");
    Main.Parts.Prelude = &Main.Prelude->Parts;
  }
  LLVM_DEBUG(dbgs() << "extracted " << *Next.front().Parts.Body.F);
  ++NumExtracted;
  NumInspected += Next.front().Parts.Inspection.F != nullptr;
  if (!Group.empty() && !canFuse(groupParts(), Next.front().Parts))
    closeGroup();
  Group.splice(Group.end(), Next);
}

PreservedAnalyses ExtractPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (!hasAnnotations(M) || !verifyAnnotations(M))
    return PreservedAnalyses::all();
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  // Messages and kernels take the user's names from values.
  M.getContext().setDiscardValueNames(false);

  SmallVector<Function *> Hosts, UsersOwn(make_pointer_range(M));
  copy_if(UsersOwn, std::back_inserter(Hosts),
          [](Function *F) { return hasParallelLoop(*F); });
  std::vector<HostLoop> Loops;
  for (Function *Host : Hosts)
    append_range(Loops, takeHostLoops(*Host, FAM));
  // The import has done this for all of OpenMP's code.
  SmallVector<BasicBlock *> Bodies;
  for (const HostLoop &Loop : Loops)
    if (!Loop.isImported())
      append_range(Bodies, Loop.Sequential->blocks());
  settleContraction(Bodies);
  Extractor Taken(FAM);
  for (const HostLoop &Loop : Loops)
    Taken.add(Loop);
  std::vector<HostEdit> Edits = Taken.finish();
  eraseMarkerDeclarations(M);

  for (Function *Host : Hosts)
    eraseLoopAnnotations(*Host, FAM.getResult<LoopAnalysis>(*Host));
  for (const HostEdit &Edit : Edits)
    Edit.apply();
  for (Function *F : UsersOwn)
    for (Instruction &I : make_early_inc_range(instructions(*F)))
      if (isAtomicForKFEOnly(I))
        removeAtomicity(I);
  return PreservedAnalyses::none();
}
