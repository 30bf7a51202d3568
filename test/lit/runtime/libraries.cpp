// Calls to the common libraries move only what their arguments lead to.
//
// RUN: clang++ -w %{flags} %s -o %t.sequential && %t.sequential %t.log > %t.expected
// RUN: kfe-c++ -O0 %{flags} %s -o %t && %{copy} %t %t.log %{same}
// RUN: kfe-c++ -O2 %{flags} %s -o %t && %{shared} %t %t.log %{same}
// RUN: %{copy} %t %t.log %{same}
// RUN: %{copy} %t %t.log apart
// RUN: %{profile} '400000 <= bytes_to_device < 402000' '400000 <= bytes_from_device < 402000'

#include "loops.h"
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sys/mman.h>
#include <unistd.h>

constexpr long N = 100000;
unsigned *Data;

static int ascending(const void *A, const void *B) {
  return *(const unsigned *)A % 1000 - *(const unsigned *)B % 1000;
}

static int byData(const void *A, const void *B) {
  return Data[*(const unsigned *)A] % 1000 - Data[*(const unsigned *)B] % 1000;
}

static void apart(const char *Path) {
  FILE *File = tmpfile();
  std::ofstream Log(Path);
  for (int Step = 0; Step < 3; Step++) {
    blend(N, Data, Data);
    char Label[16];
    snprintf(Label, sizeof Label, "step %d", Step);
    printf("%s %zu\n", Label, strlen(Label));
    std::cout << std::setw(8) << Label << ' ' << Data[0] << std::endl;
    Log << std::scientific << 0.5 * Step << '\n';
    std::chrono::steady_clock::now();
    rewind(File);
    fwrite(Data + 50, sizeof *Data, 8, File);
    rewind(File);
    printf("%zu\n", fread(Data + 70, sizeof *Data, 8, File));
    qsort(Data + 100, 8, sizeof *Data, ascending);
    unsigned Order[] = {3, 5, 8};
    qsort(Order, 3, sizeof *Order, byData);
    printf("%u\n", Order[0]);
  }
}

static int afterFetchingAll(const void *A, const void *B) {
  asm volatile("" ::: "memory");
  return ascending(A, B);
}

// With one element, qsort never calls the comparator.
static void skippedCallback(size_t Count) {
  unsigned Order[] = {3, 5, 8};
  blend(N, Data, Data);
  qsort(Order, Count, sizeof *Order, afterFetchingAll);
  printf("%u\n", Data[N / 2]);
}

static void textFromDevice() {
  char *Text = (char *)calloc(1000, 1);
  for (int Round = 0; Round < 2; Round++) {
#pragma kfe parallel
    for (int I = 1; I < 700; I++)
      Text[I] = 'a' + (I + Round) % 26;
    Text[0] = '>';
    Round ? puts(Text) : (std::cout << Text, 0);
  }
}

static void streamsInMemory() {
  FILE *File = fmemopen(Data, 64, "r+");
  setbuf(File, nullptr);
  blend(N, Data, Data);
  unsigned First = 0;
  printf("%zu", fread(&First, sizeof First, 1, File));
  printf(" %u\n", First);
}

static void mappedFile() {
  FILE *File = tmpfile();
  setbuf(File, nullptr);
  if (ftruncate(fileno(File), N * sizeof *Data) != 0)
    abort();
  auto *Mapped =
      (unsigned *)mmap(nullptr, N * sizeof *Data, PROT_READ | PROT_WRITE,
                       MAP_SHARED, fileno(File), 0);
  blend(N, Data, Mapped);
  unsigned First = 0;
  printf("%zu", fread(&First, sizeof First, 1, File));
  printf(" %u\n", First);
}

int main(int Count, char **Words) {
  Data = numbers(N);
  apart(Words[1]);
  if (Count == 2) {
    skippedCallback(Count - 1);
    textFromDevice();
    streamsInMemory();
    mappedFile();
  }
  show(N, Data);
}
