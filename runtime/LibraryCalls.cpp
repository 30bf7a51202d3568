// Prepares memory for those calls to libraries whose ranges take more than
// arithmetic to find.

#include "runtime/Locking.h"
#include "runtime/policy/Residency.h"
#include "runtime/support/HostMemory.h"
#include <cstring>

using namespace kfe::runtime;

void Runtime::beforeExchange() {
  if (!isTracked())
    return;
  ScopedLock Held(*this);
  // Whether files are in use depends on where earlier loops have run.
  if (!HasCopies)
    Policy.stopFollowing();
  chargeTouches(Session && Session->UsedFiles ? UINT64_MAX
                                              : TouchesPerDownload);
}

void Runtime::touchText(const char *Text) {
  char Part[256];
  do {
    const HostRead Read = {Part, Range::at(Text, sizeof Part)};
    touch(Read.From, KFE_TOUCH_READ);
    readTolerantly({&Read, 1});
    Text += sizeof Part;
  } while (isTracked() && !std::memchr(Part, 0, sizeof Part));
}

void Runtime::postRequest(uint64_t Handle, uint64_t HandleBytes, Range Host) {
  if (!isOwner())
    return;
  ScopedLock Held(*this);
  RequestBytes = HandleBytes;
  Requests[Handle] = Host;
}

/// Since a message was posted, a launch with loose ranges may have uploaded
/// what was then in its buffer.
void Runtime::beforeCompletion(const void *Handles, uint64_t Count) {
  if (!isOwner())
    return;
  ScopedLock Held(*this);
  for (uint64_t I = 0; I < Count && isOwner(); ++I) {
    uint64_t Handle = 0;
    std::memcpy(&Handle, static_cast<const char *>(Handles) + I * RequestBytes,
                RequestBytes);
    if (auto Posted = Requests.find(Handle); Posted != Requests.end()) {
      prepareForHost(RangeSet(Posted->second) - Present.ranges(),
                     KFE_TOUCH_WRITE);
      continue;
    }
    endResidency();
    // The next requests are then seen, even if no launch comes before them.
    becomeOwner();
    return;
  }
}
