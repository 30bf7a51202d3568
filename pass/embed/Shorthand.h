// Writes the shorthand of kfe/packing.h.

#ifndef KFE_PASS_EMBED_SHORTHAND_H
#define KFE_PASS_EMBED_SHORTHAND_H

#include "llvm/ADT/StringRef.h"

namespace kfe {

/// \p Source must be ASCII. Only its indentation is lost.
std::string toShorthand(llvm::StringRef Source);

} // namespace kfe

#endif // KFE_PASS_EMBED_SHORTHAND_H
