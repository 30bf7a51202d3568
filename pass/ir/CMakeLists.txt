kfe_add_llvm_library(KFEIR
  Cloning.cpp
  Descriptors.cpp
  Emitter.cpp
  Iteration.cpp
  KernelRecord.cpp
  Operations.cpp
  Optimiser.cpp
  Verifier.cpp
  USES KFEAnnotations KFESupport)
