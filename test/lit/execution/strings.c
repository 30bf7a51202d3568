// <string.h>, <ctype.h> and the integer functions of <stdlib.h>.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 -D_FORTIFY_SOURCE=2 %{flags} %s -o %t && %{cpu} %t %{same}
// RUN: kfe-cc -O0 -fno-builtin %{flags} %s -o %t && %{gpu} %t %{same}

#include "support.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { N = 90, WIDTH = 8 };

static char words[N + 1][WIDTH], joined[N][2 * WIDTH];
static int facts[N][8];

static int sign(int x) { return (x > 0) - (x < 0); }

NOINLINE static void swapCase(char *text, int *classes, int n) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    text[i] = isupper(text[i]) ? tolower(text[i]) : toupper(text[i]);
    int c = i - 1;
    classes[i] = !isalnum(c) + 2 * !isalpha(c) + 4 * !isblank(c) +
                 8 * !iscntrl(c) + 16 * !isdigit(c) + 32 * !isgraph(c) +
                 64 * !islower(c) + 128 * !isprint(c) + 256 * !(ispunct)(c) +
                 512 * !(isspace)(c) + 1024 * !(isxdigit)(c) +
                 2048 * !(isalpha)((unsigned char)text[i]);
  }
}

int main(void) {
  static char text[257];
  static int classes[257];
  for (int i = 0; i < 257; i++)
    text[i] = 7 * i;
  swapCase(text, classes, 257);
  PRINT_ARRAY(text), PRINT_ARRAY(classes);

  for (int i = 0; i <= N; i++)
    for (int k = randomBelow(WIDTH); k-- > 0;)
      words[i][k] = "ab\xe9"[randomBelow(3)];

#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    const char *word = words[i], *next = words[i + 1];
    char text[2 * WIDTH];
    memset(text, '.', sizeof text);
    strcat(strcpy(text, word), next);
    memmove(text + 1, text, strlen(word));
    memcpy(joined[i], text, i % sizeof text);

    const char *found = strchr(word, 'b');
    div_t parts = div(i - 40, 7);
    facts[i][0] = found ? found - word : -1;
    facts[i][1] = sign(strcmp(word, next));
    facts[i][2] = sign(strncmp(word, next, 2));
    facts[i][3] = sign(memcmp(word, next, i % WIDTH));
    facts[i][4] = strnlen(word, 3);
    facts[i][5] = 10 * parts.quot + parts.rem;
    facts[i][6] = abs(i - 9) + labs(ldiv(-i, 4).rem);
    facts[i][7] = ffs(i);
  }
  PRINT_ARRAY(joined), PRINT_ARRAY(facts);
}
