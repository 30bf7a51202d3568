kfe_add_llvm_library(KFEAnnotations
  Annotate.cpp Annotations.cpp ClangLoader.cpp Format.cpp LowerAtomic.cpp
  SourceNames.cpp ValueNames.cpp Verifier.cpp)

add_subdirectory(clang)
