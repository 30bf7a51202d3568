kfe_add_llvm_library(KFELink Deferral.cpp USES KFEAuto)
