// Takes kfe-run's input files through Clang and the plugin.

#ifndef KFE_JIT_HOST_COMPILE_H
#define KFE_JIT_HOST_COMPILE_H

#include "pass/driver/Toolchain.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace kfe {

struct CompileOptions {
  std::vector<std::string> ClangArguments;
  std::string Standard; ///< Applies to the files of its own language.
  PluginOptions Plugin;
};

/// A failure that Clang has already explained.
struct ReportedError : llvm::ErrorInfo<ReportedError, llvm::StringError> {
  ReportedError() : ErrorInfo(llvm::inconvertibleErrorCode()) {}
  static char ID;
};

/// Compiles \p Files and links them into one module of host IR.
llvm::Expected<std::unique_ptr<llvm::Module>>
compileProgram(llvm::ArrayRef<std::string> Files, const CompileOptions &Options,
               llvm::LLVMContext &Context);

/// Prints the stage of \p Files that -kfe-save-temps writes with \p Suffix.
llvm::Error printStage(llvm::ArrayRef<std::string> Files,
                       llvm::StringRef Suffix, const CompileOptions &Options);

} // namespace kfe

#endif // KFE_JIT_HOST_COMPILE_H
