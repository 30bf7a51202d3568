// Keeps the user's names on values, for messages and for kernels.

#ifndef KFE_PASS_ANALYSE_LOOP_NAMES_H
#define KFE_PASS_ANALYSE_LOOP_NAMES_H

#include <string>

namespace llvm {
class Function;
class Value;
} // namespace llvm

namespace kfe {

/// Names each value that is assigned to a variable after that variable, so
/// that the name outlives the variable's alloca. Marks where members' names
/// end.
void nameValuesAfterVariables(llvm::Function &F);

/// Names the pointers that are loaded from members of members, before merging
/// their addresses loses the outer names.
void nameNestedMembers(llvm::Function &F);

/// The variable that \p V is a value of, as the user would write it.
std::string displayName(const llvm::Value &V);

/// The same for what is stored at \p Address.
std::string displayNameAt(const llvm::Value &Address);

/// A name for a new value, from which displayName() gives \p Displayed back.
std::string valueName(std::string Displayed);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_NAMES_H
