kfe_add_llvm_library(KFEGPUShape
  GPUKernel.cpp
  GPUPlan.cpp
  GroupWork.cpp
  MapThreads.cpp
  MergeUpdates.cpp
  NarrowIndices.cpp
  ShareInnerLoops.cpp
  StageInLocalMemory.cpp
  TransposeInLocalMemory.cpp
  USES KFEPlan)
