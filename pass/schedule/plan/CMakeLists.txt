kfe_add_llvm_library(KFEPlan
  Lanes.cpp
  TilePlanner.cpp
  Tiling.cpp
  Variant.cpp
  USES KFEVectorise)
