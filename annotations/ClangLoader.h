// Brings in the half of KFE that reads pragmas.

#ifndef KFE_ANNOTATIONS_CLANGLOADER_H
#define KFE_ANNOTATIONS_CLANGLOADER_H

namespace kfe {

/// If this process is Clang, loads KFEClang.so from beside the caller's
/// library. KFE.so cannot simply link to Clang: that makes `opt` abort.
void loadClangPlugin();

} // namespace kfe

#endif // KFE_ANNOTATIONS_CLANGLOADER_H
