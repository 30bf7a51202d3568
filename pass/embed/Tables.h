// Writes the kfe_program tables of abi.h into the host module.

#ifndef KFE_PASS_EMBED_TABLES_H
#define KFE_PASS_EMBED_TABLES_H

#include "backend/Backend.h"
#include "pass/schedule/KernelRecord.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/GlobalVariable.h"

namespace kfe {

struct TranslatedVariant {
  llvm::SmallVector<schedule::KernelRecord, 1> Kernels;
  OpenCLProgram Code;
};

/// Replaces the declaration \p Program with a definition.
void defineProgram(llvm::GlobalVariable &Program,
                   llvm::ArrayRef<TranslatedVariant> Variants,
                   llvm::StringRef Refusal);

} // namespace kfe

#endif // KFE_PASS_EMBED_TABLES_H
