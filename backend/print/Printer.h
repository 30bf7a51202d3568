// Prints a module of legal IR as OpenCL C.

#ifndef KFE_BACKEND_PRINT_PRINTER_H
#define KFE_BACKEND_PRINT_PRINTER_H

#include "backend/Backend.h"
#include "backend/print/Expressions.h"
#include "backend/structure/Statement.h"
#include "llvm/ADT/StringSet.h"

namespace kfe {

OpenCLProgram printProgram(llvm::Module &M, Dialect Style);

/// Definitions that turn the hooked dialect into the plain one.
llvm::StringRef defaultHooks();

/// Prints the statements of a function's body, one level in.
std::string printStatements(const Statements &Body, const CType &Result,
                            Expressions &Exprs, TypeNames &Types);

/// The text that defines those of LegalIR.h's own built-ins that are \p Used.
std::string defineOwnBuiltins(const llvm::StringSet<> &Used);

} // namespace kfe

#endif // KFE_BACKEND_PRINT_PRINTER_H
