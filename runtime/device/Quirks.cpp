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

constexpr std::string_view CanaryTable =
    "constant uint kfe_canary_steps[] = {2, 3};\n";

/// LLVM narrows such comparisons itself, but the backend makes new ones when it
/// widens a mask. Adding a zero that the driver cannot foresee hides them.
static std::string opaqueWidening() {
  std::string Text;
  for (std::string Lanes : {"2", "4", "8", "16"})
    Text += "#define convert_long" + Lanes + "(x) (convert_long" + Lanes +
            "(x) + (long)get_global_offset(0))\n";
  return Text;
}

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
  for (bool kfe_go = 1; kfe_go; kfe_go = 0) \
    for (start; kfe_go && (test); kfe_go ? (void)(step) : (void)0)
#define do for (bool kfe_go = 1; kfe_go;) do
#define while(test) while (kfe_go = kfe_go && (test), 0)
#define break { kfe_go = 0; continue; }
)cl" + Source;
}

/// A kernel that calls \p Kernel and then runs a short loop. All of a
/// work-item's loops share one budget of steps, so the short loop is cut if any
/// before it was.
///
/// Its length comes from a table and a work-item's ID for a second reason: the
/// driver passes both as hidden arguments, and prints a warning unless their
/// first use is outside all branches.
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
         ", global char *kfe_cut) {\n"
         "  volatile uint kfe_steps = kfe_canary_steps[get_global_id(0) % "
         "2];\n  " +
         Kernel + "(" + Arguments +
         ");\n"
         "  volatile uint kfe_taken = 0;\n"
         "  for (; kfe_taken < kfe_steps; kfe_taken++) {}\n"
         "  if (kfe_taken < 2) *kfe_cut = 1;\n"
         "}\n";
}

std::string Quirks::source(const kfe_variant &Variant) const {
  std::string Text(ReordersSums ? NoLoopVectoriser : "");
  if (PrintsWarnings)
    Text += "#pragma clang diagnostic ignored \"-Weverything\"\n";
  if (MiscomparesWidened)
    Text += opaqueWidening();
  Text += LosesLoopValues ? withExitsAtTop(Variant.source) : Variant.source;
  if (CutsLoopsShort) {
    Text += CanaryTable;
    for (const kfe_kernel &K : std::span(Variant.kernels, Variant.kernel_count))
      Text += watcher(Variant.source, K.name, entryPoint(K));
  }
  return Text;
}

std::string Quirks::entryPoint(const kfe_kernel &Kernel) const {
  return (CutsLoopsShort ? "kfe_watched_" : "") + std::string(Kernel.name);
}
