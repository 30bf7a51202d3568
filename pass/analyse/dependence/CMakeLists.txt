kfe_add_llvm_library(KFEDependence
  Constraints.cpp
  Dependence.cpp
  Footprints.cpp
  Offsets.cpp
  Printer.cpp
  USES KFERanges KFESupport)
