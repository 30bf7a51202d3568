# libFuzzer harnesses. ctest runs each briefly with a fixed seed; run one with no
# arguments to search for longer.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

function(kfe_add_fuzzer name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE KFELLVM)
  target_compile_options(${name} PRIVATE -O0 -fsanitize=fuzzer,address)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

set(annotations ${PROJECT_SOURCE_DIR}/annotations)
find_library(KFE_CLANG_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIR})
kfe_add_fuzzer(fuzz-pragmas PragmaFuzzer.cpp ${annotations}/clang/Directive.cpp)
target_link_libraries(fuzz-pragmas PRIVATE ${KFE_CLANG_LIBRARY})
kfe_add_fuzzer(fuzz-annotations AnnotationFuzzer.cpp
  ${annotations}/Annotations.cpp ${annotations}/Format.cpp
  ${annotations}/Verifier.cpp)

# New inputs go to the first folder, which keeps them out of the sources.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/found)
add_test(NAME fuzz-pragmas COMMAND fuzz-pragmas -seed=1 -runs=20000
         -detect_leaks=0 found ${CMAKE_CURRENT_SOURCE_DIR}/pragmas)
add_test(NAME fuzz-annotations COMMAND fuzz-annotations -seed=1 -runs=3000
         -len_control=0 -max_len=64 -detect_leaks=0)
