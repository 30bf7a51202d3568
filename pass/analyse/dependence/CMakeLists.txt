kfe_add_llvm_library(KFEDependence
  Dependence.cpp
  Footprints.cpp
  Offsets.cpp
  Printer.cpp
  USES KFERanges KFESupport)
