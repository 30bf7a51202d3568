// Strided accesses of one block whose first lanes are adjacent form a run. Its
// loads move up to the first, and its stores down to the last. Lanes do not
// depend on each other, so only the first lane's accesses can forbid a move.

#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include <map>

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// By their distance from the first that was found, in bytes.
using Neighbours = std::map<int64_t, VPIntrinsic *>;

class RunFinder {
public:
  RunFinder(Function &F, const Environment &Env)
      : Device(Env.Device), SE(Env.Passes.get<ScalarEvolutionAnalysis>(F)),
        Aliases(Env.Passes.get<AAManager>(F)) {}

  bool transposeIn(BasicBlock &Block);

private:
  bool mayConflict(const StridedAccess &Lead, Instruction &Other);
  Neighbours findNeighbours(VPIntrinsic &Leader);
  bool transpose(VPIntrinsic &Leader, const Neighbours &Near);

  const Target &Device;
  ScalarEvolution &SE;
  AAResults &Aliases;
  SmallVector<SmallVector<VPIntrinsic *>, 0> Pieces;
  SmallPtrSet<Instruction *, 16> Taken;
};

} // namespace

bool RunFinder::mayConflict(const StridedAccess &Lead, Instruction &Other) {
  if (!Other.mayReadOrWriteMemory())
    return false;
  ModRefInfo Effect = Aliases.getModRefInfo(
      &Other, MemoryLocation::getBeforeOrAfter(Lead.First));
  return Lead.Stored ? isModOrRefSet(Effect) : isModSet(Effect);
}

/// The loads after \p Leader, or the stores before it, that can move to it.
Neighbours RunFinder::findNeighbours(VPIntrinsic &Leader) {
  const StridedAccess Lead(Leader);
  const bool Stores = Lead.Stored;
  Neighbours Near;
  SmallVector<int64_t> Blocked;
  for (Instruction *I = &Leader; I;
       I = Stores ? I->getPrevNode() : I->getNextNode()) {
    std::optional<int64_t> Bytes = distance(Lead, *I, SE);
    if (!Bytes) {
      if (mayConflict(Lead, *I))
        break;
      continue;
    }
    if (I->mayWriteToMemory() == Stores && !Taken.contains(I) &&
        !is_contained(Blocked, *Bytes))
      Near.emplace(*Bytes, asStrided(*I));
    Blocked.push_back(*Bytes);
  }
  return Near;
}

/// Transposes the piece of a run that holds \p Leader.
bool RunFinder::transpose(VPIntrinsic &Leader, const Neighbours &Near) {
  const StridedAccess Lead(Leader);
  int64_t Begin = 0, End = Lead.Size;
  while (Near.contains(Begin - Lead.Size))
    Begin -= Lead.Size;
  while (Near.contains(End))
    End += Lead.Size;
  const uint64_t Longest = std::min(Device.runLength(Lead.Size), Lead.Lanes);
  uint64_t Length = 0;
  for (;; Begin += Length * Lead.Size) {
    Length = std::min(bit_floor<uint64_t>((End - Begin) / Lead.Size), Longest);
    if (Begin + int64_t(Length) * Lead.Size > 0)
      break;
  }
  if (Length < 2)
    return false;

  // Every access of the piece goes where the leader is.
  IRBuilder<> B(&Leader);
  SmallVector<VPIntrinsic *> Piece;
  for (uint64_t Number : seq(Length)) {
    const int64_t Bytes = Begin + Number * Lead.Size;
    VPIntrinsic *Old = Near.at(Bytes);
    Value *First = B.CreatePtrAdd(Lead.First, B.getInt64(Bytes));
    auto *New = cast<VPIntrinsic>(B.Insert(Old->clone()));
    New->setArgOperand(Lead.Stored ? 1 : 0, First);
    New->setArgOperand(Lead.Stored ? 2 : 1, Lead.Stride);
    Old->replaceAllUsesWith(New);
    Piece.push_back(New);
  }
  for (uint64_t Number : seq(Length))
    Near.at(Begin + Number * Lead.Size)->eraseFromParent();
  Taken.insert_range(Piece);
  Pieces.push_back(Piece);
  return true;
}

bool RunFinder::transposeIn(BasicBlock &Block) {
  SmallVector<WeakVH> Leaders;
  for (Instruction &I : Block)
    if (asStrided(I) && !I.mayWriteToMemory())
      Leaders.emplace_back(&I);
  for (Instruction &I : reverse(Block))
    if (asStrided(I) && I.mayWriteToMemory())
      Leaders.emplace_back(&I);
  // All pieces are gathered first, since plain accesses would hide their lanes.
  bool Changed = false;
  for (Value *Leader : Leaders)
    if (auto *Call = cast_or_null<VPIntrinsic>(Leader))
      Changed |= transpose(*Call, findNeighbours(*Call));
  for (ArrayRef<VPIntrinsic *> Piece : std::exchange(Pieces, {}))
    transposeAccesses(Piece);
  Taken.clear();
  return Changed;
}

static bool transposeRuns(Body &Subject, const Step &, const Environment &Env) {
  RunFinder Runs(*Subject.F, Env);
  bool Changed = false;
  for (BasicBlock &Block : *Subject.F)
    Changed |= Runs.transposeIn(Block);
  return Changed;
}

const Transformation kfe::schedule::TransposeRuns{"transpose-runs",
                                                  transposeRuns, Form::Any};
