kfe_add_llvm_library(KFETransfers
  Effects.cpp
  Escapes.cpp
  HostLoops.cpp
  IndirectCalls.cpp
  LibraryCalls.cpp
  LibraryUses.cpp
  LoopRanges.cpp
  PlaceTransfers.cpp
  Placement.cpp
  RuntimeCalls.cpp
  Versions.cpp
  WatchFrees.cpp
  USES KFEIR KFERanges)
