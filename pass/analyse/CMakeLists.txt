add_subdirectory(loop)
add_subdirectory(ranges)
add_subdirectory(dependence)
add_subdirectory(reductions)
add_subdirectory(canonicalise)
add_subdirectory(stages)

kfe_add_llvm_library(KFEAnalyse
  Accesses.cpp
  Collisions.cpp
  Exactness.cpp
  Extents.cpp
  InPlace.cpp
  Independence.cpp
  Inspectable.cpp
  LibraryState.cpp
  Nest.cpp
  ParallelLoop.cpp
  Printer.cpp
  PrivateUses.cpp
  Prospects.cpp
  Stages.cpp
  Tallies.cpp
  Work.cpp
  USES KFECanonicalise KFEDependence KFERanges KFEStages)
