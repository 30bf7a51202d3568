#include "benchmarks/runner/Folder.h"

#include "benchmarks/runner/Listings.h"

#include <algorithm>
#include <stdexcept>

namespace fs = std::filesystem;

namespace kfe::bench {

static constexpr const char *DescriptionFile = "bench.cpp";

static bool isCXX(const Path &Source) { return Source.extension() == ".cpp"; }

static bool isSource(const Path &File) {
  return (File.extension() == ".c" || isCXX(File)) &&
         File.filename() != DescriptionFile;
}

std::vector<Folder> Folder::find(const Path &Root, const Workshop &Shop) {
  if (!fs::is_directory(Root))
    throw std::runtime_error(Root.string() + " is not a folder");
  std::vector<Folder> Found;
  for (const Path &File : fs::recursive_directory_iterator(Root)) {
    if (File.filename() != DescriptionFile)
      continue;
    Folder &Next = Found.emplace_back();
    Next.Location = fs::canonical(File.parent_path());
    Next.Products = Shop.Scratch / Next.Location.relative_path();
    Next.Libraries = Shop.Kept.empty() ? Next.Products
                                       : Shop.Kept / Next.group() / Next.name();
    Next.Processor = Shop.Processor;
  }
  if (Found.empty())
    throw std::runtime_error("there is no bench.cpp in or under " +
                             Root.string());
  std::ranges::sort(Found, {}, &Folder::Location);
  return Found;
}

std::vector<Path> Folder::sources() const {
  std::vector<Path> Sources;
  for (const Path &File : fs::directory_iterator(Location))
    if (isSource(File))
      Sources.push_back(File);
  if (Sources.empty())
    throw std::runtime_error("there is no .c or .cpp file beside " +
                             file(DescriptionFile).string());
  std::ranges::sort(Sources);
  return Sources;
}

std::string Folder::programText() const {
  std::string Text;
  for (const Path &File : fs::directory_iterator(Location))
    if (isSource(File) || File.extension() == ".h")
      Text += readFile(File) + '\n';
  return Text;
}

void Folder::compile(Compiler With, bool IsCXX,
                     const std::vector<std::string> &Arguments) const {
  fs::create_directories(Libraries);
  std::vector<std::string> Command;
  if (With == Compiler::KFE)
    Command = {installPrefix() / "bin" / (IsCXX ? "kfe-c++" : "kfe-cc"),
               "--offload-stdpar"};
  else
    Command = {KFE_CLANG, IsCXX ? "--driver-mode=g++" : "--driver-mode=gcc"};
  Command.insert(Command.end(), {"-O3", "-march=" + Processor, "-fPIC",
                                 "-Qunused-arguments", "-iquote", Location});
  Command.insert(Command.end(), Arguments.begin(), Arguments.end());
  if (fs::exists(file("flags")))
    Command.push_back("@" + file("flags").string());
  runCommand(Command);
}

Path Folder::buildDescription() const {
  fs::create_directories(Products);
  Path Library = Libraries / "bench.so";
  if (!fs::exists(Library))
    compile(Compiler::Clang, /*IsCXX=*/true,
            {"-std=c++20", "-I", installPrefix() / "include", "-shared",
             file(DescriptionFile), "-o", Library, "-lOpenCL",
             "-DCL_TARGET_OPENCL_VERSION=120"});
  return Library;
}

Path Folder::buildProgram(const Recipe &How) const {
  Path Library = libraryOf(How);
  if (isBuilt(How))
    return Library;
  std::vector<std::string> Link = How.Flags;
  for (Path Source : sources()) {
    if (How.HideKFEPragmas) {
      Path Copy = product(Source.filename());
      writeFile(Copy, withoutKFEPragmas(readFile(Source)));
      Source = Copy;
    }
    Path Object = product(Source.filename().string() + ".o");
    std::vector<std::string> Arguments = How.Flags;
    Arguments.insert(Arguments.end(), {"-c", Source, "-o", Object});
    compile(How.With, isCXX(Source), Arguments);
    Link.push_back(Object);
  }
  // -Bsymbolic: the program's names must not resolve to another library's.
  Link.insert(Link.end(), {"-shared", "-Wl,-Bsymbolic", "-o", Library, "-lm"});
  compile(How.With, std::ranges::any_of(sources(), isCXX), Link);
  return Library;
}

std::string Folder::kernels(const std::vector<std::string> &Flags) const {
  std::string Kernels;
  for (const Path &Source : sources()) {
    std::vector<std::string> Arguments = Flags;
    Arguments.insert(Arguments.end(),
                     {"-w", "-c", Source, "-o", product("discarded.o"),
                      "-mllvm", "-kfe-save-temps=" + Products.string()});
    compile(Compiler::KFE, isCXX(Source), Arguments);
    Path Saved = product(Source.stem().string() + ".cl");
    if (fs::exists(Saved))
      Kernels += readFile(Saved);
  }
  return Kernels;
}

} // namespace kfe::bench
