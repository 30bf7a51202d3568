kfe_add_llvm_library(KFEGPUShape
  GPUKernel.cpp
  GPUPlan.cpp
  GroupWork.cpp
  MapThreads.cpp
  ShareInnerLoops.cpp
  StageInLocalMemory.cpp
  USES KFEPlan)
