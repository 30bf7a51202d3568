kfe_add_llvm_library(KFEPassSupport SaveTemps.cpp)

add_subdirectory(builtins)
add_subdirectory(driver)
add_subdirectory(embed)
add_subdirectory(schedule)
add_subdirectory(transfers)

add_library(KFE MODULE Plugin.cpp)
set_target_properties(KFE PROPERTIES PREFIX "")
target_compile_definitions(KFE PRIVATE KFE_VERSION="${PROJECT_VERSION}")
target_link_libraries(KFE PRIVATE KFEPassSupport)
