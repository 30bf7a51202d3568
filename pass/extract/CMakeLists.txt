add_subdirectory(inspector)

kfe_add_llvm_library(KFEExtract
  Descriptor.cpp
  Extract.cpp
  Formula.cpp
  Fusion.cpp
  HostEdit.cpp
  IterationBuilder.cpp
  Launcher.cpp
  LaunchStages.cpp
  LaunchTables.cpp
  PoolLookup.cpp
  Remarks.cpp
  Signature.cpp
  State.cpp
  USES KFEInspector)
