kfe_add_llvm_library(KFEEmbed EmbedPass.cpp Tables.cpp)
target_link_libraries(KFEEmbed PRIVATE KFEBackend KFEPassSupport KFESchedule)
