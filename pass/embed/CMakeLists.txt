kfe_add_llvm_library(KFEEmbed
  EmbedPass.cpp
  USES KFEBackend KFEIR)
