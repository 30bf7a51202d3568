// The libraries' functions that touch just what their arguments lead to: I/O,
// strings, clocks, qsort and MPI.

#ifndef KFE_PASS_TRANSFERS_LIBRARYUSES_H
#define KFE_PASS_TRANSFERS_LIBRARYUSES_H

#include "llvm/IR/InstrTypes.h"
#include <optional>

namespace kfe::transfers {

class LibraryUse {
public:
  /// Nothing if KFE does not know the function, or this way of calling it.
  static std::optional<LibraryUse> of(llvm::CallBase &Call);

  /// The operand for a function of the program's that the call runs, or null.
  llvm::Use *callback() const;
  /// Whether the library is done with the arguments' addresses when it returns,
  /// and gives none of them to the program.
  bool keepsNoAddress() const;
  /// Tells libkfe what the call touches.
  void emit() const;

private:
  LibraryUse(llvm::CallBase &Call, llvm::StringRef Guard, std::string Roles,
             bool IsFortran)
      : Call(&Call), Guard(Guard), Roles(std::move(Roles)),
        IsFortran(IsFortran) {}
  bool fits(unsigned Index) const;

  llvm::CallBase *Call;
  /// A function of libkfe to call first, or nothing.
  llvm::StringRef Guard;
  /// A letter for each argument. LibraryUses.cpp explains them.
  std::string Roles;
  /// All arguments are passed by address.
  bool IsFortran;
};

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_LIBRARYUSES_H
