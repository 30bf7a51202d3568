kfe_add_llvm_library(KFECheck AddChecks.cpp Runs.cpp Steering.cpp)
target_link_libraries(KFECheck PRIVATE KFEExtract KFESchedule)
