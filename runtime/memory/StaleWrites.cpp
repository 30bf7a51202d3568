#include "runtime/memory/StaleWrites.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <cstring>
#include <utility>

using namespace kfe::runtime;

StaleWrites::StaleWrites(PresentTable &Present, const Settings &S)
    : Present(Present) {
  if (S.Check)
    Present.OnWriteBack = [this](const RangeSet &Bytes) { accept(Bytes); };
}

void StaleWrites::poison(const RangeSet &Bytes) {
  constexpr int Unlikely = 0xA5;
  for (Range Part : Bytes)
    std::memset(Part.pointer(), Unlikely, Part.size());
}

template <typename Visitor>
void StaleWrites::forEachPart(const RangeSet &Bytes, Visitor Visit) {
  for (Range Rest : (Bytes & Present.ranges())) {
    while (!Rest.empty()) {
      const SectionEntry &S = Present.at(Rest.Begin);
      std::string &Copy = Copies[S.Bytes.Begin];
      Copy.resize(S.Bytes.size());
      Visit(S, Rest & S.Bytes, &Copy[Rest.Begin - S.Bytes.Begin]);
      Rest.Begin = S.Bytes.End;
    }
  }
}

void StaleWrites::accept(const RangeSet &Bytes) {
  forEachPart(Bytes, [](const SectionEntry &, Range Part, char *Copy) {
    std::memcpy(Copy, Part.pointer(), Part.size());
  });
}

void StaleWrites::drop(Range Ended) {
  Copies.erase(Ended.Begin);
  Expected -= Ended;
}

void StaleWrites::verify(const RangeSet &Bytes, const std::string &Where,
                         const char *User) {
  accept(std::exchange(Expected, {}));
  forEachPart(Bytes, [&](const SectionEntry &S, Range Part, const char *Copy) {
    if (std::memcmp(Copy, Part.pointer(), Part.size()) == 0)
      return;
    auto Changed = std::mismatch(Copy, Copy + Part.size(), Part.pointer());
    int64_t Byte = Changed.second - reinterpret_cast<char *>(S.Base);
    throw FatalError(Where + ": the host wrote to " + quote(S.Name) +
                     " (at byte " + std::to_string(Byte) +
                     ") inside the data region from " + S.Place + ", and " +
                     User + "; add '#pragma kfe update device(" + S.Name +
                     "[start:count])' after the write");
  });
}
