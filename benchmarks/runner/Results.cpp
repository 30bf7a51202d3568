#include "benchmarks/runner/Results.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace kfe::bench {

double Entry::quantile(double Share) const {
  double Position = Share * (Seconds.size() - 1), Below = std::floor(Position);
  return std::lerp(Seconds[Below], Seconds[std::ceil(Position)],
                   Position - Below);
}

double Entry::spread() const {
  return (quantile(0.75) - quantile(0.25)) / 2 / median();
}

bool Measurement::failed() const {
  return !Error.empty() || std::ranges::any_of(Entries, [](const Entry &E) {
    return !E.Error.empty();
  });
}

const Entry *Measurement::timed(const std::string &Name) const {
  for (const Entry &E : Entries)
    if (E.Name == Name && E.Error.empty() && !E.Seconds.empty())
      return &E;
  return nullptr;
}

std::optional<double> Measurement::speedUp(const std::string &Name) const {
  const Entry *KFE = timed(KFEName), *Other = timed(Name);
  if (!KFE || !Other)
    return std::nullopt;
  return Other->median() / KFE->median();
}

std::optional<double> Measurement::shareOfLimit(const Machine &Limits) const {
  const Entry *KFE = timed(KFEName);
  double Bytes = Needs.BytesRead + Needs.BytesWritten;
  if (!KFE || Limits.Flops == 0 || Bytes + Needs.Flops == 0)
    return std::nullopt;
  double Bandwidth = Needs.BytesWritten ? Limits.TriadBytes : Limits.ReadBytes;
  return std::max(Bytes / Bandwidth, Needs.Flops / Limits.Flops) /
         KFE->median();
}

using JSON = nlohmann::ordered_json;

// Each record's keys, for reading and writing alike.

static void fields(Machine &M, auto Visit) {
  Visit("device", M.Device);
  Visit("driver", M.Driver);
  Visit("read_bytes_per_second", M.ReadBytes);
  Visit("triad_bytes_per_second", M.TriadBytes);
  Visit("flops_per_second", M.Flops);
}

static void fields(Entry &E, auto Visit) {
  Visit("name", E.Name);
  Visit("by_kfe", E.ByKFE);
  Visit("error", E.Error);
  Visit("seconds", E.Seconds);
  Visit("compile_seconds", E.CompileSeconds);
  Visit("first_call_seconds", E.FirstCallSeconds);
  Visit("bytes_copied", E.BytesCopied);
  Visit("lines", E.Lines);
}

static void fields(Listing &L, auto Visit) {
  Visit("place", L.Place);
  Visit("loop", L.Loop);
  Visit("kernel", L.Kernel);
}

static void fields(PolicyRuns &P, auto Visit) {
  Visit("calls", P.Calls);
  Visit("off_seconds", P.Off);
  Visit("prefer_seconds", P.Prefer);
  Visit("first_seconds", P.First);
  Visit("warm_seconds", P.Warm);
}

static void fields(Measurement &M, auto Visit) {
  Visit("group", M.Group);
  Visit("program", M.Program);
  Visit("size", M.Size);
  Visit("n", M.N);
  Visit("error", M.Error);
  Visit("flops", M.Needs.Flops);
  Visit("bytes_read", M.Needs.BytesRead);
  Visit("bytes_written", M.Needs.BytesWritten);
  Visit("array_bytes", M.ArrayBytes);
  Visit("peak_bytes", M.PeakBytes);
  Visit("kernel_launches", M.KernelLaunches);
  Visit("contestants", M.Entries);
  Visit("listings", M.Listings);
  Visit("policy", M.Policy);
}

static void fields(Report &R, auto Visit) {
  Visit("machine", R.Host);
  Visit("measurements", R.Measurements);
}

template <typename T>
concept Record = std::is_same_v<T, Machine> || std::is_same_v<T, Entry> ||
                 std::is_same_v<T, Listing> || std::is_same_v<T, Measurement> ||
                 std::is_same_v<T, PolicyRuns> || std::is_same_v<T, Report>;

template <Record T> static void to_json(JSON &Out, T Value) {
  fields(Value, [&](const char *Key, const auto &Field) { Out[Key] = Field; });
}

template <Record T> static void from_json(const JSON &In, T &Value) {
  fields(Value, [&](const char *Key, auto &Field) {
    if (In.contains(Key) || Key != std::string_view("policy"))
      In.at(Key).get_to(Field);
  });
}

std::string toJSON(const Report &Results) {
  JSON Out = Results;
  // Derived figures, for the reader's convenience.
  auto Next = Out["measurements"].begin();
  for (const Measurement &M : Results.Measurements)
    for (JSON &Contestant : (*Next++)["contestants"]) {
      std::string Name = Contestant["name"];
      if (const Entry *E = M.timed(Name)) {
        Contestant["median_seconds"] = E->median();
        Contestant["spread"] = E->spread();
      }
      if (auto Ratio = M.speedUp(Name))
        Contestant["kfe_speed_up"] = *Ratio;
    }
  return Out.dump(1, ' ', false, JSON::error_handler_t::replace) + '\n';
}

Report parseReport(const std::string &Text) { return JSON::parse(Text); }

Profile parseProfile(const std::string &Text) {
  JSON In = JSON::parse(Text);
  return {In.at("bytes_to_device").get<uint64_t>() +
              In.at("bytes_from_device").get<uint64_t>(),
          In.at("kernel_launches")};
}

} // namespace kfe::bench
