kfe_add_llvm_library(KFEEmbed
  EmbedPass.cpp
  PackPass.cpp
  Shorthand.cpp
  USES KFEBackend KFEIR)
