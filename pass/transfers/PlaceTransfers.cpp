// To the outside world, every function is entered and left with all data on the
// host. So that data can stay on the device across calls within the module,
// those calls go to a "resident" version of the callee, which makes no such
// promise. A function that only the module calls becomes its own.

#include "pass/transfers/PlaceTransfers.h"
#include "annotations/Annotations.h"
#include "pass/transfers/Effects.h"
#include "pass/transfers/Escapes.h"
#include "pass/transfers/IndirectCalls.h"
#include "pass/transfers/Placement.h"
#include "pass/transfers/Versions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <set>

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

/// Limits on copying functions that launch nothing. Past them, a call brings
/// all data back.
constexpr unsigned MaxCallDepth = 16, MaxCopiedInstructions = 20000;

namespace {

class ModulePlacer final : public Callees {
public:
  ModulePlacer(Module &M, FunctionAnalysisManager &FAM)
      : M(M), FAM(FAM), Entries(M.getNamedMetadata(EntriesMetadata)) {}

  bool run() {
    SmallVector<Function *> Launchers(
        make_pointer_range(make_filter_range(M, isNewLauncher)));
    for (Function *Launcher : Launchers)
      addCallersOf(*Launcher);
    if (followsMaps())
      addMappingFunctions();
    if (Launching.empty() && !followsMaps())
      return false;
    HidesArrays = hideArrays(M, FAM);
    IndirectCalls Indirect(M);
    for (unsigned I = 0; I < Launching.size(); ++I) {
      Indirect.promote(*Launching[I]);
      addCallersOf(*Launching[I]);
    }

    // All copies are made before any original changes.
    SmallVector<std::pair<Function *, bool>> Bodies;
    for (Function *F : Launching) {
      unsigned Calls =
          count_if(F->uses(), isCopyableCall) + count_if(F->uses(), isFork);
      bool InPlace = Calls && F->hasLocalLinkage() && F->hasNUses(Calls);
      const bool IsCopied = Calls && !InPlace;
      if (Calls)
        Versions[F].Body = InPlace ? F : copy(*F);
      if (IsCopied)
        reduceToCall(*F, *Versions[F].Body, FAM);
      Bodies.emplace_back(IsCopied ? Versions[F].Body : F, Calls != 0);
    }
    for (auto [F, IsResident] : Bodies)
      placeTransfers(*F, IsResident, *this, FAM);

    if (followsMaps())
      trackEntries();
    eraseUnusedCopies();
    for (Function *Launcher : Launchers)
      Launcher->addFnAttr("kfe.placed");
    return true;
  }

private:
  static bool isCopyableCall(const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return Call && Call->isCallee(&U) && copyableCallee(*Call);
  }

  static bool isFork(const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return Call && forkedRegion(*Call) == U.get();
  }

  void addCallersOf(Function &F) {
    for (Use &U : F.uses())
      if (auto *Call = dyn_cast<CallBase>(U.getUser());
          Call && (isNewLauncher(F) || isCopyableCall(U) || isFork(U)))
        Launching.insert(Call->getFunction());
  }

  SmallSetVector<Function *, 16> entries() const {
    SmallSetVector<Function *, 16> Found;
    for (const MDNode *List : Entries->operands())
      for (const MDOperand &Each : List->operands())
        if (auto *F = mdconst::dyn_extract_or_null<Function>(Each))
          Found.insert(F);
    return Found;
  }

  /// Only the program's own code counts, and not what libkfe or libomp runs.
  void addMappingFunctions() {
    SmallSetVector<Function *, 16> Own = entries();
    for (size_t Next = 0; Next < Own.size(); ++Next) {
      Function &F = *Own[Next];
      Effects Code(F, FAM.getResult<TargetLibraryAnalysis>(F));
      for (Instruction &I : instructions(F)) {
        if (Code.mayMap(I))
          Launching.insert(&F);
        else if (auto *Call = dyn_cast<CallBase>(&I))
          if (Function *Callee = copyableCallee(*Call))
            Own.insert(Callee);
      }
    }
  }

  /// Calls from within the module go to a copy, which has no test to inline.
  void trackEntries() {
    SmallVector<std::pair<Function *, Function *>> Tracked;
    for (Function *F : entries())
      if (!mayLaunch(*F) && isCopyable(*F) &&
          (!F->hasLocalLinkage() || F->hasAddressTaken()))
        if (ResidentVersion Version = residentVersion(*F);
            Version.Body && !Version.IsQuiet)
          Tracked.emplace_back(F, Version.Body);
    for (auto [F, Resident] : Tracked) {
      if (any_of(F->uses(), isCopyableCall))
        F->replaceUsesWithIf(copy(*F, ".direct"), isCopyableCall);
      divertWhileResident(*F, *Resident);
    }
    Entries->eraseFromParent();
  }

  Function *copy(Function &F, StringRef Suffix = ".resident") {
    ValueToValueMapTy Map;
    Function *Copy = CloneFunction(&F, Map);
    Copy->setName(F.getName() + Suffix);
    Copy->setLinkage(GlobalValue::InternalLinkage);
    Copy->setComdat(nullptr);
    Copies.push_back(Copy);
    return Copy;
  }

  void eraseUnusedCopies() {
    // A copy is made before the copies that it calls.
    for (Function *Copy : Copies) {
      if (Copy->use_empty()) {
        FAM.clear(*Copy, Copy->getName());
        Copy->eraseFromParent();
      }
    }
  }

  bool followsMaps() const override { return Entries; }

  bool hidesArrays() const override { return HidesArrays; }

  bool mayLaunch(const Function &F) const override {
    return Launching.contains(const_cast<Function *>(&F));
  }

  ResidentVersion residentVersion(Function &F) override {
    if (auto Known = Versions.find(&F); Known != Versions.end())
      return Known->second;
    unsigned Size = F.getInstructionCount();
    if (Depth == MaxCallDepth || Copied + Size > MaxCopiedInstructions)
      return {};
    Copied += Size;
    // A recursion is a loop with no known range, so it finds no version.
    Versions[&F] = {};
    Function *Copy = copy(F);
    ++Depth;
    ResidentVersion Version = placeTransfers(*Copy, true, *this, FAM);
    --Depth;
    return Versions[&F] = Version;
  }

  Function *eitherVersion(Function &F) override {
    Function *&Either = Choosers[&F];
    if (!Either)
      Either = chooseVersion(F, *Versions.at(&F).Body);
    return Either;
  }

  void explain(const Instruction &I, const Twine &Why) override {
    // What happens inside other functions is reported at their calls.
    if (Depth != 0)
      return;
    const DebugLoc &Place = I.getDebugLoc();
    std::string Text = Why.str();
    if (!Place ||
        Said.emplace(Place->getFilename(), Place.getLine(), Text).second)
      M.getContext().diagnose(OptimizationRemark("kfe", "CopyBack", &I)
                              << Text);
  }

  Module &M;
  FunctionAnalysisManager &FAM;
  NamedMDNode *Entries;
  bool HidesArrays = false;
  SetVector<Function *> Launching;
  DenseMap<const Function *, ResidentVersion> Versions;
  DenseMap<const Function *, Function *> Choosers;
  SmallVector<Function *> Copies;
  std::set<std::tuple<StringRef, unsigned, std::string>> Said;
  unsigned Depth = 0, Copied = 0;
};

} // namespace

PreservedAnalyses PlaceTransfersPass::run(Module &M,
                                          ModuleAnalysisManager &AM) {
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = lowerDataDirectives(M);
  Changed |= bypassAliases(M);
  Changed |= ModulePlacer(M, FAM).run();
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
