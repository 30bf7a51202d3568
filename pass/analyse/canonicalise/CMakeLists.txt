kfe_add_llvm_library(KFECanonicalise
  BestIndex.cpp
  BulkOperations.cpp
  Canonicalise.cpp
  ChosenCalls.cpp
  Coverage.cpp
  DeviceOperations.cpp
  Inlining.cpp
  Invariants.cpp
  MemberSections.cpp
  Pointers.cpp
  PrivateMembers.cpp
  Promotions.cpp
  TableLoops.cpp
  USES KFEBackend KFEBuiltins KFEIR KFEReductions)
