#include "pass/schedule/Catalogue.h"
#include "pass/schedule/cpu/Transformations.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/schedule/vectorise/Transformations.h"

using namespace llvm;
using namespace kfe::schedule;

ArrayRef<CatalogueEntry> kfe::schedule::catalogue() {
  // In the order in which recipes use them.
  static const CatalogueEntry All[] = {
      {DemoteShortLevel},
      {WidenIndices},
      {ScopePrivateArrays},
      {Normalise},
      {SplitWideProducts},
      {GuardMath},
      {CoalesceLoops},
      {PrivatiseAtomics},
      {FuseSectionUpdates},
      {UpdateSectionsInPlace},
      {ReserveCounter},
      {PromoteInnerLoop},
      {PromoteColumnLoops},
      {BinByKey},
      {VectoriseInnerLoops},
      {PeelBoundaries},
      {UnrollShortLoops},
      {MergeStores},
      {SeparateRows},
      {HoistRows},
      {StageRows},
      {UnrollRowWalks},
      {AllowRepeats},
      {JamInnerLoops},
      {ExpandMath},
      {Vectorise},
      {ShareDivisors},
      {SumBytes},
      {NarrowIntegers},
      {PairBytes},
      {UnrollAndJam},
      {ShareLoads},
      {BlockInnerLoop},
      {StreamStores},
      {Prefetch},
      {InterleaveAccesses},
      {TransposeRuns},
      {MaskSelects},
      {MapThreads, GPUTarget},
      {AssumePointwise, GPUTarget},
      {SplitReductions, GPUTarget},
      {Distribute, GPUTarget},
      {StrideInnerLoop, GPUTarget},
      {ShareInnerLoops, GPUTarget},
      {StageInLocalMemory, GPUTarget},
      {ExchangeLoads, GPUTarget},
      {MergeUpdates, GPUTarget},
      {NarrowIndices, GPUTarget},
  };
  return All;
}

const CatalogueEntry *kfe::schedule::findTransformation(StringRef Name) {
  const auto *Found = find_if(catalogue(), [&](const CatalogueEntry &Entry) {
    return Entry.Kind.Name == Name;
  });
  return Found == catalogue().end() ? nullptr : Found;
}
