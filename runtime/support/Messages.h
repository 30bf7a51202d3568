// What libkfe says on standard error.

#ifndef KFE_RUNTIME_SUPPORT_MESSAGES_H
#define KFE_RUNTIME_SUPPORT_MESSAGES_H

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kfe::runtime {

/// The program cannot go on. The entry points report it and exit.
struct FatalError : std::runtime_error {
  using std::runtime_error::runtime_error;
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

inline Refusal noGain() {
  return Refusal::quiet("it gains nothing over libomp's threads");
}

void warn(std::string_view Text);
void printError(std::string_view Text);

inline std::string quote(std::string_view Name) {
  return std::string("'").append(Name).append("'");
}
inline std::string place(const char *File, uint64_t Line) {
  return std::string(File ? File : "?") + ":" + std::to_string(Line);
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_MESSAGES_H
