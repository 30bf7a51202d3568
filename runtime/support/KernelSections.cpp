#include "runtime/support/KernelSections.h"
#include "kfe/abi.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include "runtime/support/Settings.h"
#include <algorithm>
#include <cstring>
#include <fstream>
#include <link.h>
#include <zlib.h>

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

static std::string decompress(std::string_view Stored, uLongf Bytes) {
  // zlib does no better.
  constexpr uint64_t MaxRatio = 1032;
  std::string Text(std::min<uint64_t>(Bytes, MaxRatio * Stored.size()), '\0');
  Bytes = Text.size();
  if (uncompress(reinterpret_cast<Bytef *>(Text.data()), &Bytes,
                 reinterpret_cast<const Bytef *>(Stored.data()),
                 Stored.size()) != Z_OK)
    throw FatalError("a kernel is damaged, or is of another release of KFE; "
                     "recompile the program");
  return Text;
}

std::string kfe::runtime::sourceOf(const kfe_variant &Variant) {
  return decompress({Variant.source, Variant.stored_bytes},
                    Variant.source_bytes);
}

std::string StoredVariant::source() const { return decompress(Stored, Bytes); }

std::vector<StoredVariant> kfe::runtime::variantsIn(const char *Path) {
  std::vector<StoredVariant> Variants;
  const std::string Contents = readKernelSections(Path);
  std::string_view Rest = Contents;
  auto Take = [&](size_t Count) {
    const std::string Field(Rest.substr(0, Count));
    Rest.remove_prefix(std::min(Field.size() + 1, Rest.size()));
    return Field;
  };
  auto Number = [&] { return parseNumber(Take(Rest.find('\0'))).value_or(0); };
  // The linker may put padding between files.
  for (size_t Next; (Next = Rest.find_first_not_of('\0')) != Rest.npos;) {
    Rest.remove_prefix(Next);
    const uint64_t Flags = Number(), StoredBytes = Number(), Bytes = Number();
    Variants.push_back({Flags, Take(StoredBytes), Bytes});
  }
  return Variants;
}

std::vector<StoredVariant> kfe::runtime::loadedVariants() {
  std::vector<std::string> Paths;
  dl_iterate_phdr(
      [](dl_phdr_info *File, size_t, void *All) {
        static_cast<std::vector<std::string> *>(All)->emplace_back(
            *File->dlpi_name ? File->dlpi_name : "/proc/self/exe");
        return 0;
      },
      &Paths);
  std::vector<StoredVariant> Variants;
  for (const std::string &Path : Paths) {
    try {
      std::ranges::move(variantsIn(Path.c_str()), std::back_inserter(Variants));
    } catch (const FatalError &) {
      // The kernel's own library is no file.
      continue;
    }
  }
  return Variants;
}

uint64_t kfe::runtime::needsOf(const std::vector<StoredVariant> &Variants) {
  uint64_t Flags = 0;
  for (const StoredVariant &Each : Variants)
    if (Each.Flags & KFE_VARIANT_GPU)
      Flags |= Each.Flags;
  return Flags;
}
