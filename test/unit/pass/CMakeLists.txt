add_executable(PassTests
  DependenceTest.cpp
  FootprintsTest.cpp
  FormulaTest.cpp
  PlanTest.cpp
  RangesTest.cpp
  ShorthandTest.cpp
  ${PROJECT_SOURCE_DIR}/runtime/plan/Formula.cpp
  ${PROJECT_SOURCE_DIR}/runtime/support/Shorthand.cpp)
target_include_directories(PassTests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(PassTests
  PRIVATE KFEEmbed KFEExtract KFESchedule GTest::gtest_main)
set_target_properties(PassTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME pass COMMAND PassTests)
