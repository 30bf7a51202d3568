# kfe_offload(target [OPENMP] [OPENACC] [STDPAR] [AUTO])
#
# Compiles the target's C and C++ sources with the KFE plugin, and links it to
# libkfe. With OPENMP, its OpenMP loops are offloaded too, Fortran's included.
# OPENACC and STDPAR add OpenACC and C++'s parallel algorithms, and AUTO the
# loops that have no directive, in all three languages.
function(kfe_offload target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPENMP;OPENACC;STDPAR;AUTO" "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
            "usage: kfe_offload(target [OPENMP] [OPENACC] [STDPAR] [AUTO])")
  endif()

  # Any other compiler fails obscurely, or ignores the pragmas. Only the
  # languages that the target uses count.
  get_target_property(sources ${target} SOURCES)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(offloaded C CXX)
  if(arg_OPENMP OR arg_AUTO)
    list(APPEND offloaded Fortran)
  endif()
  foreach(language IN LISTS offloaded)
    set(compiler
        "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    list(JOIN CMAKE_${language}_SOURCE_FILE_EXTENSIONS "|" extensions)
    string(REPLACE "+" "\\+" extensions "${extensions}")
    if(language IN_LIST languages AND sources MATCHES "\\.(${extensions})(;|$)"
       AND NOT compiler MATCHES "^(Clang|LLVMFlang) 22\\.")
      message(FATAL_ERROR
              "kfe_offload(${target}) needs LLVM 22, but the ${language} "
              "compiler is ${compiler}. Configure a new build folder with "
              "CC=clang-22 CXX=clang++-22 FC=flang-22.")
    endif()
  endforeach()

  set(flags -fpass-plugin=$<TARGET_FILE:KFE::plugin> -D__KFE__)
  # flang keeps source places for messages only if some remark is asked for.
  set(fortran -fpass-plugin=$<TARGET_FILE:KFE::plugin> -Rpass-missed=kfe-none)
  if(arg_OPENMP)
    list(APPEND flags -fopenmp "SHELL:-Xclang -mllvm -Xclang -kfe-openmp")
    list(APPEND fortran -fopenmp "SHELL:-mllvm -kfe-openmp")
    target_link_options(${target} PUBLIC -fopenmp)
  endif()
  if(arg_AUTO)
    list(APPEND flags "SHELL:-Xclang -mllvm -Xclang -kfe-auto")
    list(APPEND fortran "SHELL:-mllvm -kfe-auto")
  endif()
  if(Fortran IN_LIST offloaded)
    target_compile_options(${target} PRIVATE
                           "$<$<COMPILE_LANGUAGE:Fortran>:${fortran}>")
  endif()
  set(headers $<TARGET_FILE_DIR:KFE::plugin>/../include/kfe)
  if(arg_OPENACC)
    list(APPEND flags -D_OPENACC=201811 -isystem${headers}/openacc
         "SHELL:-Xclang -mllvm -Xclang -kfe-openacc")
  endif()
  if(arg_STDPAR)
    list(APPEND flags -isystem${headers}/stdpar)
  endif()
  target_compile_options(${target} PRIVATE
                         "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")
  # The properties suit both signatures of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES KFE::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
               $<LINK_ONLY:KFE::runtime>)

  # Ninja lets compiling overtake a library that is depended on, but not a
  # custom target.
  if(TARGET KFEClang)
    add_custom_target(${target}-kfe-plugin)
    add_dependencies(${target}-kfe-plugin KFE KFEClang)
    add_dependencies(${target} ${target}-kfe-plugin)
  endif()
endfunction()
