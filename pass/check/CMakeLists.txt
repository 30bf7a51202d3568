kfe_add_llvm_library(KFECheck AddChecks.cpp Steering.cpp)
target_link_libraries(KFECheck PRIVATE KFEAnnotations KFESchedule)
