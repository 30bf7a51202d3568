kfe_add_llvm_library(KFEScheduleAnalyses
  Accumulations.cpp
  Boxes.cpp
  Cost.cpp
  Form.cpp
  InnerLoop.cpp
  LaneShapes.cpp
  USES KFEDependence KFEIR KFERanges KFEReductions KFETarget)
