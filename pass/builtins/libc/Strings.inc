// The functions of <string.h> that have no state and ignore the locale.

#define MEMORY_FUNCTION(name, source)                                          \
  void *name(void *to, source from, size_t size) {                             \
    __builtin_##name(to, from, size);                                          \
    return to;                                                                 \
  }

MEMORY_FUNCTION(memcpy, const void *)
MEMORY_FUNCTION(memmove, const void *)
MEMORY_FUNCTION(memset, int)

void *mempcpy(void *to, const void *from, size_t size) {
  return (char *)memcpy(to, from, size) + size;
}

void bzero(void *to, size_t size) { memset(to, 0, size); }

static int compareBytes(const unsigned char *a, const unsigned char *b,
                        size_t size, bool stopAtNull) {
  for (size_t i = 0; i < size; i++)
    if (a[i] != b[i] || (stopAtNull && !a[i]))
      return a[i] - b[i];
  return 0;
}

int memcmp(const void *a, const void *b, size_t size) {
  return compareBytes(a, b, size, false);
}

int bcmp(const void *a, const void *b, size_t size) {
  return memcmp(a, b, size);
}

int strncmp(const char *a, const char *b, size_t size) {
  return compareBytes((const void *)a, (const void *)b, size, true);
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

size_t strnlen(const char *text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length])
    length++;
  return length;
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

void *(memchr)(const void *bytes, int wanted, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (((const char *)bytes)[i] == (char)wanted)
      return (char *)bytes + i;
  return NULL;
}

char *(strchr)(const char *text, int wanted) {
  return memchr(text, wanted, strlen(text) + 1);
}

char *(strrchr)(const char *text, int wanted) {
  for (size_t i = strlen(text) + 1; i-- > 0;)
    if (text[i] == (char)wanted)
      return (char *)text + i;
  return NULL;
}

char *strcpy(char *to, const char *from) {
  return memcpy(to, from, strlen(from) + 1);
}

char *strncpy(char *to, const char *from, size_t size) {
  size_t length = strnlen(from, size);
  memset(to + length, 0, size - length);
  return memcpy(to, from, length);
}

char *strcat(char *to, const char *from) {
  strcpy(to + strlen(to), from);
  return to;
}

// _FORTIFY_SOURCE's forms lose their check, since a kernel cannot abort.

#define FORTIFIED(type, name, arguments, ...)                                  \
  type *__##name##_chk(type *to, __VA_ARGS__, size_t room) {                   \
    (void)room;                                                                \
    return name arguments;                                                     \
  }

FORTIFIED(void, memcpy, (to, from, size), const void *from, size_t size)
FORTIFIED(void, mempcpy, (to, from, size), const void *from, size_t size)
FORTIFIED(void, memmove, (to, from, size), const void *from, size_t size)
FORTIFIED(void, memset, (to, byte, size), int byte, size_t size)
FORTIFIED(char, strcpy, (to, from), const char *from)
FORTIFIED(char, strcat, (to, from), const char *from)
FORTIFIED(char, strncpy, (to, from, size), const char *from, size_t size)
