# Finds LLVM and Clang 22, and defines how KFE's compiler code is built.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_program(KFE_CLANG clang REQUIRED NO_DEFAULT_PATH
             PATHS ${LLVM_TOOLS_BINARY_DIR})

add_library(KFELLVM INTERFACE)
target_include_directories(KFELLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(KFELLVM INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(KFELLVM INTERFACE LLVM)

# Parsing LLVM's headers is most of the time it takes to compile a file.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(KFEPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(KFEPrecompiled PRIVATE KFELLVM)
target_precompile_headers(KFEPrecompiled PRIVATE
                          ${CMAKE_CURRENT_LIST_DIR}/Precompiled.h)

# kfe_add_llvm_library(name sources...): a static library that uses LLVM.
function(kfe_add_llvm_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC KFELLVM)
  target_precompile_headers(${name} REUSE_FROM KFEPrecompiled)
endfunction()
