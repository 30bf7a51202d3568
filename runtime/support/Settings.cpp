#include "runtime/support/Settings.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include "runtime/support/Ranges.h"
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

using namespace kfe::runtime;

std::optional<uint64_t> kfe::runtime::parseNumber(std::string_view Text) {
  uint64_t Value = 0;
  auto [Stop, Error] =
      std::from_chars(Text.data(), Text.data() + Text.size(), Value);
  if (Error != std::errc() || Stop != Text.data() + Text.size())
    return std::nullopt;
  return Value;
}

namespace {

class Reader {
public:
  explicit Reader(const Environment &Lookup) : Lookup(Lookup) {}

  std::string text(const char *Name) const {
    const char *Value = Lookup(Name);
    return Value ? Value : "";
  }

  /// The position of the value among \p Choices; the first is the default.
  int choice(const char *Name,
             std::initializer_list<std::string_view> Choices) const {
    std::string Value = text(Name), Expected;
    int Position = 0;
    for (std::string_view Choice : Choices) {
      if (Value.empty() || Value == Choice)
        return Position;
      Expected += (Position++ ? ", " : "one of ") + quote(Choice);
    }
    reject(Name, Expected);
  }

  uint64_t bytes(const char *Name) const {
    std::string Value = text(Name);
    if (Value.empty())
      return UINT64_MAX;
    size_t Unit = std::string_view("KMG").find(Value.back());
    uint64_t Scale = 1;
    if (Unit != std::string_view::npos) {
      Scale = uint64_t(1024) << (10 * Unit);
      Value.pop_back();
    }
    std::optional<uint64_t> Count = parseNumber(Value);
    if (!Count || *Count == 0)
      reject(Name, "a size such as '512M' or '4G'");
    return multiplySaturating(*Count, Scale);
  }

  /// Absolute, since the program may change its directory. Empty for "0".
  std::string path(const char *Name) const {
    std::string Value = text(Name);
    std::error_code Ignored;
    return Value == "0" ? ""
                        : std::filesystem::absolute(Value, Ignored).string();
  }

private:
  [[noreturn]] void reject(const char *Name,
                           const std::string &Expected) const {
    throw FatalError(std::string(Name) + " is " + quote(text(Name)) +
                     ", but must be " + Expected);
  }

  const Environment &Lookup;
};

std::string cacheDirectory(const Reader &Read) {
  if (!Read.text("KFE_CACHE_DIR").empty())
    return Read.path("KFE_CACHE_DIR");
  if (std::string Root = Read.text("XDG_CACHE_HOME"); Root.starts_with('/'))
    return Root + "/kfe";
  std::string Home = Read.text("HOME");
  return Home.empty() ? "" : Home + "/.cache/kfe";
}

std::optional<uint64_t> localRank(const Reader &Read) {
  for (const char *Name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"})
    if (std::optional<uint64_t> Rank = parseNumber(Read.text(Name)))
      return Rank;
  return std::nullopt;
}

/// OpenACC's variables count where KFE's own are not set.
void readOpenACC(const Reader &Read, Settings &S) {
  std::string Type = Read.text("ACC_DEVICE_TYPE");
  std::ranges::transform(Type, Type.begin(),
                         [](unsigned char C) { return std::tolower(C); });
  if (Type == "host") {
    if (Read.text("KFE_OFFLOAD").empty())
      S.Offload = OffloadMode::Off;
    return;
  }
  if (S.Device.empty())
    S.Device = Read.text("ACC_DEVICE_NUM");
  if (S.Device.empty() && Type != "not_host" && Type != "default" &&
      Type != "opencl")
    S.Device = Type == "radeon" ? "amd" : Type == "multicore" ? "cpu" : Type;
}

} // namespace

Settings kfe::runtime::readSettings(const Environment &Lookup) {
  Reader Read(Lookup);
  Settings S;
  S.Device = Read.text("KFE_DEVICE");
  S.Offload = OffloadMode(
      Read.choice("KFE_OFFLOAD", {"auto", "prefer", "require", "off"}));
  readOpenACC(Read, S);
  S.AlwaysCopy = Read.choice("KFE_MEMORY", {"auto", "copy"});
  S.Schedule = Shape(Read.choice("KFE_SCHEDULE", {"auto", "cpu", "gpu"}));
  S.Check = Read.choice("KFE_CHECK", {"0", "1"});
  S.MemoryLimit = Read.bytes("KFE_MEMORY_LIMIT");
  S.CacheDirectory = cacheDirectory(Read);
  S.ProfileTable = Read.text("KFE_PROFILE") == "1";
  if (!S.ProfileTable)
    S.ProfilePath = Read.path("KFE_PROFILE");
  S.TracePath = Read.path("KFE_TRACE");
  S.LocalRank = localRank(Read);
  return S;
}

const Settings &kfe::runtime::settings() {
  // Never destroyed: loops may run in any exit handler.
  static const Settings *Read = new Settings(readSettings(secure_getenv));
  return *Read;
}
