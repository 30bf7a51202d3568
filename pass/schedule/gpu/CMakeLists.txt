kfe_add_llvm_library(KFEGPUShape
  AssumePointwise.cpp
  Carry.cpp
  Distribute.cpp
  ExchangeLoads.cpp
  GPUKernel.cpp
  GPUPlan.cpp
  GroupWork.cpp
  MapThreads.cpp
  MergeUpdates.cpp
  NarrowIndices.cpp
  ShareInnerLoops.cpp
  SplitReductions.cpp
  StageInLocalMemory.cpp
  StrideInnerLoop.cpp
  USES KFEPlan)
