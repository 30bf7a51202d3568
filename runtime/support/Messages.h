// What libkfe says on standard error.

#ifndef KFE_RUNTIME_SUPPORT_MESSAGES_H
#define KFE_RUNTIME_SUPPORT_MESSAGES_H

#include <cstdint>
#include <string>
#include <string_view>

namespace kfe::runtime {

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
