#include "backend/legalise/Passes.h"

namespace kfe::legalise {

llvm::ArrayRef<Pass> pipeline() {
  static constexpr Pass Passes[] = {
      // Only what kernels reach is judged.
      {"prune", prune},
      {"expand-constants", expandConstants},
      {"check-input", checkInput},
      {"lower-switches", lowerSwitches},

      // These make helpers, of which some must be inlined.
      {"lower-masked-memory", lowerMaskedMemory},
      {"lower-atomics", lowerAtomics},
      {"inline-helpers", inlineHelpers},

      // Inlining copies an argument that is passed by value with a memcpy.
      {"lower-block-copies", lowerBlockCopies},
      {"prune", prune},
      {"expand-constants", expandConstants},

      // Operations go before types, so each is written once, for any type.
      {"form-multiply-adds", formMultiplyAdds},
      {"lower-mask-tests", lowerMaskTests},
      {"lower-reductions", lowerReductions},
      {"lower-variable-lanes", lowerVariableLanes},
      {"expand-float-intrinsics", expandFloatIntrinsics},
      {"expand-integer-intrinsics", expandIntegerIntrinsics},
      {"map-builtins", mapBuiltins},

      // Types, from the outside in. Wide division takes scalars and counts
      // leading zeros.
      {"split-aggregates", splitAggregates},
      {"split-long-vectors", splitLongVectors},
      {"scalarise", scalarise},
      {"expand-wide-arithmetic", expandWideArithmetic},
      {"expand-integer-intrinsics", expandIntegerIntrinsics},
      {"map-builtins", mapBuiltins},
      {"split-integers", splitIntegers},
      {"align-accesses", alignAccesses},
      {"simplify", simplify},
      {"expand-constants", expandConstants},
      {"lower-booleans", lowerBooleans},

      // Nothing from here on may fold addresses back into constants.
      {"make-reducible", makeReducible},
      {"expand-constants", expandConstants},
      {"prune", prune},
      {"place-tables", placeTables},
      {"shape-arrays", shapeArrays},
      {"flatten-addresses", flattenAddresses},
      {"remove-poison", removePoison},

      // For the reader.
      {"sink-steps", sinkSteps},
      {"name-values", nameValues},
  };
  return Passes;
}

} // namespace kfe::legalise
