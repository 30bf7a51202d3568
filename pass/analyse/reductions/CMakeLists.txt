kfe_add_llvm_library(KFEReductions
  Chain.cpp
  Extremum.cpp
  Flags.cpp
  Recurrences.cpp
  USES KFELoop)
