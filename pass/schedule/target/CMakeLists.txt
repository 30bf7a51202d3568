kfe_add_llvm_library(KFETarget Target.cpp)
