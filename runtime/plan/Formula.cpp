#include "runtime/plan/Formula.h"
#include <algorithm>
#include <cassert>
#include <cstring>
#include <memory>

using namespace kfe::runtime;

// Arithmetic wraps, so it is done without signs.
using Signed = __int128;
using Bits = unsigned __int128;

static Signed signExtend(Bits Value, unsigned Width) {
  return Signed(Value << (128 - Width)) >> (128 - Width);
}

static Signed readNumber(const uint8_t *&Next) {
  if (*Next < 0x80)
    return int8_t(*Next++ << 1) >> 1;
  Bits Number = 0;
  unsigned Width = 0;
  do {
    Number |= Bits(*Next & 0x7f) << Width;
    Width += 7;
  } while (*Next++ & 0x80);
  return signExtend(Number, std::min(Width, 128U));
}

/// What LLVM leaves undefined is in a result that nothing uses.
static Bits combine(kfe_operation Operation, Signed A, Signed B) {
  switch (Operation) {
  case KFE_OP_ADD:
    return Bits(A) + B;
  case KFE_OP_SUBTRACT:
    return Bits(A) - B;
  case KFE_OP_MULTIPLY:
    return Bits(A) * B;
  case KFE_OP_DIVIDE:
    return B == 0 || B == -1 ? Bits(A) * B : A / B;
  case KFE_OP_SHIFT_LEFT:
    return Bits(A) << (B & 127);
  case KFE_OP_SHIFT_RIGHT:
    return A >> (B & 127);
  case KFE_OP_AND:
    return A & B;
  case KFE_OP_OR:
    return A | B;
  case KFE_OP_XOR:
    return A ^ B;
  case KFE_OP_MIN:
    return std::min(A, B);
  case KFE_OP_MAX:
    return std::max(A, B);
  case KFE_OP_EQUAL:
    return A == B;
  case KFE_OP_LESS:
    return A < B;
  case KFE_OP_AT_MOST:
    return A <= B;
  default:
    assert(Operation == KFE_OP_BELOW && "unknown operation");
    return Bits(A) < Bits(B);
  }
}

std::vector<uint64_t> kfe::runtime::evaluate(const uint8_t *Formula,
                                             const uint64_t *Inputs,
                                             MemoryReader Read) {
  std::vector<uint64_t> Outputs(readNumber(Formula));
  auto NextOutput = Outputs.begin();
  const size_t Steps = readNumber(Formula);
  const auto Results = std::make_unique_for_overwrite<Signed[]>(Steps);
  for (size_t Step = 0; Step < Steps; ++Step) {
    const auto Operation = kfe_operation(*Formula % (1 << KFE_OPERATION_BITS));
    const unsigned Width = 1 << (*Formula++ >> KFE_OPERATION_BITS);
    const Signed First = readNumber(Formula);
    auto ValueOf = [&](Signed Operand) {
      return Operand < 0 ? ~Operand : Results[Step - Operand];
    };
    Bits Result = 0;
    switch (Operation) {
    case KFE_OP_CONSTANT:
      Result = First;
      break;
    case KFE_OP_INPUT:
      std::memcpy(&Result, Inputs + First, Width == 128 ? 16 : 8);
      break;
    case KFE_OP_ADDRESS:
      Result = reinterpret_cast<uint64_t>(Outputs.data() + First);
      break;
    case KFE_OP_OUTPUT:
      *NextOutput++ = Result = ValueOf(First);
      break;
    case KFE_OP_TRUNCATE:
      Result = ValueOf(First);
      break;
    case KFE_OP_LOAD:
    case KFE_OP_PEEK:
      Read(&Result, reinterpret_cast<const void *>(uint64_t(ValueOf(First))),
           (Width + 7) / 8, Operation == KFE_OP_PEEK);
      break;
    case KFE_OP_SELECT: {
      const Signed Then = readNumber(Formula), Else = readNumber(Formula);
      Result = ValueOf(ValueOf(First) ? Then : Else);
      break;
    }
    default:
      Result = combine(Operation, ValueOf(First), ValueOf(readNumber(Formula)));
    }
    Results[Step] = signExtend(Result, Width);
  }
  return Outputs;
}
