kfe_add_llvm_library(KFEKernelBuilder
  GroupState.cpp
  KernelBuilder.cpp
  Lowering.cpp
  Sections.cpp
  Strided.cpp
  TileCaller.cpp
  USES KFEScheduleAnalyses)
