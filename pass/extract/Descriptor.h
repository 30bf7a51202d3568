// Builds the kfe_loop that describes a loop to libkfe.

#ifndef KFE_PASS_EXTRACT_DESCRIPTOR_H
#define KFE_PASS_EXTRACT_DESCRIPTOR_H

#include "pass/extract/IterationBuilder.h"
#include "pass/extract/inspector/Inspector.h"
#include "pass/ir/Descriptors.h"

namespace kfe {

/// What has been generated for one loop.
struct Extraction {
  const ParallelLoop &Parallel;
  const State &Carried;
  Iteration Body;
  Inspector Inspection;
  std::string Name;
  llvm::GlobalVariable *Descriptor = nullptr;
  /// For a loop with running totals, the stage before it.
  const Extraction *Prelude = nullptr;
  /// For a fused loop, the loops that it stands for.
  llvm::ArrayRef<const Extraction *> Members = {};

  /// Whether a host run uses libomp's threads.
  bool hasThreads() const;
  bool computesReals() const;

  /// Those, or else this loop alone.
  llvm::SmallVector<const Extraction *> loops() const {
    return Members.empty() ? llvm::SmallVector<const Extraction *>{this}
                           : llvm::to_vector(Members);
  }
};

/// Also gives the iteration function the attributes that tie it to the loop.
llvm::GlobalVariable *createDescriptor(const Extraction &Parts);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_DESCRIPTOR_H
