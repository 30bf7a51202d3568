// What kfe-schedule tells kfe-embed about a kernel, kept in its attributes.

#ifndef KFE_PASS_IR_KERNELRECORD_H
#define KFE_PASS_IR_KERNELRECORD_H

#include "kfe/abi.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DiagnosticInfo.h"
#include <optional>
#include <string>

namespace kfe {

/// The fields mean what those of kfe_variant and kfe_kernel do.
struct KernelRecord {
  std::string Name;
  /// What the OpenCL C says above the kernel.
  std::string Comment;
  /// Numbers the loop's variants, best first. The kernels of one variant run
  /// in the module's order.
  int64_t Variant = 0;
  int64_t VariantFlags = 0;
  int64_t MaxCopyBytes = 0;
  int64_t MaxReach = 0;
  int64_t MaxGroupSize = 0;
  int64_t MaxIterationsPerUnit = 0, FewCopyBytes = 0;
  bool HasGroupMemory = false;
  llvm::Function *CountLevels = nullptr;
  llvm::SmallVector<int64_t, KFE_MAX_LEVELS> LevelOfDimension{-1, -1, -1};
  llvm::SmallVector<int64_t, KFE_MAX_LEVELS> Tile{1, 1, 1};
  llvm::SmallVector<int64_t, KFE_MAX_LEVELS> Group{0, 0, 0};
  llvm::SmallVector<kfe_parameter, 0> Parameters;

  bool isUnconditional() const {
    return !(VariantFlags & (KFE_VARIANT_DISJOINT | KFE_VARIANT_POINTWISE)) &&
           MaxCopyBytes == 0 && MaxReach == 0;
  }
};

bool isPointer(const kfe_parameter &P);

void setComment(llvm::Function &Kernel, llvm::StringRef Comment);
void writeRecord(llvm::Function &Kernel, const KernelRecord &Record);

/// Returns nothing if \p F is not a kernel that kfe-schedule made.
std::optional<KernelRecord> readRecord(const llvm::Function &F);

/// The place of the loop that an iteration function or kernel came from.
llvm::DiagnosticLocation loopLocation(const llvm::Function &F);

} // namespace kfe

#endif // KFE_PASS_IR_KERNELRECORD_H
