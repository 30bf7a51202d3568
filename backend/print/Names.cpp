#include "backend/print/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kfe {

/// Keywords, predefined macros, and built-in functions, which some
/// implementations define as macros.
static constexpr StringLiteral ReservedWords =
    "alignas alignof asm auto break case complex const constant constexpr "
    "continue default defined do else enum extern false for generic global "
    "goto i386 if imaginary inline kernel kernel_exec linux local main nullptr "
    "pipe private read_only read_write register restrict return signed sizeof "
    "static static_assert struct switch thread_local true typedef typeof "
    "typeof_unqual uniform union unix unsigned vec_step void volatile while "
    "write_only "
    "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan "
    "atan2 atan2pi atanh atanpi barrier bitselect cbrt ceil clamp clz copysign "
    "cos cosh cospi cross ctz degrees distance dot dot_acc_sat erf erfc exp "
    "exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim floor "
    "fma fmax fmin fmod fract frexp hadd hypot ilogb isequal isfinite "
    "isgreater isgreaterequal isinf isless islessequal islessgreater isnan "
    "isnormal isnotequal isordered isunordered ldexp length lgamma lgamma_r "
    "log log10 log1p log2 logb mad mad24 mad_hi mad_sat max maxmag mem_fence "
    "memcpy memmove memset min minmag mix modf mul24 mul_hi nan nextafter "
    "normalize popcount pow pown powr prefetch printf radians read_mem_fence "
    "remainder remquo rhadd rint rootn rotate round rsqrt select shuffle "
    "shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt step sub_sat "
    "tan tanh tanpi tgamma to_global to_local to_private trunc upsample "
    "wait_group_events write_mem_fence";

static bool isReserved(StringRef Name) {
  static const StringSet<> Words(from_range, split(ReservedWords, ' '));
  static const Regex Families(
      "^(bool|u?(char|short|int|long)|half|float|double|quad)[0-9x]*(_.*)?$|"
      "^(as|convert|atom|atomic|native|get|cl|cles|clk|async_work_group|"
      "work_group|sub_group|memory_order|memory_scope|intel|amd|arm|pocl|"
      "bit_reverse|bitfield)_|"
      "^(vload|vstore|read_image|write_image|CL_|CLK_)|"
      "_t$|^[A-Z][A-Z0-9_]{2,}$");
  // The pattern is slow, and kernels have much the same names.
  static thread_local StringMap<bool> Known;
  auto [Answer, IsNew] = Known.try_emplace(Name);
  if (IsNew)
    Answer->second = Words.contains(Name) || Families.match(Name);
  return Answer->second;
}

static std::string safeIdentifier(StringRef Wanted) {
  constexpr size_t MaxLength = 60;
  std::string Name;
  for (char C : Wanted.take_front(MaxLength))
    if (isAlnum(C))
      Name += C;
    else if (!Name.empty() && Name.back() != '_')
      Name += '_';
  if (!Name.empty() && Name.back() == '_')
    Name.pop_back();
  if (Name.empty() || isDigit(Name[0]))
    return "t" + Name;
  return Name;
}

std::string Names::claim(StringRef Wanted) {
  std::string Stem = safeIdentifier(Wanted);
  std::string Name = Stem;
  for (;;) {
    // No implementation's name ends in an underscore and starts with none.
    if (Stem != "t" && isReserved(Name))
      Name += '_';
    if (Taken.try_emplace(Name, 1).second)
      return Name;
    unsigned &Count = Taken.try_emplace(Stem, 1).first->second;
    Name = Stem + (Stem == "t" ? "" : "_") + std::to_string(++Count);
  }
}

StringRef sourceName(StringRef Name) {
  // The first word is the source's; a name with none is all LLVM's.
  return Name.split('.').first;
}

std::string asComment(StringRef Text) {
  const auto *Start = Text.bytes_begin();
  bool IsUTF8 = isLegalUTF8String(&Start, Text.bytes_end());
  std::string Comment;
  for (StringRef Line : split(Text.rtrim(), '\n')) {
    std::string Clean;
    for (char C : Line) {
      // "??/" would be a backslash.
      if (C == '?' && StringRef(Clean).ends_with("?"))
        Clean += ' ';
      Clean += isPrint(C) || (!isASCII(C) && IsUTF8) ? C : ' ';
    }
    Comment += StringRef("// " + Clean).rtrim(" \\");
    Comment += '\n';
  }
  return Comment;
}

} // namespace kfe
