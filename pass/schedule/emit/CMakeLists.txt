kfe_add_llvm_library(KFEKernelBuilder
  AddedLevels.cpp
  GroupState.cpp
  KernelBuilder.cpp
  Lowering.cpp
  Sections.cpp
  Strided.cpp
  TileCaller.cpp
  USES KFEScheduleAnalyses)
