set(run ${CMAKE_CURRENT_SOURCE_DIR}/run.py --build ${PROJECT_BINARY_DIR}
        --clang ${KFE_CLANG} --jobs 2)
add_test(NAME random-programs COMMAND ${run} --count 16)
add_test(NAME random-time-steps COMMAND ${run} --count 4 --large)
add_test(NAME random-programs-are-well-defined
         COMMAND ${run} --count 16 --sanitize)
add_test(NAME random-families COMMAND ${run} --count 21 --family mixed)
add_test(NAME random-families-are-well-defined
         COMMAND ${run} --count 21 --family mixed --sanitize)
add_test(NAME random-solvers COMMAND ${run} --count 12 --family solvers)
add_test(NAME random-solvers-are-well-defined
         COMMAND ${run} --count 12 --family solvers --sanitize)
add_test(NAME random-reuse COMMAND ${run} --count 12 --family reuse)
add_test(NAME random-reuse-is-well-defined
         COMMAND ${run} --count 12 --family reuse --sanitize)
add_test(NAME random-rows
         COMMAND ${run} --count 10 --family rows --schedule gpu)
add_test(NAME random-rows-are-well-defined
         COMMAND ${run} --count 10 --family rows --sanitize)
add_test(NAME random-aliased
         COMMAND ${run} --count 10 --family aliased --schedule gpu)
add_test(NAME random-aliased-are-well-defined
         COMMAND ${run} --count 10 --family aliased --sanitize)
add_test(NAME random-unmarked
         COMMAND ${run} --count 24 --family unmarked --min-share 25)
add_test(NAME random-unmarked-are-well-defined
         COMMAND ${run} --count 12 --family unmarked --sanitize)
