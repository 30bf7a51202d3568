kfe_add_llvm_library(KFECPUShape
  BinByKey.cpp
  Bins.cpp
  CPUKernel.cpp
  CPUPlan.cpp
  ReserveCounter.cpp
  TileCover.cpp
  VectoriseInnerLoops.cpp
  USES KFEPlan)
