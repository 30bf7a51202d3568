// The profile and the trace, as text.

#ifndef KFE_RUNTIME_REPORT_FORMATS_H
#define KFE_RUNTIME_REPORT_FORMATS_H

#include "runtime/report/Profile.h"

namespace kfe::runtime {

std::string profileAsTable(const ProfileData &Data);
std::string profileAsJSON(const ProfileData &Data);

/// Chrome's trace event format.
std::string traceAsJSON(const ProfileData &Data);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_REPORT_FORMATS_H
