# The installed tree has the build tree's layout. Each tool finds the rest from
# its own place in it, so the tree can be moved.

include(CMakePackageConfigHelpers)

set_target_properties(KFE PROPERTIES EXPORT_NAME plugin)
set_target_properties(kfe PROPERTIES EXPORT_NAME runtime)
install(TARGETS kfe EXPORT KFETargets
        LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT compiler)
install(TARGETS kfe-build DESTINATION lib/kfe-2 COMPONENT runtime)
install(TARGETS kfe-prebuild DESTINATION bin COMPONENT runtime)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME compiler)
install(TARGETS KFE EXPORT KFETargets DESTINATION lib)
install(TARGETS KFEClang KFEJit DESTINATION lib)
install(TARGETS kfe-cc kfe-c++ kfe-fortran kfe-run kfe-translate
        DESTINATION bin)
install(DIRECTORY runtime/include/ DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/kfe)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/kfe)

write_basic_package_version_file(KFEConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT KFETargets NAMESPACE KFE:: DESTINATION lib/cmake/KFE)
install(FILES cmake/KFEConfig.cmake cmake/KFEOffload.cmake
              ${PROJECT_BINARY_DIR}/KFEConfigVersion.cmake
        DESTINATION lib/cmake/KFE)
configure_file(cmake/kfe.pc.in kfe.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kfe.pc DESTINATION lib/pkgconfig)

if(KFE_BUILD_BENCHMARKS)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME bench)
  install(TARGETS kfe-bench DESTINATION bin)
  install(DIRECTORY benchmarks/include/ DESTINATION include)
  install(DIRECTORY benchmarks/algorithms benchmarks/applications
                    benchmarks/classic benchmarks/further benchmarks/idioms
                    benchmarks/nests benchmarks/overheads benchmarks/products
          DESTINATION share/kfe/benchmarks)
  install(FILES benchmarks/runner/limits.cl benchmarks/runner/report.css
          DESTINATION share/kfe/benchmarks/runner)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The KFE project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME libkfe2)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_COMPILER_PACKAGE_NAME kfe)
set(CPACK_DEBIAN_COMPILER_PACKAGE_DEPENDS "clang-22, libomp-22-dev, lld-22")
set(CPACK_DEBIAN_COMPILER_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_COMPILER_PACKAGE_SUGGESTS flang-22)
set(CPACK_DEBIAN_BENCH_PACKAGE_NAME kfe-bench)
set(CPACK_DEBIAN_BENCH_PACKAGE_DEPENDS
  "libclblast-dev, libopenblas-dev, ocl-icd-opencl-dev")
include(CPack)

cpack_add_component(runtime
  DESCRIPTION "The library that programs built with KFE need. It has no LLVM.")
cpack_add_component(compiler DEPENDS runtime
  DESCRIPTION "The plugin for LLVM 22, its drivers, kfe-run and kfe-translate.")
cpack_add_component(bench DEPENDS compiler
  DESCRIPTION "kfe-bench and its benchmarks.")
