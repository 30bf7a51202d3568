kfe_add_llvm_library(KFEPassSupport SaveTemps.cpp)

add_subdirectory(analyse)
add_subdirectory(builtins)
add_subdirectory(check)
add_subdirectory(driver)
add_subdirectory(embed)
add_subdirectory(extract)
add_subdirectory(openmp)
add_subdirectory(schedule)
add_subdirectory(transfers)

kfe_add_llvm_library(KFEPipeline Pipeline.cpp)
target_link_libraries(KFEPipeline PUBLIC
  KFECheck KFEEmbed KFEExtract KFEOpenMP KFEPassSupport KFESchedule
  KFETransfers)

add_library(KFE MODULE Plugin.cpp)
add_dependencies(KFE KFEClang)
set_target_properties(KFE PROPERTIES PREFIX "")
target_compile_definitions(KFE PRIVATE KFE_VERSION="${PROJECT_VERSION}")
target_link_libraries(KFE PRIVATE KFEPipeline)
