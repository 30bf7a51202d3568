kfe_add_llvm_library(KFEExtract
  Descriptor.cpp
  Extract.cpp
  Fusion.cpp
  HostEdit.cpp
  Inspector.cpp
  Iteration.cpp
  Launcher.cpp
  PoolLookup.cpp
  Remarks.cpp
  Repeats.cpp
  Revisits.cpp
  Runtime.cpp
  Signature.cpp
  State.cpp
)
target_link_libraries(KFEExtract PUBLIC KFEAnalyse)
