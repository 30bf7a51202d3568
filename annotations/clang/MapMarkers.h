// The markers for the data clauses of OpenMP's and OpenACC's directives.

#ifndef KFE_ANNOTATIONS_CLANG_MAPMARKERS_H
#define KFE_ANNOTATIONS_CLANG_MAPMARKERS_H

#include "annotations/Annotations.h"
#include "annotations/clang/ASTBuilder.h"

namespace kfe {

/// Count elements of a type, from Base[Start] on.
struct MappedSection {
  clang::Expr *Base, *Start, *Count;
  clang::QualType Element;
  bool IsPartOfObject = false;
};

/// What a clause does to its sections.
struct Mapping {
  bool Maps, Unmaps, IsTo, IsFrom;
  /// It copies, or unmaps, whatever the count.
  bool IsAlways, IsFinal;
};

/// The value of a constant \p Bound.
std::optional<uint64_t> valueOf(const clang::Expr *Bound, uint64_t IfAbsent,
                                const clang::ASTContext &Context);

/// Gathers the statements that go around one directive.
class MapMarkers {
public:
  MapMarkers(clang::DeclContext &Function, clang::SourceLocation Location)
      : Builder(Function, Location) {}

  /// Nothing if \p Item is not contiguous.
  std::optional<MappedSection> sectionOf(clang::Expr *Item);
  /// Evaluates \p Value before the directive.
  clang::Expr *saved(clang::Expr *Value);
  MappedSection saved(const MappedSection &Section);

  void map(clang::Expr *Item, const Mapping &How);
  /// For an item whose form is not followed.
  void skip(const Mapping &How);
  void update(clang::Expr *Item, DataDirective::Kind Action);
  /// Lets unseen code in the region use the section that holds \p Address.
  void lendToHost(clang::Expr *Address);
  /// Maps for good the global arrays that \p Region names.
  void
  mapDeclaredVariables(clang::Stmt *Region,
                       llvm::function_ref<bool(clang::VarDecl *)> IsDeclared);
  void endAllMappings();

  clang::Stmt *around(clang::Stmt *Region);

  ASTBuilder Builder;
  llvm::SmallVector<clang::Stmt *> Before, After;
  /// Where this is false, what is saved is zero, and sections are empty.
  clang::Expr *Condition = nullptr;

private:
  clang::Stmt *mark(DataDirective::Kind Action, const MappedSection &Section,
                    Direction Way = Direction::In);

  /// Of the sections that a directive unmaps, those that it copies come last.
  llvm::SmallVector<clang::Stmt *> Last;
};

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANG_MAPMARKERS_H
