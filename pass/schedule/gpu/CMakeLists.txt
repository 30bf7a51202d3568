kfe_add_llvm_library(KFEGPUShape
  ExchangeLoads.cpp
  GPUKernel.cpp
  GPUPlan.cpp
  GroupWork.cpp
  MapThreads.cpp
  MergeUpdates.cpp
  NarrowIndices.cpp
  ShareInnerLoops.cpp
  StageInLocalMemory.cpp
  USES KFEPlan)
