// To the outside world, every function is entered and left with all data on the
// host. So that data can stay on the device across calls within the module,
// those calls go to a "resident" version of the callee, which makes no such
// promise. A function that only the module calls becomes its own.

#include "pass/transfers/PlaceTransfers.h"
#include "pass/transfers/Effects.h"
#include "pass/transfers/Placement.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"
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
  ModulePlacer(Module &M, FunctionAnalysisManager &FAM) : M(M), FAM(FAM) {}

  bool run() {
    SmallVector<Function *> Launchers(
        make_pointer_range(make_filter_range(M, isNewLauncher)));
    for (Function *Launcher : Launchers)
      addCallersOf(*Launcher);
    for (unsigned I = 0; I < Launching.size(); ++I)
      addCallersOf(*Launching[I]);

    // All copies are made before any original changes.
    SmallVector<std::pair<Function *, bool>> Bodies;
    for (Function *F : Launching) {
      unsigned Calls = count_if(F->uses(), isCopyableCall);
      bool InPlace = Calls && F->hasLocalLinkage() && F->hasNUses(Calls);
      Bodies.emplace_back(F, InPlace);
      if (Calls)
        Versions[F].Body = InPlace ? F : copy(*F);
      if (Calls && !InPlace)
        Bodies.emplace_back(Versions[F].Body, true);
    }
    for (auto [F, IsResident] : Bodies)
      placeTransfers(*F, IsResident, *this, FAM);

    eraseUnusedCopies();
    for (Function *Launcher : Launchers)
      Launcher->addFnAttr("kfe.placed");
    return !Launchers.empty();
  }

private:
  static bool isCopyableCall(const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return Call && Call->isCallee(&U) && copyableCallee(*Call);
  }

  void addCallersOf(Function &F) {
    for (Use &U : F.uses())
      if (auto *Call = dyn_cast<CallBase>(U.getUser());
          Call && (isNewLauncher(F) || isCopyableCall(U)))
        Launching.insert(Call->getFunction());
  }

  Function *copy(Function &F) {
    ValueToValueMapTy Map;
    Function *Copy = CloneFunction(&F, Map);
    Copy->setName(F.getName() + ".resident");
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
  SetVector<Function *> Launching;
  DenseMap<const Function *, ResidentVersion> Versions;
  SmallVector<Function *> Copies;
  std::set<std::tuple<StringRef, unsigned, std::string>> Said;
  unsigned Depth = 0, Copied = 0;
};

} // namespace

PreservedAnalyses PlaceTransfersPass::run(Module &M,
                                          ModuleAnalysisManager &AM) {
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  bool Changed = lowerDataDirectives(M);
  Changed |= ModulePlacer(M, FAM).run();
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
