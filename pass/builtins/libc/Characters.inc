// <ctype.h>. These read glibc's tables, as its own macros do, so they follow
// the locale. The host finds the tables before the launch.

#define CLASS(name)                                                            \
  int is##name(int c) { return (*__ctype_b_loc())[c] & _IS##name; }

// clang-format off
CLASS(alnum) CLASS(alpha) CLASS(blank) CLASS(cntrl) CLASS(digit) CLASS(graph)
CLASS(lower) CLASS(print) CLASS(punct) CLASS(space) CLASS(upper) CLASS(xdigit)

int isascii(int c) { return (c & ~127) == 0; }
int toascii(int c) { return c & 127; }
// clang-format on

static int convertCase(const int32_t *table, int c) {
  return c >= SCHAR_MIN && c <= UCHAR_MAX ? table[c] : c;
}

int tolower(int c) { return convertCase(*__ctype_tolower_loc(), c); }
int toupper(int c) { return convertCase(*__ctype_toupper_loc(), c); }
