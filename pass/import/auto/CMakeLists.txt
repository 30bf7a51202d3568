kfe_add_llvm_library(KFEAuto FindLoops.cpp Screen.cpp USES KFEOpenMP)
