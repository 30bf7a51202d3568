// Finds how much work a launch really has, where data decides that.

#ifndef KFE_RUNTIME_CHECK_WORKSAMPLE_H
#define KFE_RUNTIME_CHECK_WORKSAMPLE_H

#include "kfe/abi.h"

namespace kfe::runtime {

bool canSampleWork(const kfe_loop &Loop);

/// Runs a few iterations on the host, whose memory must be current and stays as
/// it is. Returns the launch's work over its estimate. Unless the iterations
/// \p AreIndependent, only the first ones can run.
double sampleWork(const kfe_loop &Loop, const struct kfe_launch &Launch,
                  bool AreIndependent);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_WORKSAMPLE_H
