// Reads the shorthand of kfe/packing.h.

#ifndef KFE_RUNTIME_SUPPORT_SHORTHAND_H
#define KFE_RUNTIME_SUPPORT_SHORTHAND_H

#include <optional>
#include <string>

namespace kfe::runtime {

/// Returns nothing if \p Text is damaged.
std::optional<std::string> fromShorthand(std::string_view Text);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_SHORTHAND_H
