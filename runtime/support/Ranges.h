// Ranges of bytes, and sets of them.

#ifndef KFE_RUNTIME_SUPPORT_RANGES_H
#define KFE_RUNTIME_SUPPORT_RANGES_H

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace kfe::runtime {

/// The bytes [Begin, End), as host addresses or as offsets into a buffer.
struct Range {
  uint64_t Begin = 0, End = 0;

  static Range at(const void *Address, uint64_t Bytes) {
    auto Begin = reinterpret_cast<uint64_t>(Address);
    return {Begin, Begin + std::min(Bytes, UINT64_MAX - Begin)};
  }
  static Range everything() { return {0, UINT64_MAX}; }

  bool empty() const { return End <= Begin; }
  uint64_t size() const { return empty() ? 0 : End - Begin; }
  char *pointer() const { return reinterpret_cast<char *>(Begin); }
  /// Whether the two have a byte in common.
  bool meets(Range Other) const { return !(*this & Other).empty(); }
  bool contains(Range Other) const {
    return Begin <= Other.Begin && Other.End <= End;
  }
  Range operator&(Range Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }
  /// The smallest range that holds both.
  Range hull(Range Other) const {
    if (empty() || Other.empty())
      return empty() ? Other : *this;
    return {std::min(Begin, Other.Begin), std::max(End, Other.End)};
  }
  Range shifted(uint64_t By) const { return {Begin + By, End + By}; }
  bool operator==(const Range &) const = default;
};

/// A set of bytes, kept as ranges in rising order with gaps between them.
class RangeSet {
public:
  RangeSet() = default;
  RangeSet(Range Only) { append(Only); }
  /// \p Unordered may hold empty and overlapping ranges.
  explicit RangeSet(std::vector<Range> Unordered);

  auto begin() const { return Ranges.begin(); }
  auto end() const { return Ranges.end(); }
  bool empty() const { return Ranges.empty(); }
  size_t count() const { return Ranges.size(); }
  uint64_t bytes() const;
  Range hull() const;
  void clear() { Ranges.clear(); }

  /// Adds a range that begins no earlier than any in the set.
  void append(Range Next);

  /// The ranges that meet \p Window, not cut to it.
  std::span<const Range> meeting(Range Window) const;
  bool meets(Range Other) const { return !meeting(Other).empty(); }
  bool meets(const RangeSet &Other) const;
  bool contains(Range Other) const;
  bool contains(const RangeSet &Other) const;

  RangeSet operator|(const RangeSet &Other) const;
  RangeSet operator&(const RangeSet &Other) const;
  RangeSet operator-(const RangeSet &Other) const;
  RangeSet &operator|=(const RangeSet &Other);
  RangeSet &operator-=(const RangeSet &Other);
  bool operator==(const RangeSet &) const = default;

private:
  std::vector<Range> Ranges;
};

/// Cuts \p Bytes at the multiples of \p BlockBytes, and calls Visit(a block's
/// number, the offsets in it).
template <uint64_t BlockBytes, typename Visitor>
void forEachBlock(Range Bytes, Visitor Visit) {
  while (!Bytes.empty()) {
    const uint64_t Offset = Bytes.Begin % BlockBytes,
                   Count = std::min(BlockBytes - Offset, Bytes.size());
    Visit(Bytes.Begin / BlockBytes, Range{Offset, Offset + Count});
    Bytes.Begin += Count;
  }
}

inline uint64_t divideUp(uint64_t Value, uint64_t Divisor) {
  return Value / Divisor + (Value % Divisor != 0);
}
inline uint64_t alignUp(uint64_t Value, uint64_t Alignment) {
  return divideUp(Value, Alignment) * Alignment;
}
inline uint64_t alignDown(uint64_t Value, uint64_t Alignment) {
  return Value - Value % Alignment;
}
inline uint64_t multiplySaturating(uint64_t A, uint64_t B) {
  uint64_t Product;
  return __builtin_mul_overflow(A, B, &Product) ? UINT64_MAX : Product;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_RANGES_H
