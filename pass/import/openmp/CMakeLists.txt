kfe_add_llvm_library(KFEOpenMP
  Fallback.cpp
  Handover.cpp
  Import.cpp
  Independence.cpp
  Libomp.cpp
  Nest.cpp
  PrivateMemory.cpp
  Region.cpp
  Repairs.cpp
  Sequential.cpp
  Teams.cpp
  ThreadState.cpp
  Threads.cpp
  Worksharing.cpp
  USES KFECanonicalise)
