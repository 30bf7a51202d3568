# Finds LLVM and Clang 22, and defines how KFE's compiler code is built.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_program(KFE_CLANG clang REQUIRED NO_DEFAULT_PATH
             PATHS ${LLVM_TOOLS_BINARY_DIR})

add_library(KFELLVM INTERFACE)
target_include_directories(KFELLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(KFELLVM INTERFACE
                           ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(KFELLVM INTERFACE LLVM)

# Parsing LLVM's headers is most of the time it takes to compile a file.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(KFEPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(KFEPrecompiled PRIVATE KFELLVM)
target_precompile_headers(KFEPrecompiled PRIVATE
                          ${CMAKE_CURRENT_LIST_DIR}/Precompiled.h)

# kfe_add_llvm_library(name sources... [USES libraries...]): the static library
# of the current folder.
#
# Folders depend one way only. A library can use only those that were defined
# before it, and can include only their headers: its include path is not the
# source tree, but a link to each of their folders.
function(kfe_add_llvm_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${name} uses ${used}, which must come before it")
    endif()
  endforeach()
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC KFELLVM ${arg_USES})
  target_precompile_headers(${name} REUSE_FROM KFEPrecompiled)

  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${headers})
endfunction()
