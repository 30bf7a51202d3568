add_library(KFEToolchain STATIC Command.cpp Toolchain.cpp)
target_include_directories(KFEToolchain PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(KFEToolchain PRIVATE
  KFE_CLANG="${KFE_CLANG}" KFE_VERSION="${PROJECT_VERSION}")

foreach(driver kfe-cc kfe-c++)
  add_executable(${driver} ClangDriver.cpp)
  target_compile_definitions(${driver} PRIVATE
                             KFE_IS_CXX=$<STREQUAL:${driver},kfe-c++>)
  target_link_libraries(${driver} PRIVATE KFEToolchain)
  add_dependencies(${driver} KFE KFEClang kfe)
endforeach()

add_executable(kfe-fortran FlangDriver.cpp)
target_link_libraries(kfe-fortran PRIVATE KFEToolchain)
add_dependencies(kfe-fortran KFE kfe)
