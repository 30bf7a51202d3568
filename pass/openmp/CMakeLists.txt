kfe_add_llvm_library(KFEOpenMP
  Fallback.cpp Handover.cpp Import.cpp Independence.cpp Libomp.cpp Nest.cpp
  PrivateMemory.cpp Region.cpp Sequential.cpp Threads.cpp Worksharing.cpp)
target_link_libraries(KFEOpenMP PUBLIC KFEAnnotations KFEExtract)
