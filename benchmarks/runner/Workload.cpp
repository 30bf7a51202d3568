#include "benchmarks/runner/Workload.h"

#include "benchmarks/runner/Listings.h"
#include "benchmarks/runner/Results.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <stdexcept>

namespace kfe::bench {

namespace {
/// Leaves `describe` before it makes data for a size that it does not have.
struct NoSuchSize {};
} // namespace

static bool isChecked(const Storage &Values) {
  return Values.Use == Role::Output || Values.Use == Role::InOut;
}

// NOLINTNEXTLINE(bugprone-random-generator-seed): inputs must repeat.
Workload::Workload(const Folder &Source, Size At) : At(At) {
  Recipes.push_back(
      {"sequential", Compiler::Clang, {"-D_GLIBCXX_USE_TBB_PAR_BACKEND=0"}});
  if (hasOpenMPPragma(Source.programText()))
    Recipes.push_back({"openmp", Compiler::Clang, {"-fopenmp"}});
  Recipes.push_back({KFEName, Compiler::KFE, {}});
  // OpenBLAS's idle threads spin for 2 to this power cycles. By default they
  // would take cores from the next contestant.
  setenv("OPENBLAS_THREAD_TIMEOUT", "22", /*replace=*/0);
  try {
    reinterpret_cast<decltype(describe) *>(
        loadSymbol(Source.buildDescription(), "describe"))(*this);
  } catch (NoSuchSize) {
    return;
  }
  if (N == 0 || !CallEntry)
    throw std::runtime_error("describe() must call size() and program()");
  if (std::ranges::none_of(Allocations, isChecked, &Allocation::Values))
    throw std::runtime_error("there is no result to check; describe() must "
                             "make an Output or InOut array");
  for (Allocation &A : Allocations)
    if (auto *Data = static_cast<char *>(A.Values.Data);
        A.Values.Use == Role::InOut)
      A.Initial.assign(Data, Data + A.Values.Bytes);
  setenv("KFE_OFFLOAD", Offload, /*replace=*/0);
}

int Workload::size(Sizes Choices) {
  N = Choices.*At.Choice;
  if (N == 0)
    throw NoSuchSize(); // NOLINT(bugprone-std-exception-baseclass)
  return N;
}

double Workload::random(double Low, double High) {
  // The standard distributions differ between libraries.
  return Low +
         (High - Low) * (static_cast<int64_t>(Generator() >> 11) * 0x1p-53);
}

void Workload::rival(const char *Name, std::function<void(Device &)> Run) {
  Rivals.push_back({Name, std::move(Run)});
}

void Workload::build(const char *Name, Compiler With,
                     std::initializer_list<const char *> Flags) {
  Recipes.push_back({Name, With, {Flags.begin(), Flags.end()}});
}

void Workload::importOpenMP() {
  Recipes.push_back({"imported",
                     Compiler::KFE,
                     {"--offload-openmp"},
                     /*HideKFEPragmas=*/true});
}

void Workload::verify(const char *Claim, std::function<bool()> Holds) {
  Properties.push_back({Claim, std::move(Holds)});
}

Storage Workload::allocate(const char *Name, Role Use, size_t Bytes,
                           size_t FloatBytes) {
  // Some drivers share only memory that is aligned like this.
  constexpr size_t Alignment = 128;
  Allocation &A = Allocations.emplace_back();
  size_t Room = Bytes + Alignment;
  A.Memory.resize(Room);
  void *Data = A.Memory.data();
  A.Values = {Name, std::align(Alignment, Bytes, Data, Room), Bytes, Use};
  A.FloatBytes = FloatBytes;
  return A.Values;
}

void Workload::setProgram(const char *Name, std::function<void(void *)> Call) {
  EntryName = Name;
  CallEntry = std::move(Call);
}

uint64_t Workload::arrayBytes() const {
  uint64_t Total = 0;
  for (const Allocation &A : Allocations)
    Total += A.Values.Bytes + A.Initial.size();
  return Total;
}

std::function<void()> Workload::load(const Path &Library) const {
  return [this, Entry = loadSymbol(Library, EntryName)] { CallEntry(Entry); };
}

void Workload::reset() {
  for (Allocation &A : Allocations)
    if (A.Values.Use == Role::InOut)
      std::memcpy(A.Values.Data, A.Initial.data(), A.Values.Bytes);
    else if (A.Values.Use == Role::Output)
      std::memset(A.Values.Data, 0xff, A.Values.Bytes); // NaN, or -1.
}

template <typename T>
static std::string compareFloats(const Storage &Values, const char *Reference,
                                 double Tolerance) {
  const auto *Got = static_cast<const T *>(Values.Data);
  const auto *Want = reinterpret_cast<const T *>(Reference);
  size_t Count = Values.Bytes / sizeof(T);
  T Largest = 0;
  for (size_t I = 0; I < Count; ++I)
    if (std::isfinite(Want[I]))
      Largest = std::max(Largest, std::abs(Want[I]));
  for (size_t I = 0; I < Count; ++I) {
    if (Got[I] == Want[I] || std::abs(Got[I] - Want[I]) <= Tolerance * Largest)
      continue;
    std::ostringstream Message;
    Message.precision(9);
    Message << Values.Name << '[' << I << "] is " << Got[I] << ", not "
            << Want[I];
    return Message.str();
  }
  return "";
}

std::string Workload::compare(const Allocation &Result) const {
  const Storage &Values = Result.Values;
  const char *Want = Result.Expected.data();
  if (Result.FloatBytes == sizeof(float))
    return compareFloats<float>(Values, Want, Tolerance);
  if (Result.FloatBytes == sizeof(double))
    return compareFloats<double>(Values, Want, Tolerance);
  if (std::memcmp(Want, Values.Data, Values.Bytes) == 0)
    return "";
  const char *Difference = std::mismatch(Want, Want + Values.Bytes,
                                         static_cast<const char *>(Values.Data))
                               .first;
  return std::string(Values.Name) + " differs at byte " +
         std::to_string(Difference - Want);
}

std::string Workload::check() {
  for (const Property &P : Properties)
    if (!P.Holds())
      return "it is not true that " + P.Claim;
  for (Allocation &A : Allocations) {
    if (!isChecked(A.Values))
      continue;
    if (auto *Data = static_cast<char *>(A.Values.Data); !HasReference)
      A.Expected.assign(Data, Data + A.Values.Bytes);
    // A NaN equals nothing, so a reference with unwritten results fails too.
    if (std::string Problem = compare(A); !Problem.empty())
      return Problem;
  }
  HasReference = true;
  return "";
}

} // namespace kfe::bench
