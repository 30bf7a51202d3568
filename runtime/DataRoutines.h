// What the data routines of OpenMP and OpenACC have in common.

#ifndef KFE_RUNTIME_DATAROUTINES_H
#define KFE_RUNTIME_DATAROUTINES_H

#include "kfe/transfers.h"
#include <cstddef>

namespace kfe::runtime {

/// Does what a data directive would. A routine has no name or place to report.
inline void applyToData(kfe_data_action Action, kfe_direction Way,
                        const void *Begin, size_t Bytes) {
  const kfe_directive Directive = {Action, Way, "a routine's data", "", 0};
  kfe_data(&Directive, Begin, Begin, Bytes);
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DATAROUTINES_H
