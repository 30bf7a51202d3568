// The KFE_* environment variables.

#ifndef KFE_RUNTIME_SUPPORT_SETTINGS_H
#define KFE_RUNTIME_SUPPORT_SETTINGS_H

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace kfe::runtime {

enum class OffloadMode { Auto, Prefer, Require, Off };
enum class Shape { Auto, CPU, GPU };

struct Settings {
  std::string Device;
  OffloadMode Offload = OffloadMode::Auto;
  bool AlwaysCopy = false;
  Shape Schedule = Shape::Auto;
  bool Check = false;
  /// The most device memory to use, in bytes.
  uint64_t MemoryLimit = UINT64_MAX;
  /// Empty if there is nowhere to keep compiled kernels.
  std::string CacheDirectory;
  bool ProfileTable = false;
  std::string ProfilePath, TracePath;
  /// This process's number among the MPI ranks on its node.
  std::optional<uint64_t> LocalRank;

  bool profiles() const { return ProfileTable || !ProfilePath.empty(); }
};

using Environment = std::function<const char *(const char *)>;

/// Throws FatalError for a value that means nothing.
Settings readSettings(const Environment &Lookup);

/// This process's settings, read on first use.
const Settings &settings();

std::optional<uint64_t> parseNumber(std::string_view Text);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_SETTINGS_H
