# libc/ is compiled for the host, so that its functions have the types that
# Clang gives the calls to them, and is embedded as bitcode.
set(libc ${CMAKE_CURRENT_SOURCE_DIR}/libc)
add_custom_command(
  OUTPUT Library.bc
  COMMAND ${KFE_CLANG} -std=gnu17 -O2 -Wall -Wextra -U_FORTIFY_SOURCE
          -fno-builtin -fno-math-errno -ffp-contract=off -fno-strict-aliasing
          -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-jump-tables
          -MD -MF Library.d -c -emit-llvm ${libc}/Library.c -o Library.bc
  DEPENDS ${libc}/Library.c
  DEPFILE Library.d
  VERBATIM)
add_custom_command(
  OUTPUT Bitcode.o
  COMMAND ${KFE_CLANG} -std=c23 -fPIC -fvisibility=hidden --embed-dir=.
          -c ${CMAKE_CURRENT_SOURCE_DIR}/Bitcode.c -o Bitcode.o
  DEPENDS Bitcode.c ${CMAKE_CURRENT_BINARY_DIR}/Library.bc
  VERBATIM)

kfe_add_llvm_library(KFEBuiltins
  Builtins.cpp
  DivertAllocator.cpp
  HideLibraryNames.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/Bitcode.o
  USES KFESupport)
