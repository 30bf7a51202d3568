// A load takes all that lies between its lanes, and picks them out. Stores may
// not touch what lies between, so they are only combined when they write every
// field. The strided accesses that remain are made lane by lane.

#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// The elements from one lane to the next if they are few, else 0.
static unsigned fieldCount(const StridedAccess &Access) {
  auto *Known = dyn_cast<ConstantInt>(Access.Stride);
  int64_t Bytes = Known ? Known->getSExtValue() : 0;
  int64_t Fields =
      Bytes > 0 && Bytes % Access.Size == 0 ? Bytes / Access.Size : 0;
  return Fields <= MaxInterleavedStride ? Fields : 0;
}

static Value *element(IRBuilderBase &B, const StridedAccess &Access,
                      unsigned Number) {
  return B.CreateConstGEP1_64(Access.Vector->getElementType(), Access.First,
                              Number);
}

/// Returns the vector whose lane L is lane Source(L).second of the part
/// Source(L).first, by shuffling in one part at a time.
static Value *
pickLanes(IRBuilderBase &B, ArrayRef<Value *> Parts, unsigned Lanes,
          function_ref<std::pair<unsigned, unsigned>(unsigned)> Source) {
  unsigned Width = cast<FixedVectorType>(Parts[0]->getType())->getNumElements();
  Value *Result = Parts[0];
  for (unsigned Part : seq<unsigned>(1, Parts.size())) {
    SmallVector<int> Mask(Lanes, PoisonMaskElem);
    for (unsigned Lane : seq(Lanes)) {
      auto [From, Position] = Source(Lane);
      if (From == Part)
        Mask[Lane] = Width + Position;
      else if (From < Part)
        Mask[Lane] = Part == 1 ? Position : Lane;
    }
    Result = B.CreateShuffleVector(Result, Parts[Part], Mask);
  }
  return Result;
}

/// Loads everything from the first lane's element to the last's, and no more.
static Value *loadField(IRBuilderBase &B, const StridedAccess &Access) {
  unsigned Fields = fieldCount(Access), Lanes = Access.Lanes;
  auto StartOf = [&](unsigned Part) {
    return std::min(Part * Lanes, (Lanes - 1) * Fields + 1 - Lanes);
  };
  SmallVector<Value *> Parts;
  for (unsigned Part : seq(Fields))
    Parts.push_back(B.CreateAlignedLoad(
        Access.Vector, element(B, Access, StartOf(Part)), Access.Alignment));
  return pickLanes(B, Parts, Lanes, [&](unsigned Lane) {
    unsigned Part = Lane * Fields / Lanes;
    return std::pair(Part, Lane * Fields - StartOf(Part));
  });
}

/// Finds stores that, with \p Leader, write every field of an array of structs
/// and can all wait for the last. Returns them in the order of their fields.
static SmallVector<VPIntrinsic *>
findFieldStores(VPIntrinsic &Leader, ScalarEvolution &SE, AAResults &Aliases) {
  StridedAccess Lead(Leader);
  SmallVector<std::pair<int64_t, VPIntrinsic *>> Found;
  for (Instruction *I = &Leader; I && Found.size() < fieldCount(Lead);
       I = I->getNextNode()) {
    const std::optional<int64_t> Bytes = distance(Lead, *I, SE);
    if (Bytes && I->mayWriteToMemory())
      Found.emplace_back(*Bytes, asStrided(*I));
    // Lanes do not depend on each other, so a load of another field may pass.
    else if (Bytes ? is_contained(make_first_range(Found), *Bytes)
                   : isModOrRefSet(Aliases.getModRefInfo(
                         I, MemoryLocation::getBeforeOrAfter(Lead.First))))
      return {};
  }
  sort(Found, less_first());
  for (auto [Field, Store] : enumerate(Found))
    if (Store.first != Found[0].first + int64_t(Field) * Lead.Size)
      return {};
  if (Found.size() != fieldCount(Lead))
    return {};
  return to_vector(make_second_range(Found));
}

static void storeFields(ArrayRef<VPIntrinsic *> Stores) {
  StridedAccess Lowest(*Stores.front());
  IRBuilder<> B(*max_element(
      Stores, [](auto *A, auto *Other) { return A->comesBefore(Other); }));
  SmallVector<Value *> Fields;
  for (VPIntrinsic *Store : Stores)
    Fields.push_back(Store->getMemoryDataParam());
  for (unsigned Part : seq(Fields.size())) {
    unsigned Start = Part * Lowest.Lanes;
    Value *Mixed = pickLanes(B, Fields, Lowest.Lanes, [&](unsigned Lane) {
      return std::pair((Start + Lane) % Fields.size(),
                       (Start + Lane) / Fields.size());
    });
    B.CreateAlignedStore(Mixed, element(B, Lowest, Start), Lowest.Alignment);
  }
  for (VPIntrinsic *Store : Stores)
    Store->eraseFromParent();
}

static bool interleave(VPIntrinsic &Call, Optimiser &Passes) {
  StridedAccess Access(Call);
  if (fieldCount(Access) < 2)
    return false;
  if (!Access.Stored) {
    IRBuilder<> B(&Call);
    Call.replaceAllUsesWith(loadField(B, Access));
    Call.eraseFromParent();
    return true;
  }
  Function &F = *Call.getFunction();
  SmallVector<VPIntrinsic *> Stores = findFieldStores(
      Call, Passes.get<ScalarEvolutionAnalysis>(F), Passes.get<AAManager>(F));
  if (Stores.empty())
    return false;
  storeFields(Stores);
  return true;
}

static bool interleaveAccesses(Body &Subject, const Step &,
                               const Environment &Env) {
  SmallVector<WeakVH> Calls;
  // Stores come first, since plain loads would hide their lanes.
  for (const bool Stores : {true, false})
    for (Instruction &I : instructions(*Subject.F))
      if (asStrided(I) && I.mayWriteToMemory() == Stores)
        Calls.emplace_back(&I);
  bool Changed = false;
  for (Value *Call : Calls)
    if (Call)
      Changed |= interleave(*cast<VPIntrinsic>(Call), Env.Passes);
  return Changed;
}

const Transformation kfe::schedule::InterleaveAccesses{
    "interleave-accesses", interleaveAccesses, Form::Any};
