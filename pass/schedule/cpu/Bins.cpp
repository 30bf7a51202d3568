// A work-item puts each iteration under its key in a direct-mapped table. It
// runs a bucket when that is full, when another key needs it, and at the end.
// Spare lanes repeat the first member, in lockstep with it, so they store what
// it stores.

#include "pass/schedule/cpu/Bins.h"
#include "pass/schedule/emit/KernelBuilder.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr uint64_t MaxBuckets = 8192;

/// The words of a bucket.
enum : unsigned {
  SizeWord,
  MemberWords,
  KeyWords = MemberWords + BinLanes,
};

static Value *bucketOf(Emitter &B, const Values &Key, Value *Buckets) {
  Value *Hash = B.getInt64(0);
  for (Value *Word : Key)
    Hash = B.CreateMul(B.CreateXor(Word, B.CreateLShr(Hash, 29)),
                       B.getInt64(0x9e3779b97f4a7c15), "hash");
  return B.CreateLShr(B.multiply(B.CreateLShr(Hash, 32), Buckets), 32);
}

void kfe::schedule::runBins(KernelBuilder &B, const Body &Binned,
                            Function &Single, Value *Begin, Value *End) {
  TileCaller Alone(B, Single), Together(B, *Binned.F);
  const unsigned KeyLength =
      Binned.Key->getReturnType()->getStructNumElements();
  const uint64_t BucketWords = KeyWords + KeyLength;
  Value *Table = B.scratch(MaxBuckets * BucketWords * 8, "bins");
  Value *Buckets = B.min(B.CreateSub(End, Begin), B.getInt64(MaxBuckets));
  Value *Zero = B.getInt64(0);
  auto Word = [&](Value *Bucket, unsigned Number) {
    return B.CreateGEP(B.getInt64Ty(), Table,
                       B.add(B.multiply(Bucket, BucketWords), Number));
  };
  auto Read = [&](Value *Bucket, unsigned Number) {
    return B.CreateLoad(B.getInt64Ty(), Word(Bucket, Number));
  };
  B.loop(Zero, Buckets, 1, "bucket",
         [&](Value *Bucket) { B.CreateStore(Zero, Word(Bucket, SizeWord)); });

  // The steps past the end empty a bucket each, so the bodies appear once.
  B.loop(Begin, B.add(End, Buckets), 1, "step", [&](Value *Turn) {
    Value *Index = B.min(Turn, B.CreateSub(End, B.getInt64(1)));
    Value *IsPastEnd = B.CreateICmpSGE(Turn, End);
    Value *Words = Alone.evaluate(*Binned.Key, Index, {});
    Values Key;
    for (unsigned Number : seq(KeyLength))
      Key.push_back(B.CreateExtractValue(Words, Number));
    Value *Bucket = B.CreateSelect(IsPastEnd, B.CreateSub(Turn, End),
                                   bucketOf(B, Key, Buckets), "bucket");
    Value *Size = Read(Bucket, SizeWord);
    Values Extras{Word(Bucket, MemberWords)};
    Value *Joins = B.CreateAnd(B.CreateICmpSGT(Size, Zero),
                               B.CreateICmpSLT(Size, B.getInt64(BinLanes)));
    for (auto [Number, Part] : enumerate(Key)) {
      Extras.push_back(Read(Bucket, KeyWords + Number));
      Joins = B.CreateLogicalAnd(Joins, B.CreateICmpEQ(Extras.back(), Part));
    }
    auto Join = [&] {
      B.CreateStore(Index, B.CreateGEP(B.getInt64Ty(), Extras.front(), Size));
      B.CreateStore(B.add(Size, 1), Word(Bucket, SizeWord));
    };
    auto Replace = [&] {
      B.ifThen(B.CreateICmpEQ(Size, B.getInt64(1)),
               [&] { Alone.call(Read(Bucket, MemberWords)); });
      B.ifThen(B.CreateICmpSGT(Size, B.getInt64(1)),
               [&] { Together.call(Zero, Extras); });
      B.CreateStore(B.getInt64(1), Word(Bucket, SizeWord));
      for (unsigned Lane : seq(BinLanes))
        B.CreateStore(Index, Word(Bucket, MemberWords + Lane));
      for (auto [Number, Part] : enumerate(Key))
        B.CreateStore(Part, Word(Bucket, KeyWords + Number));
    };
    B.ifThen(B.CreateLogicalAnd(B.CreateNot(IsPastEnd), Joins), Join, Replace);
  });
}
