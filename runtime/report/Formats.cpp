#include "runtime/report/Formats.h"
#include "kfe/transfers.h"
#include "runtime/support/Messages.h"
#include <iomanip>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>
#include <unistd.h>

using namespace kfe::runtime;
using JSON = nlohmann::ordered_json;

static uint64_t total(const ProfileData &Data, Activity What,
                      std::atomic<uint64_t> Tally::*Field) {
  uint64_t Sum = 0;
  for (const LoopRecord &Loop : Data.Loops)
    Sum += Loop.Tallies[What].*Field;
  return Sum;
}

static double seconds(const LoopRecord &Loop, Activity What) {
  return static_cast<double>(Loop.Tallies[What].Nanoseconds) / 1e9;
}

static double hostSeconds(const LoopRecord &Loop) {
  return static_cast<double>(Loop.HostNanoseconds) / 1e9;
}

/// The cause in the user's terms, and its fix.
static std::pair<const char *, const char *> explain(const FetchSite &Site) {
  switch (kfe_fetch_cause(Site.Cause)) {
  case KFE_FETCH_ACCESS:
    return {"host code uses the results",
            "do that in a parallel loop, or less often"};
  case KFE_FETCH_LOOP:
    return {"what a host loop uses is not known in advance",
            "make it parallel, or give it simple subscripts"};
  case KFE_FETCH_CALL:
    return {"a call may use any memory",
            "build with -flto, or keep the arrays in a data region"};
  case KFE_FETCH_RETURN:
    return {"the function returns to code that KFE cannot see",
            "build with -flto, or keep the arrays in a data region"};
  case KFE_FETCH_THREADS:
    return {"another thread may use any memory",
            "avoid barriers, atomics and volatile variables between the loops"};
  case KFE_FETCH_LAUNCH:
    return {"the loop runs on the host, or in another thread than the last",
            "see its reason above, or set KFE_OFFLOAD=prefer"};
  case KFE_FETCH_INSPECTION:
    return {"the loop's extents depend on them",
            "state the extents, or keep the indices unchanged"};
  case KFE_FETCH_PROOF:
    return {"the proof of the loop's independence depends on them",
            "use '#pragma kfe parallel', which needs none"};
  case KFE_FETCH_DIRECTIVE:
    return {"a directive asks for them", "ask for less, or less often"};
  }
  return {"", ""};
}

/// The most bytes first.
static auto fetchesOf(const ProfileData &Data) {
  std::multimap<uint64_t, FetchSite, std::greater<>> All;
  for (const auto &[Site, Bytes] : Data.FetchedBytes)
    All.emplace(Bytes, Site);
  return All;
}

static bool hasRun(const LoopRecord &Loop) {
  return Loop.DeviceRuns || Loop.HostRuns;
}

/// A path need not be UTF-8, but JSON must.
static std::string print(const JSON &Value, int Indent) {
  return Value.dump(Indent, ' ', false, JSON::error_handler_t::replace);
}

static JSON textOrNull(const std::string &Text) {
  return Text.empty() ? JSON() : JSON(Text);
}

std::string kfe::runtime::profileAsTable(const ProfileData &Data) {
  std::ostringstream Out;
  Out.imbue(std::locale::classic());
  Out << std::fixed << std::setprecision(2)
      << "kfe: profile: " << (Data.Device.empty() ? "no device" : Data.Device)
      << "; " << total(Data, Kernel, &Tally::Count) << " kernel launches, "
      << Data.ProgramsBuilt << " programs built\n";
  auto Row = [&](const auto &...Cells) {
    ((Out << std::setw(12) << Cells), ...) << "  ";
  };
  Row("device runs", "host runs", "bytes in", "bytes out", "kernel ms",
      "copy ms", "inspect ms", "build ms", "host ms");
  Out << "loop\n";
  for (const LoopRecord &Loop : Data.Loops) {
    if (!hasRun(Loop))
      continue;
    Row(Loop.DeviceRuns, Loop.HostRuns, Loop.Tallies[Upload].Bytes,
        Loop.Tallies[Download].Bytes, 1e3 * seconds(Loop, Kernel),
        1e3 * (seconds(Loop, Upload) + seconds(Loop, Download)),
        1e3 * seconds(Loop, Inspect), 1e3 * seconds(Loop, Build),
        1e3 * hostSeconds(Loop));
    Out << place(Loop.File.c_str(), Loop.Line);
    if (Loop.HostRuns)
      Out << " (" << Loop.HostReason << ")";
    Out << "\n";
  }
  if (!Data.FetchedBytes.empty()) {
    Row("bytes out");
    Out << "where results came back\n";
  }
  constexpr size_t MaxFetches = 10;
  for (const auto All = fetchesOf(Data);
       const auto &[Bytes, Site] : All | std::views::take(MaxFetches)) {
    const auto [Cause, Fix] = explain(Site);
    Row(Bytes);
    Out << place(Site.File.c_str(), Site.Line) << ": " << Cause << "; " << Fix
        << "\n";
  }
  return Out.str();
}

std::string kfe::runtime::profileAsJSON(const ProfileData &Data) {
  JSON Loops = JSON::array();
  for (const LoopRecord &Loop : Data.Loops) {
    if (!hasRun(Loop))
      continue;
    JSON &Entry = Loops.emplace_back();
    Entry["file"] = Loop.File;
    Entry["line"] = Loop.Line;
    Entry["name"] = Loop.Name;
    Entry["device_runs"] = Loop.DeviceRuns.load();
    Entry["host_runs"] = Loop.HostRuns.load();
    Entry["host_reason"] = textOrNull(Loop.HostRuns ? Loop.HostReason : "");
    Entry["bytes_to_device"] = Loop.Tallies[Upload].Bytes.load();
    Entry["bytes_from_device"] = Loop.Tallies[Download].Bytes.load();
    Entry["inspections"] = Loop.Tallies[Inspect].Count.load();
    Entry["kernel_seconds"] = seconds(Loop, Kernel);
    Entry["copy_seconds"] = seconds(Loop, Upload) + seconds(Loop, Download);
    Entry["inspect_seconds"] = seconds(Loop, Inspect);
    Entry["build_seconds"] = seconds(Loop, Build);
    Entry["host_seconds"] = hostSeconds(Loop);
  }
  JSON Fetches = JSON::array();
  for (const auto &[Bytes, Site] : fetchesOf(Data)) {
    const auto [Cause, Fix] = explain(Site);
    Fetches.push_back({{"file", Site.File},
                       {"line", Site.Line},
                       {"bytes", Bytes},
                       {"cause", Cause},
                       {"fix", Fix}});
  }
  JSON Root;
  Root["version"] = 1;
  Root["device"] = textOrNull(Data.Device);
  Root["kernel_launches"] = total(Data, Kernel, &Tally::Count);
  Root["programs_built"] = Data.ProgramsBuilt.load();
  Root["bytes_to_device"] = total(Data, Upload, &Tally::Bytes);
  Root["bytes_from_device"] = total(Data, Download, &Tally::Bytes);
  Root["transfers"] =
      total(Data, Upload, &Tally::Count) + total(Data, Download, &Tally::Count);
  Root["loops"] = std::move(Loops);
  Root["fetches"] = std::move(Fetches);
  return print(Root, 2);
}

std::string kfe::runtime::traceAsJSON(const ProfileData &Data) {
  static constexpr const char *Names[ActivityCount] = {
      "build", "copy to device", "kernel", "copy from device", "inspect"};
  enum { HostTrack = 1, DeviceTrack };
  auto NewEvent = [](const char *Phase, const std::string &Name, int Track) {
    JSON Event;
    Event["ph"] = Phase;
    Event["name"] = Name;
    Event["pid"] = getpid();
    Event["tid"] = Track;
    return Event;
  };

  // Event by event, because a tree of them all would take gigabytes.
  std::string Text = "{\"traceEvents\": [";
  for (int Track : {HostTrack, DeviceTrack}) {
    JSON Label = NewEvent("M", "thread_name", Track);
    Label["args"]["name"] = Track == HostTrack ? "host" : Data.Device;
    Text += (Track == HostTrack ? "\n" : ",\n") + print(Label, -1);
  }
  for (const auto &[Loop, What, Bytes, Time] : Data.Events) {
    JSON Event =
        NewEvent("X", What == Kernel ? Loop->Name : Names[What],
                 What == Build || What == Inspect ? HostTrack : DeviceTrack);
    Event["cat"] = Names[What];
    Event["ts"] = static_cast<double>(Time.Start) / 1e3;
    Event["dur"] = static_cast<double>(Time.Duration) / 1e3;
    Event["args"]["loop"] = place(Loop->File.c_str(), Loop->Line);
    if (Bytes)
      Event["args"]["bytes"] = Bytes;
    Text += ",\n" + print(Event, -1);
  }
  return Text + "\n]}";
}
