add_executable(PassTests DependenceTest.cpp FootprintsTest.cpp PlanTest.cpp RangesTest.cpp)
target_link_libraries(PassTests PRIVATE KFESchedule GTest::gtest_main)
set_target_properties(PassTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME pass COMMAND PassTests)
