kfe_add_llvm_library(KFECheck
  AddChecks.cpp
  AddressSlice.cpp
  Runs.cpp
  WorkCounter.cpp
  USES KFESchedule)
