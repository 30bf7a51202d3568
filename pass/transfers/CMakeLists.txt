kfe_add_llvm_library(KFETransfers
  Effects.cpp
  LibraryCalls.cpp
  LoopRanges.cpp
  PlaceTransfers.cpp
  Placement.cpp
  RuntimeCalls.cpp
  WatchFrees.cpp
  USES KFEIR KFERanges)
