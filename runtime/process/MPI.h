// The program's MPI library, whichever it is.

#ifndef KFE_RUNTIME_PROCESS_MPI_H
#define KFE_RUNTIME_PROCESS_MPI_H

#include "runtime/support/Ranges.h"

namespace kfe::runtime {

/// The hull of a message's bytes, or all memory if the library cannot be asked.
/// \p Type is a handle of C's interface or of Fortran's.
Range messageBytes(const void *Buffer, int64_t Count, uint64_t Type,
                   bool IsFortran);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PROCESS_MPI_H
