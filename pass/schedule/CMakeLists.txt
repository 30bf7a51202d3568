# Each folder uses only those above it.
add_subdirectory(target)
add_subdirectory(analyse)
add_subdirectory(emit)
add_subdirectory(transform)
add_subdirectory(vectorise)
add_subdirectory(plan)
add_subdirectory(cpu)
add_subdirectory(gpu)

kfe_add_llvm_library(KFESchedule
  Catalogue.cpp
  Iterations.cpp
  SchedulePass.cpp
  StepPasses.cpp
  USES KFECPUShape KFEGPUShape)
