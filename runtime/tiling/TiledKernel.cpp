#include "runtime/tiling/TiledKernel.h"
#include "runtime/dispatch/Dispatch.h"
#include "runtime/support/KernelSections.h"

using namespace kfe::runtime;

/// Makes a kernel into a function that does all of its launch's work.
constexpr const char *AsFunction = R"(#define kernel static
#undef KFE_NEXT_ITEM
#undef get_global_id
#undef get_global_size
#define get_global_id(dimension) 0UL
#define get_global_size(dimension) 1UL
)";

constexpr const char *TiledKernelBody = R"(
#ifdef KFE_NEXT_ITEM
  for (long item; (item = KFE_NEXT_ITEM(claims, launch, 0)) < get_global_size(0);)
#else
  long item = get_global_id(0);
#endif
  {
  long sweeps = table[0], step = table[1];
  global const long *tile = table + 2 + item * (2 + 4 * sweeps);
  for (long front = tile[0]; front < tile[1]; front += step)
    for (long sweep = 0; sweep < sweeps; sweep++) {
      global const long *part = tile + 2 + 4 * sweep;
      global const long *call = table + part[3];
      long first = max(part[0], front - part[2]);
      long count = min(part[1], front - part[2] + step) - first;
      if (count > 0)
        switch (call[0]) {
)";

bool kfe::runtime::canTimeTile(const kfe_variant &Variant) {
  return Variant.kernel_count == 1 &&
         !(Variant.flags & (KFE_VARIANT_GPU | KFE_VARIANT_LONG_CHUNKS)) &&
         std::ranges::all_of(
             parametersOf(*Variant.kernels), [](const kfe_parameter &P) {
               return P.kind <= KFE_PARAM_FIRST || isScalar(P) ||
                      P.kind == KFE_PARAM_CLAIMS || P.kind == KFE_PARAM_LAUNCH;
             });
}

static std::string argumentFor(const kfe_parameter &P, size_t Position) {
  std::string Word = "words[" + std::to_string(Position) + "]";
  if (P.kind == KFE_PARAM_BUFFER)
    return "buffers[" + Word + "]";
  if (P.kind == KFE_PARAM_REAL)
    return (P.size == 4 ? "as_float((int)" : "as_double(") + Word + ")";
  if (P.kind == KFE_PARAM_CLAIMS)
    return "0";
  if (P.kind == KFE_PARAM_FIRST)
    return "first";
  return P.kind == KFE_PARAM_COUNT && P.index == 0 ? "count" : Word;
}

static std::string prototypeOf(const std::string &Step) {
  return "void " + Step +
         "(global const long *words, global char **buffers, long first, "
         "long count)";
}

static std::string stepSource(const std::string &Step,
                              const kfe_variant &Variant) {
  std::string Arguments;
  size_t Position = 0;
  for (const kfe_parameter &P : parametersOf(*Variant.kernels)) {
    Arguments += Position == 0 ? "" : ", ";
    Arguments += argumentFor(P, Position++);
  }
  return AsFunction + (sourceOf(Variant) + prototypeOf(Step)) + " {\n  " +
         Variant.kernels->name + "(" + Arguments + ");\n}\n";
}

std::vector<std::string>
kfe::runtime::tiledKernelSources(std::span<const kfe_variant *const> Variants) {
  std::vector<std::string> Units;
  std::string Prototypes, Cases, Parameters, Buffers;
  for (const kfe_variant *Variant : Variants) {
    std::string Number = std::to_string(Units.size());
    std::string Step = "kfe_step" + Number;
    Units.push_back(stepSource(Step, *Variant));
    Prototypes += prototypeOf(Step) + ";\n";
    Cases += "        case " + Number + ": ";
    Cases += Step + "(call + 1, buffers, first, count); break;\n";
  }
  for (size_t Number = 0; Number < TiledKernelBuffers; ++Number) {
    Parameters += ", global char *b" + std::to_string(Number);
    Buffers += "b" + std::to_string(Number) + ", ";
  }
  Units.push_back(
      Prototypes + "kernel void " + TiledKernelName +
      "(global const long *table, global long *claims" + Parameters +
      ", long launch) {\n  global char *buffers[] = {" + Buffers + "};" +
      TiledKernelBody + Cases + "        }\n    }\n  }\n}\n");
  return Units;
}
