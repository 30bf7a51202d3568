kfe_add_llvm_library(KFETransform
  BlockInnerLoop.cpp
  DemoteShortLevel.cpp
  ExpandPowers.cpp
  GuardMath.cpp
  Normalise.cpp
  Outline.cpp
  PeelBoundaries.cpp
  PromoteColumnLoops.cpp
  PromoteInnerLoop.cpp
  SectionUpdates.cpp
  ShareLoads.cpp
  Transformation.cpp
  Transformer.cpp
  UnrollAndJam.cpp
  UnrollShortLoops.cpp
  WideProducts.cpp
  USES KFEBuiltins KFEKernelBuilder)
