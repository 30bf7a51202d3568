find_package(GTest REQUIRED)
find_program(KFE_LIT lit REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR})

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${KFE_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/lit)

set(implementations oclgrind rusticl)
foreach(name IN LISTS implementations)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-on
                                --build ${PROJECT_BINARY_DIR} ${name})
endforeach()
# One that is not installed is skipped.
set_tests_properties(${implementations} PROPERTIES SKIP_RETURN_CODE 77)
# All use the same temporary files.
set_tests_properties(lit ${implementations} PROPERTIES RESOURCE_LOCK lit)

add_subdirectory(gpu)
add_subdirectory(random)
add_subdirectory(fuzz)
add_subdirectory(unit)
