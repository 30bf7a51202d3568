// Evaluates the formulas of kfe/formula.h.

#ifndef KFE_RUNTIME_PLAN_FORMULA_H
#define KFE_RUNTIME_PLAN_FORMULA_H

#include "kfe/formula.h"
#include <cstdint>
#include <vector>

namespace kfe::runtime {

/// Serves KFE_OP_LOAD, and with \p MayBeUnmapped, KFE_OP_PEEK.
using MemoryReader = void (*)(void *To, const void *From, uint64_t Size,
                              bool MayBeUnmapped);

/// The outputs may point to each other, so they must not be copied.
std::vector<uint64_t> evaluate(const uint8_t *Formula, const uint64_t *Inputs,
                               MemoryReader Read);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_FORMULA_H
