// The exceptions that libkfe throws. None of them leaves the library.

#ifndef KFE_RUNTIME_SUPPORT_ERRORS_H
#define KFE_RUNTIME_SUPPORT_ERRORS_H

#include <stdexcept>

namespace kfe::runtime {

/// The program cannot go on. The entry points report it and exit.
struct FatalError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The driver failed, or there is none.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The device has no room for one more buffer. Nothing has been lost.
struct OutOfMemory : DeviceError {
  using DeviceError::DeviceError;
};

/// One launch cannot run on the device; the text gives the cause and the fix.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;

  /// One that leaves the user nothing to fix, so only the profile shows it.
  static Refusal quiet(const char *Text) {
    Refusal Why(Text);
    Why.IsQuiet = true;
    return Why;
  }

  bool IsQuiet = false;
};

inline constexpr char CheckFails[] =
    "it has an error to report, or has run out of scratch memory";

/// The launch's kernel is not built yet, and is not worth waiting for.
struct NotBuilt : std::exception {};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_ERRORS_H
