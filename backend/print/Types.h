// C types: what IR types leave open, and how each is spelt.

#ifndef KFE_BACKEND_PRINT_TYPES_H
#define KFE_BACKEND_PRINT_TYPES_H

#include "backend/structure/Variables.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Alignment.h"
#include <map>
#include <string>

namespace kfe {

struct CType {
  llvm::Type *IR = nullptr;
  /// Of an integer, or of the integers that a pointer points at.
  bool Unsigned = false;
  /// A mask is a vector of signed integers this wide, each 0 or -1.
  unsigned MaskBits = 0;
  llvm::Type *Pointee = nullptr;

  bool operator==(const CType &) const = default;
};

/// The width of the mask \p V that saves the most conversions.
unsigned naturalMaskBits(const llvm::Value *V);

/// The type in which \p Values, which share an IR type, need the fewest casts.
CType chooseType(llvm::ArrayRef<const llvm::Value *> Values);

inline CType chooseType(const Variable &V) {
  return V.Values.empty() ? CType{V.Type} : chooseType(V.Values);
}

/// The type of a function's result.
CType resultType(const llvm::Function &F);

/// Spells types, and collects the typedefs that this takes.
class TypeNames {
public:
  explicit TypeNames(const llvm::Module &M);

  std::string name(const CType &T);

  /// "T Name", or "T *Name".
  std::string declaration(const CType &T, llvm::StringRef Name);

  /// The type through which a \p T in \p Space can be accessed at \p Alignment,
  /// whatever other types the program accesses it as.
  std::string inMemory(const CType &T, unsigned Space,
                       llvm::MaybeAlign Alignment = std::nullopt);

  std::string typedefs() const;

private:
  /// By address space, the scalar types of more than a byte that are stored.
  std::map<unsigned, llvm::DenseSet<const llvm::Type *>> Stored;
  std::map<std::string, std::string> Typedefs;
};

/// The qualifier of a pointer's target, with a space after it unless empty.
std::string qualifier(unsigned Space);

} // namespace kfe

#endif // KFE_BACKEND_PRINT_TYPES_H
