// Queries on the clauses of an OpenACC directive.

#ifndef KFE_ANNOTATIONS_CLANG_OPENACCCLAUSES_H
#define KFE_ANNOTATIONS_CLANG_OPENACCCLAUSES_H

#include "clang/AST/OpenACCClause.h"

namespace kfe {

/// The clauses of a directive, less those for particular types of device.
class ClauseList {
public:
  ClauseList() = default;
  explicit ClauseList(llvm::ArrayRef<const clang::OpenACCClause *> Written) {
    bool Applies = true;
    for (const clang::OpenACCClause *Clause : Written) {
      if (const auto *Types =
              llvm::dyn_cast<clang::OpenACCDeviceTypeClause>(Clause))
        Applies = Types->hasAsterisk();
      else if (Applies)
        All.push_back(const_cast<clang::OpenACCClause *>(Clause));
    }
  }

  template <typename Kind> llvm::SmallVector<Kind *> of() const {
    llvm::SmallVector<Kind *> Found;
    for (clang::OpenACCClause *Clause : All)
      if (auto *Match = llvm::dyn_cast<Kind>(Clause))
        Found.push_back(Match);
    return Found;
  }
  template <typename... Kinds> bool has() const {
    return llvm::any_of(All, llvm::IsaPred<Kinds...>);
  }
  template <typename... Kinds> llvm::SmallVector<clang::Expr *> items() const {
    llvm::SmallVector<clang::Expr *> Found;
    auto Add = [&](const auto &Clauses) {
      for (auto *Clause : Clauses)
        llvm::append_range(Found, Clause->getVarList());
    };
    (Add(of<Kinds>()), ...);
    return Found;
  }
  /// The items that the host and the construct share.
  llvm::SmallVector<clang::Expr *> data() const {
    return items<clang::OpenACCCopyClause, clang::OpenACCCopyInClause,
                 clang::OpenACCCopyOutClause, clang::OpenACCCreateClause,
                 clang::OpenACCNoCreateClause, clang::OpenACCPresentClause,
                 clang::OpenACCDeviceResidentClause, clang::OpenACCLinkClause,
                 clang::OpenACCReductionClause>();
  }

private:
  llvm::SmallVector<clang::OpenACCClause *> All;
};

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_OPENACCCLAUSES_H
