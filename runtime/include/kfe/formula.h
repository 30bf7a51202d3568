/* A launch's tables take hundreds of integer operations to fill in. A formula
 * lists them in a fraction of the room and compile time of machine code.
 *
 * It is a number of outputs, a number of steps, and the steps. Numbers are
 * signed LEB128. A step is one byte, and then its operands. The byte has the
 * operation in its low bits, and above those the logarithm of the result's
 * width. Results are kept sign-extended to 128 bits.
 */

#ifndef KFE_FORMULA_H
#define KFE_FORMULA_H

enum { KFE_OPERATION_BITS = 5 };

enum kfe_operation {
  /* The operand is a number. */
  KFE_OP_CONSTANT,
  KFE_OP_INPUT,   /* what that slot of the inputs holds */
  KFE_OP_ADDRESS, /* the address of that slot of the outputs */
  /* From here on, an operand counts back to an earlier step, or if negative is
   * the complement of its value. One operand: */
  KFE_OP_OUTPUT, /* it is also the next output */
  KFE_OP_TRUNCATE,
  KFE_OP_LOAD, /* as kfe_load */
  KFE_OP_PEEK, /* as kfe_peek */
  /* Two: */
  KFE_OP_ADD,
  KFE_OP_SUBTRACT,
  KFE_OP_MULTIPLY,
  KFE_OP_DIVIDE,
  KFE_OP_SHIFT_LEFT,
  KFE_OP_SHIFT_RIGHT,
  KFE_OP_AND,
  KFE_OP_OR,
  KFE_OP_XOR,
  KFE_OP_MIN,
  KFE_OP_MAX,
  KFE_OP_EQUAL,
  KFE_OP_LESS,
  KFE_OP_AT_MOST,
  KFE_OP_BELOW, /* unsigned */
  /* Three: */
  KFE_OP_SELECT
};

#endif /* KFE_FORMULA_H */
