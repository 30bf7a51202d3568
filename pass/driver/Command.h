// What the compiler drivers have in common.

#ifndef KFE_PASS_DRIVER_COMMAND_H
#define KFE_PASS_DRIVER_COMMAND_H

#include <string>
#include <string_view>
#include <vector>

namespace kfe {

using Arguments = std::vector<std::string>;

bool has(const Arguments &All, std::string_view Wanted);

/// Whether libkfe may be added. A library counts as an input, so adding one
/// would make the compiler link where it otherwise would not. After -c, -S or
/// -E it does no harm.
bool takesRuntime(const Arguments &All);

/// The arguments that link libkfe.
Arguments runtimeArguments();

/// Replaces the process by \p Command. If that fails, the driver \p Name tells
/// the user to install \p Package, and the exit status is returned.
int execute(const char *Name, Arguments &Command, const char *Package);

} // namespace kfe

#endif // KFE_PASS_DRIVER_COMMAND_H
