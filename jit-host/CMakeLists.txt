add_library(KFEJit MODULE Compile.cpp Execute.cpp Main.cpp)
set_target_properties(KFEJit PROPERTIES PREFIX "")
target_link_libraries(KFEJit PRIVATE KFELLVM KFEToolchain)
# The file that Clang links with. Its soname differs between distributions.
set_source_files_properties(Execute.cpp PROPERTIES COMPILE_DEFINITIONS
                            KFE_LIBOMP="${LLVM_LIBRARY_DIR}/libomp.so")
target_precompile_headers(KFEJit REUSE_FROM KFEPrecompiled)

add_executable(kfe-run Launcher.cpp)
target_link_libraries(kfe-run PRIVATE KFEToolchain ${CMAKE_DL_LIBS})
add_dependencies(kfe-run KFEJit KFE KFEClang kfe)
