kfe_add_llvm_library(KFERanges
  IndexForms.cpp
  IndexRanges.cpp
  Intervals.cpp
  SCEVRanges.cpp
  USES KFELoop)
