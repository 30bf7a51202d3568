kfe_add_llvm_library(KFESupport
  Conditions.cpp
  Debugging.cpp
  Functions.cpp
  Heap.cpp
  MemoryAccesses.cpp
  SaveTemps.cpp
  Scopes.cpp)
