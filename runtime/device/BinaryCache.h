// Compiled programs on disk.

#ifndef KFE_RUNTIME_DEVICE_BINARYCACHE_H
#define KFE_RUNTIME_DEVICE_BINARYCACHE_H

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace kfe::runtime {

/// Many processes may share a cache. A cache that cannot be read, written or
/// trusted behaves as an empty one.
class BinaryCache {
public:
  explicit BinaryCache(std::filesystem::path Directory,
                       uint64_t MaxBytes = uint64_t(256) << 20)
      : Directory(std::move(Directory)), MaxBytes(MaxBytes) {}

  /// \p Key is everything that the binary depends on.
  std::optional<std::string> load(std::string_view Key) const;
  void store(std::string_view Key, std::string_view Binary) const;

  /// Creates the directory if need be, and says if storing is worth trying.
  bool prepare() const;

  /// While one lives, another process's claim to the same key waits.
  class Claim {
  public:
    Claim(const BinaryCache &Cache, std::string_view Key);
    Claim(const Claim &) = delete;
    ~Claim();

  private:
    int File;
  };

private:
  std::filesystem::path pathOf(std::string_view Key) const;
  void trim() const;

  std::filesystem::path Directory;
  uint64_t MaxBytes;
};

/// The start of a key for what this executable notes about its runs on the
/// device that \p Chosen names.
std::string keyOfProgram(std::string_view Subject, std::string_view Chosen);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_DEVICE_BINARYCACHE_H
