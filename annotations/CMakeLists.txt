kfe_add_llvm_library(KFEAnnotations
  Annotate.cpp Annotations.cpp Format.cpp LowerAtomic.cpp SourceNames.cpp
  Verifier.cpp)
