find_package(OpenCL 1.2 REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_library(KFE_XXHASH xxhash REQUIRED)
find_library(KFE_ZSTD zstd REQUIRED)

# What libkfe shares with kfe-build.
add_library(KFEDriverCalls STATIC
  device/BinaryCache.cpp
  device/BuildMessages.cpp
  device/Claims.cpp
  device/Compiler.cpp
  device/DeviceList.cpp
  device/OpenCL.cpp
  device/Quirks.cpp
  support/Settings.cpp)
target_include_directories(KFEDriverCalls PUBLIC ${PROJECT_SOURCE_DIR} include)
target_compile_definitions(KFEDriverCalls PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_compile_options(KFEDriverCalls PRIVATE -fno-semantic-interposition)
target_link_libraries(KFEDriverCalls
  PUBLIC OpenCL::OpenCL Threads::Threads ${KFE_XXHASH} ${KFE_ZSTD})

# The objects are a target of their own so that unit tests can reach inside.
add_library(KFERuntime OBJECT
  Chooser.cpp
  Coherence.cpp
  DataRegions.cpp
  EntryPoints.cpp
  Execution.cpp
  HostOrDevice.cpp
  HostRuns.cpp
  LibraryCalls.cpp
  Mappings.cpp
  Offloader.cpp
  PastRuns.cpp
  Prebuild.cpp
  Preload.cpp
  Runtime.cpp
  OpenACC.cpp
  TargetMemory.cpp
  Teams.cpp
  Weighing.cpp
  check/Assertions.cpp
  check/Check.cpp
  check/Checker.cpp
  check/DryRun.cpp
  check/Independence.cpp
  check/Shadow.cpp
  check/WorkSample.cpp
  device/Builders.cpp
  device/Device.cpp
  device/Programs.cpp
  device/Staging.cpp
  device/Transfers.cpp
  device/Workers.cpp
  dispatch/Dispatch.cpp
  dispatch/Geometry.cpp
  dispatch/Variants.cpp
  memory/Aliases.cpp
  memory/Exposure.cpp
  memory/KnownObjects.cpp
  memory/Memory.cpp
  memory/Mirror.cpp
  memory/Mirrors.cpp
  memory/PresentTable.cpp
  memory/SectionTable.cpp
  memory/Snapshot.cpp
  memory/StaleWrites.cpp
  memory/Views.cpp
  plan/Access.cpp
  plan/Fingerprint.cpp
  plan/Footprints.cpp
  plan/Formula.cpp
  plan/Inspections.cpp
  plan/Inspector.cpp
  plan/Layout.cpp
  plan/Overlap.cpp
  plan/Plan.cpp
  policy/Account.cpp
  policy/Forecast.cpp
  policy/Ledger.cpp
  process/Allocator.cpp
  process/DriverThread.cpp
  process/HiddenChild.cpp
  process/Libomp.cpp
  process/MPI.cpp
  process/Streams.cpp
  process/Threads.cpp
  report/Formats.cpp
  report/HostClock.cpp
  report/Profile.cpp
  report/Progress.cpp
  support/HostMemory.cpp
  support/KernelSections.cpp
  support/Messages.cpp
  support/Packs.cpp
  support/Ranges.cpp
  support/Shorthand.cpp
  support/WriteCoverage.cpp
  team/Share.cpp
  tiling/SplitTiling.cpp
  tiling/Sweeps.cpp
  tiling/TiledKernel.cpp
  tiling/TimeTiler.cpp)
target_compile_options(KFERuntime PRIVATE -fno-semantic-interposition)
target_link_libraries(KFERuntime
  PUBLIC KFEDriverCalls ${CMAKE_DL_LIBS}
  PRIVATE nlohmann_json::nlohmann_json)

add_library(kfe SHARED)
target_link_libraries(kfe PRIVATE KFERuntime)
target_include_directories(kfe INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Drivers' threads and exit handlers outlive a dlclose, so libkfe must too.
target_link_options(kfe PRIVATE LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(kfe PROPERTIES SOVERSION 2)

# libkfe looks for it in a folder that is named after the ABI's version.
add_executable(kfe-build builder/Main.cpp)
target_link_libraries(kfe-build PRIVATE KFEDriverCalls)
set_target_properties(kfe-build PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kfe-2)
add_dependencies(kfe kfe-build)

add_executable(kfe-prebuild builder/PrebuildMain.cpp)
target_link_libraries(kfe-prebuild PRIVATE kfe)
target_compile_definitions(kfe-prebuild PRIVATE KFE_VERSION="${PROJECT_VERSION}")
set_target_properties(kfe-prebuild PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
