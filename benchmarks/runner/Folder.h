// A benchmark on disk, and how its sources become shared libraries.

#ifndef KFE_BENCHMARKS_RUNNER_FOLDER_H
#define KFE_BENCHMARKS_RUNNER_FOLDER_H

#include "benchmarks/runner/System.h"
#include "kfe/bench.h"

#include <string>
#include <vector>

namespace kfe::bench {

/// One way to compile a benchmark's program.
struct Recipe {
  std::string Name;
  Compiler With;
  std::vector<std::string> Flags;
  /// Leave only the OpenMP pragmas for KFE to see.
  bool HideKFEPragmas = false;
};

/// Where products go, and for which processor they are built.
struct Workshop {
  Path Scratch;
  /// If set, libraries are kept here instead, and reused.
  Path Kept = {};
  std::string Processor = "native";
};

/// A folder with a bench.cpp. Its other C and C++ files are the program.
class Folder {
public:
  /// The benchmarks in and under \p Root, by name.
  static std::vector<Folder> find(const Path &Root, const Workshop &Shop);

  std::string group() const { return Location.parent_path().filename(); }
  std::string name() const { return Location.filename(); }
  Path file(const std::string &Name) const { return Location / Name; }
  Path product(const std::string &Name) const { return Products / Name; }
  std::vector<Path> sources() const;
  /// The text of the sources and the headers beside them.
  std::string programText() const;

  /// These return the library, which they build if it is not there yet.
  Path buildDescription() const;
  Path buildProgram(const Recipe &How) const;

  bool isBuilt(const Recipe &How) const {
    return std::filesystem::exists(libraryOf(How));
  }

  /// The OpenCL C that KFE makes of the program.
  std::string kernels(const std::vector<std::string> &Flags = {}) const;

private:
  Path libraryOf(const Recipe &How) const {
    return Libraries / (How.Name + "-program.so");
  }
  void compile(Compiler With, bool IsCXX,
               const std::vector<std::string> &Arguments) const;

  Path Location, Products, Libraries;
  std::string Processor;
};

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_FOLDER_H
