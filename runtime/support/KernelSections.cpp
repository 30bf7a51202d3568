#include "runtime/support/KernelSections.h"
#include "kfe/abi.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include "runtime/support/Settings.h"
#include "runtime/support/Shorthand.h"
#include <algorithm>
#include <cstring>
#include <fstream>
#include <link.h>
#include <zstd.h>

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

static FatalError damage() {
  return FatalError("a kernel is damaged, or is of another release of KFE; "
                    "recompile the program");
}

/// Removes \p Count bytes from the front of \p Rest.
static std::string_view take(std::string_view &Rest, uint64_t Count) {
  if (Count > Rest.size())
    throw damage();
  Rest.remove_prefix(Count);
  return {Rest.data() - Count, Count};
}

template <typename Struct> static Struct take(std::string_view &Rest) {
  Struct Taken;
  const std::string_view Bytes = take(Rest, sizeof Taken);
  std::memcpy(&Taken, Bytes.data(), Bytes.size());
  return Taken;
}

static std::string sourceIn(std::string_view Bundle, uint64_t Place) {
  constexpr uint64_t MaxBytes = uint64_t(1) << 30;
  const auto Head = take<kfe_bundle>(Bundle);
  uint64_t Begin = 0, Length = 0, Total = 0;
  for (uint64_t Each = 0; Each < Head.count; ++Each) {
    const uint64_t Bytes = take<kfe_source>(Bundle).bytes;
    if (Bytes > MaxBytes - Total)
      throw damage();
    if (Each == Place)
      std::tie(Begin, Length) = std::pair(Total, Bytes);
    Total += Bytes;
  }
  const auto Texts = std::make_unique_for_overwrite<char[]>(Total);
  if (ZSTD_decompress(Texts.get(), Total, Bundle.data(), Bundle.size()) !=
      Total)
    throw damage();
  std::optional<std::string> Source =
      fromShorthand({Texts.get() + Begin, Length});
  if (!Source)
    throw damage();
  return *Source;
}

std::string_view kfe::runtime::bytesOf(const kfe_bundle &Bundle) {
  return {reinterpret_cast<const char *>(&Bundle),
          sizeof Bundle + Bundle.count * sizeof(kfe_source) +
              Bundle.stored_bytes};
}

std::string kfe::runtime::sourceOf(const kfe_variant &Variant) {
  return sourceIn(bytesOf(*Variant.bundle), Variant.place_in_bundle);
}

std::string StoredVariant::source() const { return sourceIn(*Bundle, Place); }

std::vector<StoredVariant> kfe::runtime::variantsIn(const char *Path) {
  std::vector<StoredVariant> Variants;
  const std::string Contents = readKernelSections(Path);
  for (std::string_view Rest = Contents; !Rest.empty();) {
    const char *Start = Rest.data();
    const auto Bundle = std::make_shared<std::string>();
    const auto Head = take<kfe_bundle>(Rest);
    for (uint64_t Place = 0; Place < Head.count; ++Place)
      Variants.push_back({take<kfe_source>(Rest).flags, Bundle, Place});
    Bundle->assign(Start, take(Rest, Head.stored_bytes).end());
    take(Rest, -Head.stored_bytes % alignof(kfe_bundle));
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
