// An ordinary store first reads its cache line. Where a launch moves far more
// than the caches hold, that is wasted on an array which it only writes.
// Non-temporal stores skip the read, but they must be aligned, and a line that
// they begin must be finished at once. A loop of one level is sure to do that,
// so it streams pieces as large as what `malloc` aligns to. Any other loop
// streams only whole lines.

#include "pass/ir/Cloning.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr uint64_t MallocBytes = 16;
/// A launch that fills the caches this often leaves little there for the next.
constexpr uint64_t MinCacheFills = 2;
/// Each unfinished line holds on to one of a core's few write buffers.
constexpr unsigned MaxUnfinishedLines = 4;
constexpr unsigned MaxOverlapTests = 8;

namespace {

struct Output {
  Instruction *Store;
  /// The addresses that the lanes have loaded from before it.
  SmallVector<Value *> Inputs;
};

} // namespace

static uint64_t elementBytes(const Instruction &I) {
  return I.getAccessType()->getScalarSizeInBits() / 8;
}

static bool isWriteOnly(Value &Array) {
  return isa<Argument>(Array) && all_of(accessesOf(Array), IsaPred<StoreInst>);
}

/// An output may be an input too, and to stream a line that was just loaded
/// takes twice as long as to store it.
static void streamIf(Value *IsLarge, const Output &Out, uint64_t PieceBytes) {
  Instruction &Store = *Out.Store;
  Value *Address = addressOf(Store), *Whole = Store.getOperand(0);
  // A branch of its own lets a driver take the tests out of a small launch.
  BasicBlock *Before = Store.getParent();
  IRBuilder<> B(SplitBlockAndInsertIfThen(IsLarge, &Store, false));
  SmallVector<Value *> Tests{B.CreateIsNull(
      B.CreateAnd(B.CreatePtrToInt(Address, B.getInt64Ty()), PieceBytes - 1))};
  for (Value *Input : Out.Inputs)
    Tests.push_back(B.CreateICmpNE(Input, Address));
  Value *Passes = B.CreateAnd(Tests);
  BasicBlock *Tested = B.GetInsertBlock();
  B.SetInsertPoint(&Store);
  PHINode *Pays = B.CreatePHI(B.getInt1Ty(), 2, "streams");
  Pays->addIncoming(B.getFalse(), Before);
  Pays->addIncoming(Passes, Tested);
  Instruction *Streams = nullptr, *Keeps = nullptr;
  SplitBlockAndInsertIfThenElse(Pays, &Store, &Streams, &Keeps);
  Store.moveBefore(Keeps->getIterator());

  B.SetInsertPoint(Streams);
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

static Value *outgrowsCaches(Function &F, uint64_t BytesPerIteration) {
  IRBuilder<> B(&F.front().front());
  CallInst *Cached = callRuntime(B, "kfe.cache_bytes", B.getInt64Ty(), {});
  Cached->setDoesNotAccessMemory();
  Cached->addFnAttr(Attribute::WillReturn);
  Value *Moved = B.CreateMul(F.arg_end() - 1, B.getInt64(BytesPerIteration));
  return B.CreateICmpUGT(B.CreateUDiv(Moved, B.getInt64(MinCacheFills)), Cached,
                         "is_large");
}

static bool streamStores(Body &Subject, const Step &Given,
                         const Environment &Env) {
  // A loop without input tends to fill new pages, which the system has just
  // cleared through the cache.
  if (!parametersIn(Role::Extra, *Subject.F).empty() ||
      none_of(instructions(Subject.F), IsaPred<LoadInst>) ||
      none_of(parametersIn(Role::Array, *Subject.F),
              [](Argument *Array) { return isWriteOnly(*Array); }))
    return false;
  ValueToValueMapTy Map;
  Function &F = *cloneWithExtras(
      *Subject.F, Type::getInt64Ty(Subject.F->getContext()), 0, Map);
  Env.Passes.run(F, "simplifycfg");
  if (F.size() != 1)
    return false;

  const LaneShapes Shapes(F, Given.get("level"));
  const uint64_t PieceBytes = levelCount(F) == 1 ? MallocBytes : LineBytes;
  SmallPtrSet<Value *, 8> Arrays;
  SmallVector<Value *> Inputs;
  SmallVector<Output, 0> Outputs;
  uint64_t Bytes = 0;
  for (Instruction &I : F.front()) {
    if (!isVectorAccess(I))
      continue;
    Value *Array = rootOf(addressOf(I));
    Bytes += Arrays.insert(Array).second ? elementBytes(I) : 0;
    if (Shapes.of(addressOf(I)).Stride != elementBytes(I))
      continue;
    if (isa<LoadInst>(I))
      Inputs.push_back(addressOf(I));
    else if (accessedBytes(I) % PieceBytes == 0 && isWriteOnly(*Array))
      Outputs.push_back({&I, Inputs});
  }
  if (Outputs.empty() || Outputs.size() * Inputs.size() > MaxOverlapTests ||
      (PieceBytes < LineBytes && Outputs.size() > MaxUnfinishedLines))
    return false;
  Value *IsLarge = outgrowsCaches(F, Bytes);
  for (const Output &Out : Outputs)
    streamIf(IsLarge, Out, PieceBytes);
  Subject.F = &F;
  Subject.TakesCount = true;
  return true;
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::StreamStores{"stream-stores", streamStores,
                                                 Form::SimpleLoops, Parameters};
