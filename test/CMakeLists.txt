find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(GTest REQUIRED)
find_file(KFE_LIT lit.py REQUIRED NO_DEFAULT_PATH
          PATHS ${LLVM_INSTALL_PREFIX}/build/utils/lit)

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND Python3::Interpreter ${KFE_LIT} -sv
                          ${CMAKE_CURRENT_BINARY_DIR}/lit)

add_subdirectory(unit)
