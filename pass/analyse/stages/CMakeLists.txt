kfe_add_llvm_library(KFEStages
  Blocks.cpp
  Combiners.cpp
  Remainder.cpp
  Scans.cpp
  Staging.cpp
  USES KFECanonicalise KFERanges)
