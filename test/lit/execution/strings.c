// <string.h> and the integer functions of <stdlib.h>.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 -D_FORTIFY_SOURCE=2 %{flags} %s -o %t && %{cpu} %t %{same}
// RUN: kfe-cc -O0 -fno-builtin %{flags} %s -o %t && %{gpu} %t %{same}

#include "support.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { N = 90, WIDTH = 8 };

static char words[N + 1][WIDTH], joined[N][2 * WIDTH];
static int facts[N][8];

static int sign(int x) { return (x > 0) - (x < 0); }

int main(void) {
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
