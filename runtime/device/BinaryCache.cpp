// An entry is a checksum and then the driver's binary. The checksum covers the
// key too, so a driver is never handed a damaged binary or another program's.
// Entries appear by rename, so readers see all of one or nothing.

#include "runtime/device/BinaryCache.h"
#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>
#include <xxhash.h>

using namespace kfe::runtime;
namespace fs = std::filesystem;

constexpr std::string_view Extension = ".kfebin";
constexpr size_t DigestLength = 32;

static std::string digest(std::string_view Text, uint64_t Seed = 0) {
  XXH128_hash_t Hash = XXH3_128bits_withSeed(Text.data(), Text.size(), Seed);
  char Hex[DigestLength + 1];
  std::snprintf(Hex, sizeof Hex, "%016lx%016lx", Hash.high64, Hash.low64);
  return Hex;
}

static std::string checksum(std::string_view Key, std::string_view Binary) {
  return digest(Binary, XXH3_64bits(Key.data(), Key.size()));
}

/// A binary is code, so no other user but root may have been able to write it.
static bool isPrivateFile(const struct stat &Status) {
  return S_ISREG(Status.st_mode) &&
         (Status.st_uid == geteuid() || Status.st_uid == 0) &&
         !(Status.st_mode & (S_IWGRP | S_IWOTH));
}

fs::path BinaryCache::pathOf(std::string_view Key) const {
  return Directory / digest(Key).append(Extension);
}

std::optional<std::string> BinaryCache::load(std::string_view Key) const {
  if (Directory.empty())
    return std::nullopt;
  int File =
      open(pathOf(Key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (File < 0)
    return std::nullopt;
  std::string Entry;
  struct stat Status;
  if (fstat(File, &Status) == 0 && isPrivateFile(Status) &&
      static_cast<uint64_t>(Status.st_size) <= MaxBytes) {
    Entry.resize(Status.st_size);
    if (read(File, Entry.data(), Entry.size()) != Status.st_size)
      Entry.clear();
    futimens(File, nullptr); // Marks it as recently used.
  }
  close(File);
  if (Entry.size() <= DigestLength)
    return std::nullopt;
  std::string Binary = Entry.substr(DigestLength);
  if (!Entry.starts_with(checksum(Key, Binary)))
    return std::nullopt;
  return Binary;
}

bool BinaryCache::prepare() const {
  std::error_code Ignored;
  if (fs::create_directories(Directory, Ignored))
    fs::permissions(Directory, fs::perms::owner_all, Ignored);
  return access(Directory.c_str(), W_OK) == 0;
}

void BinaryCache::store(std::string_view Key, std::string_view Binary) const {
  std::string Entry = checksum(Key, Binary).append(Binary);
  // Writing past the process's limit would raise SIGXFSZ.
  rlimit FileSize;
  if (!prepare() || getrlimit(RLIMIT_FSIZE, &FileSize) != 0 ||
      Entry.size() > FileSize.rlim_cur)
    return;
  std::string Temporary = (Directory / "new-XXXXXX").string().append(Extension);
  int File = mkostemps(Temporary.data(), Extension.size(), O_CLOEXEC);
  if (File < 0)
    return;
  // Other users may read it if they may enter the directory.
  fchmod(File, 0644);
  bool Complete = write(File, Entry.data(), Entry.size()) == std::ssize(Entry);
  Complete &= close(File) == 0;
  // A program replaces its notes at every exit, and trimming reads every entry.
  const bool IsNew = access(pathOf(Key).c_str(), F_OK) != 0;
  if (!Complete || std::rename(Temporary.c_str(), pathOf(Key).c_str()) != 0)
    unlink(Temporary.c_str());
  if (IsNew)
    trim();
}

/// Each key has one byte of a file that stays empty.
BinaryCache::Claim::Claim(const BinaryCache &Cache, std::string_view Key)
    : File(Cache.prepare() ? open((Cache.Directory / "kfe.lock").c_str(),
                                  O_RDWR | O_CREAT | O_NOFOLLOW, 0600)
                           : -1) {
  lseek(File, uint32_t(XXH3_64bits(Key.data(), Key.size())), SEEK_SET);
  [[maybe_unused]] const int Ignored = lockf(File, F_LOCK, 1);
}

BinaryCache::Claim::~Claim() { close(File); }

/// Removes the least recently used entries, and nothing that is not KFE's.
void BinaryCache::trim() const {
  struct Entry {
    fs::file_time_type Used;
    uint64_t Bytes;
    fs::path Path;
  };
  std::vector<Entry> Entries;
  std::error_code Error, Vanished;
  for (fs::directory_iterator File(Directory, Error), End;
       !Error && File != End; File.increment(Error)) {
    if (File->path().extension() != Extension)
      continue;
    uint64_t Bytes = File->file_size(Vanished);
    if (!Vanished)
      Entries.push_back({File->last_write_time(Vanished), Bytes, File->path()});
  }
  std::ranges::sort(Entries, std::greater(), &Entry::Used);
  uint64_t Total = 0;
  for (const Entry &E : Entries) {
    Total += E.Bytes;
    if (Total > MaxBytes)
      fs::remove(E.Path, Vanished);
  }
}

std::string kfe::runtime::keyOfProgram(std::string_view Subject,
                                       std::string_view Chosen) {
  std::error_code Ignored;
  const std::string Path = fs::read_symlink("/proc/self/exe", Ignored);
  return std::string(Subject) + "\n" + Path + "\n" + std::string(Chosen);
}
