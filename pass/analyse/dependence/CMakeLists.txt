kfe_add_llvm_library(KFEDependence
  Dependence.cpp
  Printer.cpp
  USES KFESupport)
