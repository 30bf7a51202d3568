// kfe-run's `main`. OpenCL drivers bring an LLVM of their own, and some crash
// if ours is in the global symbol scope. So all of kfe-run lives in KFEJit.so,
// which is loaded locally.

#include "pass/driver/Toolchain.h"
#include <cstdio>
#include <dlfcn.h>

int main(int Count, char **Values) {
  void *Library = dlopen((kfe::libraryDirectory() / "KFEJit.so").c_str(),
                         RTLD_LAZY | RTLD_LOCAL);
  void *Entry = Library ? dlsym(Library, "kfeRunMain") : nullptr;
  if (!Entry) {
    std::fprintf(stderr, "kfe-run: error: %s\n", dlerror());
    return 1;
  }
  return reinterpret_cast<int (*)(int, char **)>(Entry)(Count, Values);
}
