// Runs a whole program's host IR in this process, under ORC.

#ifndef KFE_JIT_HOST_EXECUTE_H
#define KFE_JIT_HOST_EXECUTE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace kfe {

struct ExecuteOptions {
  std::vector<std::string> Libraries, LibraryDirectories;
  std::vector<std::string> Arguments; ///< With the program's name first.
  llvm::CodeGenOptLevel Level = llvm::CodeGenOptLevel::Default;
};

/// Loads libkfe, and returns its handle.
llvm::Expected<void *> loadRuntime();

/// Runs \p Program and exits with its status. Returns only if it cannot start.
llvm::Error execute(std::unique_ptr<llvm::Module> Program,
                    std::unique_ptr<llvm::LLVMContext> Context,
                    ExecuteOptions Options);

} // namespace kfe

#endif // KFE_JIT_HOST_EXECUTE_H
