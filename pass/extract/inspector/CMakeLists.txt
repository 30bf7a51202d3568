kfe_add_llvm_library(KFEInspector
  Endpoints.cpp
  Inspector.cpp
  InvariantRecords.cpp
  Memoise.cpp
  Variation.cpp
  USES KFEAnalyse)
