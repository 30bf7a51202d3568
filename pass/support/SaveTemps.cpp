#include "pass/support/SaveTemps.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

static cl::opt<std::string>
    Directory("kfe-save-temps", cl::value_desc("directory"),
              cl::desc("Write each module's annotated IR, kernel IR, host IR "
                       "and OpenCL C to this directory"));

bool kfe::savesTemps() { return !Directory.empty(); }

void kfe::saveTemp(const Module &Host, StringRef Suffix,
                   function_ref<void(raw_ostream &)> Write) {
  if (!savesTemps())
    return;
  SmallString<128> Path(Directory);
  sys::path::append(Path, sys::path::stem(Host.getSourceFileName()) + Suffix);
  auto Contents = [&](raw_ostream &Stream) {
    Write(Stream);
    return Error::success();
  };
  std::error_code NoDirectory = sys::fs::create_directories(Directory);
  if (Error Failure = NoDirectory ? createFileError(Directory, NoDirectory)
                                  : writeToOutput(Path, Contents))
    Host.getContext().emitError("kfe: -kfe-save-temps cannot write " +
                                toString(std::move(Failure)));
}
