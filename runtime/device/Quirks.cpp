// Programs are changed as text, mostly by macros, so that other drivers and the
// people who read kernels never see these changes. That relies on the backend's
// habits: each loop starts a line, there is no `switch` or `while` loop, and no
// name is all capitals or has two underscores in a row.

#include "runtime/device/Quirks.h"
#include <ranges>
#include <span>

using namespace kfe::runtime;

Quirks Quirks::of(std::string_view Platform, std::string_view Device,
                  std::string_view Versions) {
  bool IsRusticl = Platform == "rusticl";
  bool IsLLVMPipe = IsRusticl && Device.starts_with("llvmpipe");
  return {.CutsLoopsShort = IsLLVMPipe,
          .LosesLoopValues = IsLLVMPipe,
          .MiscomparesWidened = IsRusticl,
          .ReordersSums = Platform == "Intel(R) OpenCL",
          .CannotOptimise = Platform == "Oclgrind",
          .PrintsWarnings = Platform == "Oclgrind",
          .IsRemote = Versions.find("pocl-remote") != Versions.npos};
}

/// Kernels bring their own vectors, so little is lost.
constexpr std::string_view NoLoopVectoriser = R"cl(
#define KFE_IN_ORDER _Pragma("clang loop vectorize(disable) interleave_count(1)")
#define for KFE_IN_ORDER for
#define do KFE_IN_ORDER do
)cl";

/// LLVM narrows such comparisons itself, but the backend makes new ones when it
/// widens a mask. Adding a zero that the driver cannot foresee hides them.
constexpr std::string_view OpaqueWidening = R"cl(
#define KFE_ZERO (long)get_global_offset(0)
#define convert_long2(x) (convert_long2(x) + KFE_ZERO)
#define convert_long4(x) (convert_long4(x) + KFE_ZERO)
#define convert_long8(x) (convert_long8(x) + KFE_ZERO)
#define convert_long16(x) (convert_long16(x) + KFE_ZERO)
)cl";

/// Makes the top of each loop its only exit, so that whatever outlives the loop
/// has gone round it in a variable.
static std::string withExitsAtTop(std::string Source) {
  const std::string_view For = "for (", Forever = "for (;;)";
  for (size_t At = Source.find(For); At != std::string::npos;
       At = Source.find(For, At + 1)) {
    bool IsInComment = Source[Source.find_last_not_of(' ', At - 1)] != '\n';
    if (IsInComment)
      continue;
    if (Source.compare(At, Forever.size(), Forever) == 0)
      Source.replace(At, Forever.size(), "for (; 1; 0)");
    Source[Source.find(';', At)] = ',';
    Source[Source.find(';', At)] = ',';
    Source.replace(At, For.size(), "KFE_FOR(");
  }
  return R"cl(
#define KFE_FOR(start, test, step) \
  for (bool kfe__go = 1; kfe__go; kfe__go = 0) \
    for (start; kfe__go && (test); kfe__go ? (void)(step) : (void)0)
#define do for (bool kfe__go = 1; kfe__go;) do
#define while(test) while (kfe__go = kfe__go && (test), 0)
#define break { kfe__go = 0; continue; }
)cl" + Source;
}

/// Runs a short loop after a kernel. All of a work-item's loops share one
/// budget of steps, so the short loop is cut if any before it was.
///
/// Its length comes from a table and a work-item's ID for a second reason: the
/// driver passes both as hidden arguments, and prints a warning unless their
/// first use is outside all branches.
constexpr std::string_view Canary = R"cl(
constant uint kfe__lengths[] = {2, 3};
#define KFE_WATCH(call) \
  volatile uint kfe__length = kfe__lengths[get_global_id(0) % 2], kfe__steps = 0; \
  call; \
  for (; kfe__steps < kfe__length; kfe__steps++) {} \
  if (kfe__steps < 2) *kfe__cut = 1;
)cl";

/// The kernel \p Name, which passes its arguments on to \p Kernel of \p Source.
static std::string watcher(std::string_view Source, const std::string &Kernel,
                           const std::string &Name) {
  const std::string Head = "\nkernel void " + Kernel + "(";
  std::string_view Parameters = Source.substr(Source.find(Head) + Head.size());
  Parameters = Parameters.substr(0, Parameters.find(')'));
  std::string Arguments;
  for (auto Piece : std::views::split(Parameters, ',')) {
    std::string_view Declaration(Piece.begin(), Piece.end());
    Arguments += Arguments.empty() ? "" : ", ";
    Arguments += Declaration.substr(Declaration.find_last_of(" *") + 1);
  }
  return "kernel void " + Name + "(" + std::string(Parameters) +
         ", global char *kfe__cut) { KFE_WATCH(" + Kernel + "(" + Arguments +
         ")) }\n";
}

std::string Quirks::source(const kfe_variant &Variant) const {
  std::string Text(ReordersSums ? NoLoopVectoriser : "");
  if (PrintsWarnings)
    Text += "#pragma clang diagnostic ignored \"-Weverything\"\n";
  if (MiscomparesWidened)
    Text += OpaqueWidening;
  Text += LosesLoopValues ? withExitsAtTop(Variant.source) : Variant.source;
  if (CutsLoopsShort) {
    Text += Canary;
    for (const kfe_kernel &K : std::span(Variant.kernels, Variant.kernel_count))
      Text += watcher(Variant.source, K.name, entryPoint(K));
  }
  return Text;
}

std::string Quirks::entryPoint(const kfe_kernel &Kernel) const {
  return (CutsLoopsShort ? "kfe__watched_" : "") + std::string(Kernel.name);
}
