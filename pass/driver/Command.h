// What the compiler drivers have in common.

#ifndef KFE_PASS_DRIVER_COMMAND_H
#define KFE_PASS_DRIVER_COMMAND_H

#include <string>
#include <string_view>
#include <vector>

namespace kfe {

using Arguments = std::vector<std::string>;

bool has(const Arguments &All, std::string_view Wanted);

/// Whether \p All asks for LTO, and for nothing that works on a file's own
/// pipeline, so that KFE can wait for the link.
bool canDefer(const Arguments &All);

/// The arguments that link libkfe, and finish deferred files. They count as
/// inputs, so there are none if \p All has no input. After -c, -S or -E they do
/// no harm.
Arguments linkerArguments(const Arguments &All);

/// Prints what --help or --version ask of the driver \p Name, which stands for
/// \p Compiler. \p Summary is the start of its help. Returns whether that is
/// all there is to do.
bool describeDriver(const Arguments &All, const char *Name, const char *Summary,
                    const std::string &Compiler);

/// Replaces the process by \p Command. If that fails, the driver \p Name tells
/// the user to install \p Package, and the exit status is returned.
int execute(const char *Name, Arguments &Command, const char *Package);

} // namespace kfe

#endif // KFE_PASS_DRIVER_COMMAND_H
