// Expands the tables that kfe-pack has compressed.

#ifndef KFE_RUNTIME_SUPPORT_PACKS_H
#define KFE_RUNTIME_SUPPORT_PACKS_H

#include "kfe/abi.h"

namespace kfe::runtime {

/// Makes all fields of \p Loop and of its members usable. Throws FatalError if
/// it was compiled for another version of libkfe.
kfe_loop &unpack(kfe_loop &Loop);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_PACKS_H
