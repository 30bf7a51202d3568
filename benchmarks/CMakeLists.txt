# Only the runner is built here. It compiles the benchmarks when it runs them,
# with the kfe-cc beside it.

find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

# Rivals must get the device that libkfe would choose. From an archive, the
# linker takes only that part of the runtime.
add_library(KFERuntimeParts STATIC)
target_link_libraries(KFERuntimeParts PUBLIC KFERuntime)

add_executable(kfe-bench
  runner/Contest.cpp
  runner/Folder.cpp
  runner/Html.cpp
  runner/Limits.cpp
  runner/Listings.cpp
  runner/Main.cpp
  runner/Markup.cpp
  runner/OpenCLDevice.cpp
  runner/Options.cpp
  runner/Policy.cpp
  runner/Results.cpp
  runner/System.cpp
  runner/Tables.cpp
  runner/Tests.cpp
  runner/Workload.cpp)
target_include_directories(kfe-bench PRIVATE ${PROJECT_SOURCE_DIR} include)
target_compile_definitions(kfe-bench PRIVATE
  KFE_CLANG="${KFE_CLANG}" KFE_VERSION="${PROJECT_VERSION}")
# Nothing here is timed, and -O1 halves the time to build it.
target_compile_options(kfe-bench PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(kfe-bench PRIVATE
  benchmark::benchmark nlohmann_json::nlohmann_json KFERuntimeParts)
add_dependencies(kfe-bench kfe-cc kfe-c++)

# Lay the build tree out like an installed one.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/kfe
                    ${PROJECT_BINARY_DIR}/include/kfe)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}
     ${PROJECT_BINARY_DIR}/share/kfe/benchmarks SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/kfe/bench.h
     ${PROJECT_BINARY_DIR}/include/kfe/bench.h SYMBOLIC)
