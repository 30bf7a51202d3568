#include "runtime/support/Messages.h"
#include <cstdio>

static void print(const char *Severity, std::string_view Text) {
  std::fprintf(stderr, "kfe: %s: %.*s\n", Severity,
               static_cast<int>(Text.size()), Text.data());
}

void kfe::runtime::warn(std::string_view Text) { print("warning", Text); }
void kfe::runtime::printError(std::string_view Text) { print("error", Text); }
