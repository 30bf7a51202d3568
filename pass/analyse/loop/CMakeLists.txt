kfe_add_llvm_library(KFELoop
  Contraction.cpp
  Copier.cpp
  CountedLoop.cpp
  ForwardSlice.cpp
  HostLoops.cpp
  Markers.cpp
  Names.cpp
  Refusal.cpp
  Roots.cpp
  ScratchLoop.cpp
  USES KFEAnnotations KFESupport)
