# Clang's symbols come from the process that loads this.
add_library(KFEClang MODULE
  ASTBuilder.cpp Algorithms.cpp Atomic.cpp Clauses.cpp Directive.cpp
  GangReductions.cpp
  MapMarkers.cpp OpenACC.cpp
 OpenACCLoops.cpp Plugin.cpp PragmaHandler.cpp Preserve.cpp
  PrivateCopies.cpp Rewriter.cpp Scaffold.cpp TargetData.cpp)
set_target_properties(KFEClang PROPERTIES PREFIX "")
target_include_directories(KFEClang PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(KFEClang PRIVATE KFELLVM)
target_precompile_headers(KFEClang PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <llvm/IR/PassManager.h>)
