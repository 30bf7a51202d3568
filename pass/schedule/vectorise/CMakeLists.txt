kfe_add_llvm_library(KFEVectorise
  InterleaveAccesses.cpp
  LaneEmitter.cpp
  LaneMemory.cpp
  NarrowIntegers.cpp
  PairBytes.cpp
  Prefetch.cpp
  ShareDivisors.cpp
  StreamStores.cpp
  SumBytes.cpp
  TransposeRuns.cpp
  Vectorise.cpp
  USES KFETransform)
