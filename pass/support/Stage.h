// The base of every KFE pass.

#ifndef KFE_PASS_SUPPORT_STAGE_H
#define KFE_PASS_SUPPORT_STAGE_H

#include "llvm/IR/PassManager.h"

namespace kfe {

/// A stage runs on `optnone` functions too.
template <typename Derived> struct Stage : llvm::PassInfoMixin<Derived> {
  static bool isRequired() { return true; }
};

} // namespace kfe

#endif // KFE_PASS_SUPPORT_STAGE_H
