#include "runtime/support/HostMemory.h"
#include "runtime/support/Errors.h"
#include <cerrno>
#include <climits>
#include <cstring>
#include <dlfcn.h>
#include <malloc.h>
#include <new>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace kfe::runtime;

/// Returns how many bytes arrived before the first unreadable page.
static uint64_t readUntilFault(std::span<const HostRead> Reads) {
  std::vector<iovec> To, From;
  for (const HostRead &Read : Reads) {
    To.push_back({Read.To, Read.From.size()});
    From.push_back({Read.From.pointer(), Read.From.size()});
  }
  // The raw call, because sanitizers intercept the C library's wrapper.
  long Done = syscall(SYS_process_vm_readv, getpid(), To.data(), To.size(),
                      From.data(), From.size(), 0UL);
  if (Done < 0 && errno != EFAULT)
    throw Refusal(std::string("process_vm_readv failed (") +
                  std::strerror(errno) + "); allow that system call");
  return std::max(Done, 0L);
}

static void readPastFaults(HostRead Read) {
  const uint64_t PageSize = getpagesize();
  while (!Read.From.empty()) {
    uint64_t Done = readUntilFault({&Read, 1});
    if (Done == 0) {
      Done = std::min(Read.From.size(), PageSize - Read.From.Begin % PageSize);
      std::memset(Read.To, 0, Done);
    }
    Read.To += Done;
    Read.From.Begin += Done;
  }
}

void kfe::runtime::readTolerantly(std::span<const HostRead> Reads) {
  while (!Reads.empty()) {
    auto Batch = Reads.first(std::min<size_t>(Reads.size(), IOV_MAX));
    uint64_t Done = readUntilFault(Batch);
    for (HostRead Read : Batch) {
      Reads = Reads.subspan(1);
      if (Done < Read.From.size()) {
        readPastFaults(
            {Read.To + Done, {Read.From.Begin + Done, Read.From.End}});
        break;
      }
      Done -= Read.From.size();
    }
  }
}

RangeSet kfe::runtime::changedWords(Range Host, const char *Expected) {
  constexpr uint64_t Word = 4, ChunkBytes = 256 << 10;
  std::vector<char> Actual(std::min(Host.size(), ChunkBytes));
  RangeSet Changed;
  for (uint64_t Start = 0; Start < Host.size(); Start += ChunkBytes) {
    const Range Chunk = Host & Range::at(Host.pointer() + Start, ChunkBytes);
    const HostRead Read = {Actual.data(), Chunk};
    readTolerantly({&Read, 1});
    if (std::memcmp(Actual.data(), Expected + Start, Chunk.size()) == 0)
      continue;
    for (uint64_t I = 0; I < Chunk.size(); ++I)
      if (Actual[I] != Expected[Start + I]) {
        const uint64_t First = alignDown(Chunk.Begin + I, Word);
        Changed.append(Host & Range{First, First + Word});
      }
  }
  return Changed;
}

template <typename Word>
static void storeChangedWords(Range Host, const char *Before,
                              const char *After) {
  constexpr uint64_t Block = 64;
  char Unchanged[sizeof(Word)];
  for (uint64_t Start = 0; Start < Host.size(); Start += Block) {
    const uint64_t Stop = std::min(Start + Block, Host.size());
    if (Stop - Start == Block &&
        std::memcmp(Before + Start, After + Start, Block) == 0)
      continue;
    for (uint64_t I = Start; I < Stop; I += sizeof(Word)) {
      Word Old, New;
      std::memcpy(&Old, Before + I, sizeof Old);
      std::memcpy(&New, After + I, sizeof New);
      // Choosing the address avoids a branch that no processor could predict.
      std::memcpy(__builtin_unpredictable(Old != New) ? Host.pointer() + I
                                                      : Unchanged,
                  &New, sizeof New);
    }
  }
}

void kfe::runtime::storeChanges(Range Host, const char *Before,
                                const char *After, uint64_t Grain) {
  const uint64_t Multiples = Host.Begin | Host.End | Grain;
  if (Multiples % 8 == 0)
    storeChangedWords<uint64_t>(Host, Before, After);
  else if (Multiples % 4 == 0)
    storeChangedWords<uint32_t>(Host, Before, After);
  else
    storeChangedWords<uint8_t>(Host, Before, After);
}

static void *libraryOf(const char *Symbol) {
  Dl_info Info;
  return dladdr(dlsym(RTLD_DEFAULT, Symbol), &Info) ? Info.dli_fbase : nullptr;
}

Range kfe::runtime::heapBlockAt(void *Block) {
  // A program may replace free and leave the C library's malloc_usable_size.
  static const bool SameAllocator =
      libraryOf("free") == libraryOf("malloc_usable_size");
  return Range::at(Block, SameAllocator ? malloc_usable_size(Block) : 0);
}

bool kfe::runtime::heapHasGaps() {
  static const bool IsGlibc =
      libraryOf("malloc") == libraryOf("gnu_get_libc_version") &&
      libraryOf("_Znwm") == libraryOf("__cxa_throw");
  return IsGlibc;
}

void kfe::runtime::preferHugePages(Range Host) {
  const Range Whole{alignUp(Host.Begin, HugePageBytes),
                    alignDown(Host.End, HugePageBytes)};
  if (Whole.Begin < Whole.End)
    madvise(Whole.pointer(), Whole.size(), MADV_HUGEPAGE);
}

Pages::Pages(uint64_t Bytes) {
  void *Start = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Start == MAP_FAILED)
    throw std::bad_alloc();
  Mapped = Range::at(Start, Bytes);
}

Pages::~Pages() {
  if (!Mapped.empty())
    munmap(data(), Mapped.size());
}
