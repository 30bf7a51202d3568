# What stands in for a GPU. Both are in the build's test/gpu folder.

find_package(OpenCL REQUIRED)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(Pose MODULE Pose.cpp)
target_compile_definitions(Pose PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(Pose PRIVATE OpenCL::OpenCL)

find_library(KFE_OCLGRIND oclgrind)
if(KFE_OCLGRIND)
  add_library(Transactions MODULE Transactions.cpp)
  target_include_directories(Transactions SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(Transactions PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_compile_options(Transactions PRIVATE -fno-rtti)
  target_link_libraries(Transactions PRIVATE ${KFE_OCLGRIND})
endif()
