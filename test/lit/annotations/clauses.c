// Each clause reaches the IR, with no warning and at any level.
// RUN: %pragmas -Wall -Wextra -Wunreachable-code-aggressive -pedantic -Werror %s | %annotate | FileCheck %s
// RUN: %pragmas -O2 -g %s | %annotate | FileCheck %s

#ifndef __KFE__
#error "the plugin defines __KFE__"
#endif

#define WIDTH 16
#define SHAPE group(WIDTH, WIDTH / 2)
#define max 7
#define name other

static int table[WIDTH];

// CHECK-LABEL: define {{.*}} @sections(
// CHECK-SAME: "kfe.name"="rows" %rows
// CHECK: call void @kfe.if(i1
// CHECK-NEXT: call void @kfe.in(ptr @table, ptr @table, i64 64){{.*}} !kfe.clause [[TABLE:![0-9]+]]
// CHECK-NEXT: call void @kfe.out(ptr [[ROWS:%.+]], ptr %{{.+}}, i64 192){{.*}} !kfe.clause [[ROWNAME:![0-9]+]]
// CHECK-NEXT: call void @kfe.private(ptr %c,
// CHECK-NEXT: br label
void sections(int n, int (*rows)[WIDTH]) {
#pragma kfe parallel collapse(2) in(table), out(rows[n > 0 ? 1 : 2 : 3]) if (n > 2) SHAPE name(fill)
  for (int r = 1; r < 4; r++) {
    for (int c = 0; c < WIDTH; c++)
      rows[r][c] = table[c];
  }
}

// CHECK-LABEL: define {{.*}} @reductions(
// CHECK: call void @kfe.reduction(ptr %peak, ptr %peak, i64 2){{.*}} !kfe.clause [[PEAK:![0-9]+]]
// CHECK-NEXT: call void @kfe.reduction(ptr %z, ptr %z, i64 16){{.*}} !kfe.clause [[Z:![0-9]+]]
// CHECK-NEXT: call void @kfe.reduction(ptr %{{.*}}, i64 %{{.*}} !kfe.clause [[BINS:![0-9]+]]
unsigned short reductions(int n, float *bins) {
  register unsigned short peak = 0;
  _Complex double z = 0;
#pragma kfe parallel reduction(max : peak) reduction(+ : z, bins[ : n])
  for (int i = 0; i < n; i++)
    bins[i] += 1;
  return peak;
}

// Only `listed` and the body's own memory are private.
// CHECK-LABEL: define {{.*}} @privates(
// CHECK-NOT: @kfe.private
// CHECK: call void @kfe.private(ptr %listed, ptr %listed, i64 12)
// CHECK-NEXT: call void @kfe.private(ptr %inside, ptr %inside, i64 20)
// CHECK-NEXT: call void @kfe.private(ptr %{{[0-9]+}}, ptr %{{[0-9]+}}, i64 8)
// CHECK-NEXT: br label
// CHECK: ret void
void privates(int n, int *out) {
  int listed[3], outside[64];
  if (n < 64)
#pragma kfe parallel private(listed)
    for (int i = 0; i < n; i++) {
      int inside[5];
      outside[i] = listed[0] = inside[1] = i;
      out[i] = (int[]){listed[0], inside[1]}[i & 1];
    }
}

// CHECK-NOT: kfe.marker
// CHECK-NOT: llvm.var.annotation
// CHECK-DAG: [[TABLE]] = !{!"table"}
// CHECK-DAG: [[ROWNAME]] = !{!"rows"}
// CHECK-DAG: !{!"kfe.place", !"{{.*}}clauses.c", i32 25, i32 3}
// CHECK-DAG: !{!"kfe.place", !"{{.*}}clauses.c", i32 26, i32 5}
// CHECK-DAG: !{!"kfe.source", !"for (int c = 0; c < WIDTH; c++)"}
// CHECK-DAG: !{!"kfe.name", !"fill"}
// CHECK-DAG: !{!"kfe.group", i64 16, i64 8}
// CHECK-DAG: [[PEAK]] = !{!"peak", !"max", i16 0, i1 false, i1 true}
// CHECK-DAG: [[Z]] = !{!"z", !"add", double 0.0{{.*}}, i1 true, i1 true}
// CHECK-DAG: [[BINS]] = !{!"bins", !"add", float 0.0{{.*}}, i1 true, i1 false}
