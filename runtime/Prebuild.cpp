// Builds all the kernels of executables and libraries into the cache, without
// running them.

#include "kfe/kfe.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <cstdio>
#include <cstring>
#include <elf.h>
#include <fstream>
#include <sstream>

using namespace kfe::runtime;

/// The contents of the sections with the kernels.
static std::string readKernelSections(const char *Path) {
  std::ifstream File(Path, std::ios::binary | std::ios::ate);
  if (!File)
    throw FatalError("cannot read " + quote(Path) + ": " +
                     std::strerror(errno));
  const uint64_t Length = File.tellg();
  const FatalError Malformed(quote(Path) +
                             " is no 64-bit ELF file; name an executable, a "
                             "shared library or an object file");
  auto Read = [&](uint64_t Offset, uint64_t Count) {
    if (Offset > Length || Count > Length - Offset)
      throw FatalError(Malformed);
    std::string Bytes(Count, '\0');
    if (!File.seekg(Offset).read(Bytes.data(), Count))
      throw FatalError(Malformed);
    return Bytes;
  };
  Elf64_Ehdr Header;
  std::memcpy(&Header, Read(0, sizeof Header).data(), sizeof Header);
  if (std::memcmp(Header.e_ident, ELFMAG, SELFMAG) != 0 ||
      Header.e_ident[EI_CLASS] != ELFCLASS64)
    throw FatalError(Malformed);
  auto Section = [&](uint64_t Number) {
    Elf64_Shdr Entry;
    const uint64_t Offset = Header.e_shoff + Number * sizeof Entry;
    std::memcpy(&Entry, Read(Offset, sizeof Entry).data(), sizeof Entry);
    return Entry;
  };
  const Elf64_Shdr Table = Section(Header.e_shstrndx);
  const std::string Names = Read(Table.sh_offset, Table.sh_size);
  std::string Contents;
  for (uint64_t Number = 0; Number < Header.e_shnum; ++Number)
    if (const Elf64_Shdr Each = Section(Number);
        Each.sh_name < Names.size() &&
        std::strcmp(&Names[Each.sh_name], KFE_KERNEL_SECTION) == 0)
      Contents += Read(Each.sh_offset, Each.sh_size);
  return Contents;
}

using Builds = std::set<std::pair<std::string, Usage>>;

/// Adds the variants of \p Section that the device would be given.
static void addBuilds(const std::string &Section, const DeviceInfo &Info,
                      Builds &All) {
  const bool WantsGPU = prefersGPUShape(Info, settings().Schedule);
  if (WantsGPU && Info.Faults.CompilesAtLaunch)
    throw FatalError("pocl builds the GPU shape for each size of work-group, "
                     "which only a run can tell; run the program once under "
                     "KFE_OFFLOAD=prefer");
  std::istringstream Entries(Section);
  for (std::string Number, Source; std::getline(Entries, Number, '\0');) {
    // The linker may put padding between files.
    if (Number.empty() || !std::getline(Entries, Source, '\0'))
      continue;
    const uint64_t Flags = parseNumber(Number).value_or(0);
    if (bool(Flags & KFE_VARIANT_GPU) != WantsGPU || lackFor(Flags, Info))
      continue;
    Usage Use;
    if (Info.Faults.CompilesAtLaunch)
      Use.Shapes.emplace(Geometry());
    All.emplace(Source, Use);
    Use.FlushesSubnormals = Flags & KFE_VARIANT_FAST_MATH;
    All.emplace(Source, Use);
  }
}

int kfe_prebuild(const char *const *Paths, int Count) try {
  std::vector<std::string> Sections;
  for (const char *Path : std::span(Paths, Count))
    if (Sections.emplace_back(readKernelSections(Path)).empty())
      warn(quote(Path) + " has no kernels; name the libraries that have them");
  const Settings &S = settings();
  if (!BinaryCache(S.CacheDirectory).prepare())
    throw FatalError("cannot write to the cache " + quote(S.CacheDirectory) +
                     "; set KFE_CACHE_DIR");
  const std::vector<DeviceInfo> Devices = findDevices();
  Device Target(Devices[chooseDevice(Devices, S)], S);
  Builds All;
  for (const std::string &Section : Sections)
    addBuilds(Section, Target.info(), All);

  Programs Built(Target, S);
  LoopRecord Record;
  for (const auto &[Source, Use] : All)
    Built.get({Source}, {}, Use, Urgency::Soon, Record);
  size_t Done = 0, Failed = 0;
  for (const auto &[Source, Use] : All) {
    Record.File = "kernel " + std::to_string(++Done) + " of " +
                  std::to_string(All.size());
    const std::string &Failure =
        Built.get({Source}, {}, Use, Urgency::Now, Record)->Failure;
    if (!Failure.empty())
      printError(Record.File + ": " + Failure);
    Failed += !Failure.empty();
  }
  Built.saveNew();
  std::printf("%zu kernels for %s are in %s\n", Done - Failed,
              Target.info().Name.c_str(), S.CacheDirectory.c_str());
  return Failed ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception &Error) {
  printError(Error.what());
  return EXIT_FAILURE;
}
