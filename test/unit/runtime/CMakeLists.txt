add_executable(RuntimeTests
  AccountTest.cpp
  AliasesTest.cpp
  BinaryCacheTest.cpp
  FingerprintTest.cpp
  ForecastTest.cpp
  GeometryTest.cpp
  MemoryTest.cpp
  OverlapTest.cpp
  PlanTest.cpp
  PolicyTest.cpp
  PresentTableTest.cpp
  RangesTest.cpp
  SettingsTest.cpp
  SplitTilingTest.cpp)
target_link_libraries(RuntimeTests PRIVATE KFERuntime GTest::gtest_main)
set_target_properties(RuntimeTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME runtime COMMAND RuntimeTests)
