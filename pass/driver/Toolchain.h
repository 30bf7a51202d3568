// Where KFE's libraries are, and how Clang is told to use them.

#ifndef KFE_PASS_DRIVER_TOOLCHAIN_H
#define KFE_PASS_DRIVER_TOOLCHAIN_H

#include <filesystem>
#include <string>
#include <vector>

namespace kfe {

/// The folder of KFE.so and libkfe, found from the running program's own place
/// so that a build or an installation can be moved.
std::filesystem::path libraryDirectory();

/// The Clang that KFE.so was built for.
const char *clangPath();

struct PluginOptions {
  bool OffloadOpenMP = false, OffloadOpenACC = false, OffloadStdpar = false,
       OffloadAuto = false;
  /// Leave all but annotation to the link.
  bool Defer = false;
};

/// The arguments that make Clang compile with KFE.
std::vector<std::string> pluginArguments(PluginOptions Options);

const char *version();

} // namespace kfe

#endif // KFE_PASS_DRIVER_TOOLCHAIN_H
