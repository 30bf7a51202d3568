// A region's sections are evaluated once, and it ends on every way out.
// RUN: %pragmas -Wall -Werror %s | %annotate > %t.ll
// RUN: FileCheck %s < %t.ll
//
// Running it, with the directives as printing functions, shows that they pair.
// RUN: sed 's/@kfe\.\(enter\|exit\)/@on_\1/; /^declare.*@on_/d' %t.ll > %t.run.ll
// RUN: sed -i 's/@define_on_/@on_/' %t.run.ll
// RUN: clang++ %t.run.ll -o %t && %t | FileCheck %s --check-prefix=TRACE --match-full-lines

extern "C" int printf(const char *, ...);
extern "C" void define_on_enter(void *, void *, long Bytes) { printf("+%ld ", Bytes); }
extern "C" void define_on_exit(void *, void *, long Bytes) { printf("-%ld ", Bytes); }

static int bound(int Way) { return Way == 0 ? throw 0 : 2; }

static int leave(int Way, char *Memory) {
  int Size = 1;
  for (int Once = 0; Once < 1; Once++)
#pragma kfe data in(Memory[0 : Size]) scratch(Memory[4 : bound(Way)])
  {
    Size = 50;
    if (Way == 1)
      break;
    if (Way == 2)
      continue;
    if (Way == 3)
      goto out;
    if (Way == 4)
      throw 4;
#pragma kfe data inout(Memory[8 : 3])
    if (Way == 5)
      return 5;
  }
out:
  return 0;
}

int main() {
  char Memory[16];
  for (int Way = 0; Way < 7; Way++) {
    try {
      leave(Way, Memory);
    } catch (int) {
    }
    printf("way %d\n", Way);
  }
}
// TRACE: way 0
// TRACE-NEXT: +1 +2 -2 -1 way 1
// TRACE-NEXT: +1 +2 -2 -1 way 2
// TRACE-NEXT: +1 +2 -2 -1 way 3
// TRACE-NEXT: +1 +2 -2 -1 way 4
// TRACE-NEXT: +1 +2 +3 -3 -2 -1 way 5
// TRACE-NEXT: +1 +2 +3 -3 -2 -1 way 6

// CHECK: call void @kfe.enter({{.*}} i64 80){{.*}} !kfe.clause [[ENTER:![0-9]+]]
// CHECK: call void @kfe.exit({{.*}} i64 80){{.*}} !kfe.clause [[EXIT:![0-9]+]]
// CHECK: [[ENTER]] = !{!"Values", !"scratch", !"{{.*}}data.cpp", i32 [[@LINE+6]], i32 1}
// CHECK: [[EXIT]] = !{!"Values", !"out",
struct Resident {
  double *Values;
  __attribute__((used)) void cycle() {
    Values++;
#pragma kfe enter scratch(Values[0 : 10])
#pragma kfe exit out(Values[0 : 10])
  }
};
