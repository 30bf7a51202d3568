// An ordinary store first reads its cache line. Where a launch moves far more
// than the caches hold, that is wasted on an array which it only writes.
// Non-temporal stores skip the read. They must be aligned, so they are made in
// pieces that are as large as what `malloc` aligns to.

#include "pass/ir/Cloning.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr uint64_t PieceBytes = 16;
/// A launch that fills the caches this often leaves little there for the next.
constexpr uint64_t MinCacheFills = 2;
/// Each stream holds on to one of a core's few write buffers.
constexpr unsigned MaxStreams = 4;

static uint64_t elementBytes(const Instruction &I) {
  return I.getAccessType()->getScalarSizeInBits() / 8;
}

/// Whether \p I moves one element for each lane, and these are adjacent.
static bool isContiguous(Instruction &I, const LaneShapes &Shapes) {
  return isa<LoadInst, StoreInst>(I) && I.getAccessType()->isVectorTy() &&
         Shapes.of(addressOf(I)).Stride == elementBytes(I);
}

static bool fillsArray(Instruction &I) {
  auto *Array = dyn_cast<Argument>(rootOf(addressOf(I)));
  return Array && accessedBytes(I) % PieceBytes == 0 &&
         all_of(accessesOf(*Array), IsaPred<StoreInst>);
}

static void streamIf(Value *Pays, Instruction &Store) {
  Value *Address = addressOf(Store), *Whole = Store.getOperand(0);
  Instruction *Streams = nullptr, *Keeps = nullptr;
  SplitBlockAndInsertIfThenElse(Pays, &Store, &Streams, &Keeps);
  Store.moveBefore(Keeps->getIterator());

  IRBuilder<> B(Streams);
  const unsigned Lanes = PieceBytes / elementBytes(Store);
  MDNode *Hint =
      MDNode::get(B.getContext(), ConstantAsMetadata::get(B.getInt32(1)));
  for (unsigned Piece : seq(accessedBytes(Store) / PieceBytes))
    B.CreateAlignedStore(
         B.CreateShuffleVector(Whole,
                               createSequentialMask(Piece * Lanes, Lanes, 0)),
         B.CreatePtrAdd(Address, B.getInt64(Piece * PieceBytes)),
         Align(PieceBytes))
        ->setMetadata(LLVMContext::MD_nontemporal, Hint);
}

/// An output may be an input too, and to stream a line that was just loaded
/// takes twice as long as to store it.
static Value *canStream(Instruction &Store, ArrayRef<Value *> Loaded,
                        Value *IsLarge) {
  IRBuilder<> B(&Store);
  Value *Address = B.CreatePtrToInt(addressOf(Store), B.getInt64Ty());
  SmallVector<Value *> Tests{
      IsLarge, B.CreateIsNull(B.CreateAnd(Address, PieceBytes - 1))};
  for (Value *Input : Loaded)
    Tests.push_back(B.CreateICmpNE(Input, addressOf(Store)));
  return B.CreateAnd(Tests);
}

static Value *outgrowsCaches(Function &F, uint64_t BytesPerIteration) {
  IRBuilder<> B(&F.front().front());
  CallInst *Cached = callRuntime(B, "kfe.cache_bytes", B.getInt64Ty(), {});
  Cached->setDoesNotAccessMemory();
  Cached->addFnAttr(Attribute::WillReturn);
  Value *Moved = B.CreateMul(F.arg_end() - 1, B.getInt64(BytesPerIteration));
  return B.CreateICmpUGT(B.CreateUDiv(Moved, B.getInt64(MinCacheFills)), Cached,
                         "is_large");
}

static bool streamStores(Body &Subject, const Step &, const Environment &Env) {
  if (levelCount(*Subject.F) != 1 ||
      !parametersIn(Role::Extra, *Subject.F).empty())
    return false;
  ValueToValueMapTy Map;
  Function &F = *cloneWithExtras(
      *Subject.F, Type::getInt64Ty(Subject.F->getContext()), 0, Map);
  Env.Passes.run(F, "simplifycfg");
  if (F.size() != 1)
    return false;

  const LaneShapes Shapes(F, 0);
  SmallPtrSet<Value *, 8> Arrays;
  SmallVector<Value *> Loaded;
  SmallVector<std::pair<Instruction *, SmallVector<Value *>>, 0> Stores;
  uint64_t Bytes = 0;
  for (Instruction &I : F.front()) {
    if (!isContiguous(I, Shapes))
      continue;
    if (Arrays.insert(rootOf(addressOf(I))).second)
      Bytes += elementBytes(I);
    if (isa<LoadInst>(I))
      Loaded.push_back(addressOf(I));
    else if (fillsArray(I))
      Stores.emplace_back(&I, Loaded);
  }
  // A loop without input tends to fill new pages, which the system has just
  // cleared through the cache.
  if (Loaded.empty() || Stores.empty() || Stores.size() > MaxStreams)
    return false;
  Value *IsLarge = outgrowsCaches(F, Bytes);
  for (auto &[Store, Inputs] : Stores)
    streamIf(canStream(*Store, Inputs, IsLarge), *Store);
  Subject.F = &F;
  Subject.TakesCount = true;
  return true;
}

const Transformation kfe::schedule::StreamStores{"stream-stores", streamStores,
                                                 Form::SimpleLoops};
