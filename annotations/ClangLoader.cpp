#include "annotations/ClangLoader.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <dlfcn.h>

using namespace llvm;

/// The Clang plugin reads it.
static cl::opt<bool> OpenACC("kfe-openacc", cl::ValueDisallowed,
                             cl::desc("Also offload OpenACC"));

void kfe::loadClangPlugin() {
  // clang::Preprocessor::Lex(clang::Token &)
  if (!dlsym(RTLD_DEFAULT, "_ZN5clang12Preprocessor3LexERNS_5TokenE"))
    return;

  static const char InThisLibrary = 0;
  Dl_info Library;
  dladdr(&InThisLibrary, &Library);
  SmallString<256> Path;
  if (sys::fs::real_path(Library.dli_fname, Path))
    Path = Library.dli_fname;
  sys::path::remove_filename(Path);
  sys::path::append(Path, "KFEClang.so");

  std::string Failure;
  if (sys::DynamicLibrary::LoadLibraryPermanently(Path.c_str(), &Failure))
    reportFatalUsageError("kfe: KFE.so needs KFEClang.so beside it: " +
                          Twine(Failure));
}
