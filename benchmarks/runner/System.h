// Files, processes and clocks. Failures are thrown as std::runtime_error.

#ifndef KFE_BENCHMARKS_RUNNER_SYSTEM_H
#define KFE_BENCHMARKS_RUNNER_SYSTEM_H

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace kfe::bench {

using Path = std::filesystem::path;

std::string readFile(const Path &File);
void writeFile(const Path &File, const std::string &Text);

/// Creates \p File if it is missing, and leaves its contents alone.
void checkWritable(const Path &File);

/// The folder that holds KFE's bin/, lib/, include/ and share/.
Path installPrefix();

/// A file of share/kfe/benchmarks.
Path bundled(const Path &Name);

/// Runs \p Body in a child process, so that it starts with OpenCL and libkfe
/// untouched and cannot take kfe-bench down. Returns the child's peak resident
/// bytes.
uint64_t isolate(const std::function<void()> &Body);

void runCommand(const std::vector<std::string> &Command);

/// Opens a shared library for good, and finds a symbol in it.
void *loadSymbol(const Path &Library, const std::string &Name);

double secondsFor(const std::function<void()> &Body);

class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  ~TemporaryFolder();
  const Path &path() const { return Location; }

private:
  Path Location;
};

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_SYSTEM_H
