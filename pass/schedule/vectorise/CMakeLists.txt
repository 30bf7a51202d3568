kfe_add_llvm_library(KFEVectorise
  InterleaveAccesses.cpp
  LaneEmitter.cpp
  LaneMemory.cpp
  NarrowIntegers.cpp
  ShareDivisors.cpp
  Vectorise.cpp
  USES KFETransform)
