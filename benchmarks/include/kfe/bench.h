// What a benchmark's bench.cpp sees of kfe-bench. docs/benchmarks.md explains
// how to write one.

#ifndef KFE_BENCH_H
#define KFE_BENCH_H

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <type_traits>

// The OpenCL handles, for rivals that call OpenCL or a library themselves.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct _cl_command_queue;
struct _cl_kernel;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

namespace kfe::bench {

enum class Role {
  Input,  ///< Only read.
  Output, ///< Spoilt before each call, and checked after it.
  InOut,  ///< Restored before each call, and checked after it.
  Scratch ///< Never checked, and never copied for a rival.
};

/// Memory that kfe-bench owns. Every contestant works on the same memory.
struct Storage {
  const char *Name;
  void *Data;
  size_t Bytes;
  Role Use;
};

template <typename T> struct Array : Storage {
  operator T *() const { return static_cast<T *>(Data); }
  size_t size() const { return Bytes / sizeof(T); }
};

/// The OpenCL device that KFE uses, for hand-written rivals. An array reaches
/// the device when a kernel first takes it, and results are back on the host
/// when the rival returns. KFE_MEMORY decides how, as it does for KFE.
class Device {
public:
  using Range = std::initializer_list<long>;

  /// Queues a kernel of the rival's .cl file. Each dimension of \p Items is
  /// rounded up to a multiple of \p Group.
  template <typename... Types>
  void launch(const char *Kernel, Range Items, Range Group,
              const Types &...Arguments) {
    [[maybe_unused]] unsigned Index = 0;
    (pass(Kernel, Index++, Arguments), ...);
    enqueue(Kernel, Items, Group);
  }

  /// Waits for the queue, and lets the host read \p Values.
  virtual void read(const Storage &Values) = 0;

  virtual _cl_command_queue *queue() = 0;
  virtual _cl_kernel *kernel(const char *Name) = 0;
  virtual _cl_mem *buffer(const Storage &Values) = 0;

protected:
  ~Device() = default;
  virtual void setArgument(const char *Kernel, unsigned Index,
                           const void *Value, size_t Bytes) = 0;
  virtual void enqueue(const char *Kernel, Range Items, Range Group) = 0;

private:
  template <typename T>
  void pass(const char *Kernel, unsigned Index, const T &Value) {
    if constexpr (std::is_base_of_v<Storage, T>)
      pass(Kernel, Index, static_cast<void *>(buffer(Value)));
    else
      setArgument(Kernel, Index, static_cast<const void *>(&Value), sizeof(T));
  }
};

/// Finishes a rival's reduction on the host.
template <typename T> T total(Device &D, const Array<T> &Partial) {
  D.read(Partial);
  T Sum = 0;
  for (size_t I = 0; I < Partial.size(); ++I)
    Sum += Partial[I];
  return Sum;
}

/// How many tiles of \p Size it takes to cover \p Count.
constexpr long tiles(long Count, long Size) {
  return (Count + Size - 1) / Size;
}

/// A benchmark's size parameter. It is not run at a size that is zero.
struct Sizes {
  int Usual = 0;
  int Odd = 0;     ///< About the usual work, but no power of two.
  int Tenfold = 0; ///< Ten times the usual work.
  int Quick = 0;   ///< Just enough to check results.
};

/// The least that one call must do, to compare with the machine's limits.
struct Work {
  double Flops = 0, BytesRead = 0, BytesWritten = 0;
};

enum class Compiler { Clang, KFE };

class Benchmark {
public:
  /// Picks this run's size. Call it first.
  virtual int size(Sizes Choices) = 0;

  /// Uniform in [Low, High), and the same on every run.
  virtual double random(double Low, double High) = 0;

  /// An array of zeros.
  template <typename T>
  Array<T> array(const char *Name, Role Use, size_t Count) {
    return {allocate(Name, Use, Count * sizeof(T),
                     std::is_floating_point_v<T> ? sizeof(T) : 0)};
  }

  /// An array of random values in [Low, High).
  template <typename T>
  Array<T> array(const char *Name, Role Use, size_t Count, double Low,
                 double High) {
    Array<T> Values = array<T>(Name, Use, Count);
    for (size_t I = 0; I < Count; ++I)
      Values[I] = static_cast<T>(random(Low, High));
    return Values;
  }

  /// Says how to call the program, whose entry point is the C function \p Name.
  /// \p Call gets that function, from one build of the program after another.
  template <typename Signature, typename Caller>
  void program(const char *Name, Caller Call) {
    setProgram(
        Name, [=](void *Entry) { Call(reinterpret_cast<Signature *>(Entry)); });
  }

  /// Adds a hand-written contestant. Its kernels are in the file \p Name.cl.
  virtual void rival(const char *Name, std::function<void(Device &)> Run) = 0;

  /// Adds one more build of the program as a contestant.
  virtual void build(const char *Name, Compiler With,
                     std::initializer_list<const char *> Flags) = 0;

  /// Adds the contestant `imported`: the OpenMP build, with --offload-openmp.
  virtual void importOpenMP() = 0;

  /// Adds the contestant `fast-math`: OpenMP, free to reorder arithmetic and to
  /// call vector math functions.
  void relaxOpenMP() {
    build("fast-math", Compiler::Clang,
          {"-fopenmp", "-ffast-math", "-fveclib=libmvec", "-mno-daz-ftz"});
  }

  /// Adds a property that every contestant's results must have.
  virtual void verify(const char *Claim, std::function<bool()> Holds) = 0;

  /// How far a floating-point result may be from the reference, as a share of
  /// the largest magnitude in its array. Other results must be equal.
  double Tolerance = 1e-5;

  /// KFE_OFFLOAD, unless the environment sets it. With `require`, a loop that
  /// stays on the host cannot pass for one that ran on the device. With any
  /// other value, the default policy is not timed against `prefer`.
  const char *Offload = "require";

  Work Needs;

protected:
  ~Benchmark() = default;
  virtual Storage allocate(const char *Name, Role Use, size_t Bytes,
                           size_t FloatBytes) = 0;
  virtual void setProgram(const char *Name,
                          std::function<void(void *)> Call) = 0;
};

} // namespace kfe::bench

/// Each bench.cpp defines this.
extern "C" void describe(kfe::bench::Benchmark &B);

#endif // KFE_BENCH_H
