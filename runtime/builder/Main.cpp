// kfe-build PLATFORM DEVICE OPTIONS SHAPES
//
// Compiles a program for libkfe, where a driver's compiler would disturb the
// process that it runs in. Standard input has the units, each ended by a NUL.
// SHAPES are the launches to specialise the kernels for, in pocl's notation.

#include "runtime/device/Compiler.h"
#include <cstdio>
#include <iostream>
#include <unistd.h>

using namespace kfe::runtime;

/// Skips the driver's exit handlers, which only take time.
[[noreturn]] static void finish(FILE *Output, BuilderStatus Status,
                                std::string_view Text) {
  std::fwrite(Text.data(), 1, Text.size(), Output);
  _exit(std::fclose(Output) == 0 ? Status : BuilderFailed);
}

int main(int Count, char **Arguments) try {
  if (Count != 5)
    throw std::invalid_argument("only libkfe runs this program");
  setenv("POCL_BINARY_SPECIALIZE_WG", Arguments[4], /*replace=*/1);
  // What the driver prints must stay out of the binary.
  FILE *Output = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Sources Units;
  for (std::string Unit; std::getline(std::cin, Unit, '\0');)
    Units.push_back(Unit);

  for (const DeviceInfo &Device : findDevices()) {
    if (Device.PlatformName != Arguments[1] || Device.Name != Arguments[2])
      continue;
    Owned<cl_context> Context = createContext(Device);
    Compiled Result = compile(Context.get(), Device.Id, Units, Arguments[3]);
    if (Result.Complaint)
      finish(Output, BuilderRejectedSource, *Result.Complaint);
    finish(Output, BuilderSucceeded, binaryOf(Result.Handle.get()));
  }
  return BuilderFailed;
} catch (const std::exception &Error) {
  std::fprintf(stderr, "kfe-build: error: %s\n", Error.what());
  return BuilderFailed;
}
