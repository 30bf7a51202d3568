#include "runtime/plan/Fingerprint.h"
#include "runtime/process/Chunks.h"
#include "runtime/support/HostMemory.h"
#include <utility>
#include <xxhash.h>

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> // three times as fast, with AVX2
#endif

using namespace kfe::runtime;

constexpr uint64_t BytesPerThread = 1 << 21;

static void mix(Fingerprint &Hash, const void *Bytes, uint64_t Size) {
  XXH128_hash_t Next = XXH3_128bits_withSeed(Bytes, Size, Hash[0] ^ Hash[1]);
  Hash = {Next.low64, Next.high64};
}

/// A core reads memory faster in several streams than in one.
static Fingerprint hashInStreams(const char *Bytes, uint64_t Size) {
  constexpr uint64_t Streams = 4, Block = 1024;
  std::array<uint64_t, 256> Digests;
  const uint64_t Blocks = Size / Block / Digests.size() * Digests.size();
  const uint64_t StreamBytes = Blocks / Streams * Block;
  Fingerprint Hash = {};
  for (uint64_t I = 0; I < Blocks; ++I) {
    const char *Next = Bytes + I % Streams * StreamBytes + I / Streams * Block;
    Digests[I % Digests.size()] = XXH3_64bits(Next, Block);
    if ((I + 1) % Digests.size() == 0)
      mix(Hash, Digests.data(), sizeof Digests);
  }
  mix(Hash, Bytes + Blocks * Block, Size - Blocks * Block);
  return Hash;
}

static void mixInPlace(Fingerprint &Hash, Range Bytes) {
  auto Parts = mapChunks(Bytes.size(), Bytes.size() / BytesPerThread,
                         [&](uint64_t First, uint64_t Count) {
                           return hashInStreams(Bytes.pointer() + First, Count);
                         });
  mix(Hash, Parts.data(), std::span(Parts).size_bytes());
}

static void mixTolerantly(Fingerprint &Hash, const RangeSet &Bytes) {
  std::vector<char> Chunk(std::min<uint64_t>(Bytes.bytes(), 256 << 10));
  std::vector<HostRead> Reads;
  uint64_t Used = 0;
  auto Flush = [&] {
    readTolerantly(std::exchange(Reads, {}));
    mix(Hash, Chunk.data(), std::exchange(Used, 0));
  };
  for (Range Rest : Bytes) {
    while (!Rest.empty()) {
      if (Used == Chunk.size())
        Flush();
      Range Part = Rest & Range::at(Rest.pointer(), Chunk.size() - Used);
      Reads.push_back({&Chunk[Used], Part});
      Used += Part.size();
      Rest.Begin = Part.End;
    }
  }
  Flush();
}

Fingerprint kfe::runtime::fingerprint(const RangeSet &Bytes,
                                      const RangeSet &Mapped) {
  Fingerprint Hash = {};
  const RangeSet Readable = Bytes & Mapped;
  for (Range Part : Readable)
    mixInPlace(Hash, Part);
  mixTolerantly(Hash, Bytes - Mapped);
  return Hash;
}
