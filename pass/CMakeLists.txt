# Each folder uses only those above it.
add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(builtins)
add_subdirectory(analyse)
add_subdirectory(import/openmp)
add_subdirectory(import/auto)
add_subdirectory(extract)
add_subdirectory(schedule)
add_subdirectory(transfers)
add_subdirectory(check)
add_subdirectory(embed)
add_subdirectory(link)
add_subdirectory(driver)

kfe_add_llvm_library(KFEPipeline Pipeline.cpp
  USES KFECheck KFEEmbed KFEExtract KFELink KFEOpenMP KFESchedule KFETransfers)

add_library(KFE MODULE Plugin.cpp)
add_dependencies(KFE KFEClang)
set_target_properties(KFE PROPERTIES PREFIX "")
target_compile_definitions(KFE PRIVATE KFE_VERSION="${PROJECT_VERSION}")
target_link_libraries(KFE PRIVATE KFEPipeline)
