// A counter that cannot overflow says so after the import, so that its indices
// need no sign extension. One that may pass INT_MAX does not.
// RUN: kfe-cc -O2 --offload-openmp -c %s -o %t.o -mllvm -kfe-save-temps=%t
// RUN: FileCheck %s < %t/signed-counter.annotated.ll
// RUN: FileCheck %s --check-prefix=KERNEL < %t/signed-counter.cl

// CHECK-LABEL: define {{.*}} @from_zero(
// CHECK: add nuw nsw i32 %index
// KERNEL: data[column + 1]
void from_zero(int n, const unsigned char *data, int *bins) {
#pragma omp parallel for reduction(+ : bins[0 : 256])
  for (int i = 0; i < n; i++)
    bins[data[i]]++;
}

// CHECK-LABEL: define {{.*}} @from_anywhere(
// CHECK: add nuw i32 %index
void from_anywhere(int first, int end, int *x) {
#pragma omp parallel for
  for (int i = first; i < end; i++)
    x[i] = i;
}

// CHECK-LABEL: define {{.*}} @without_sign(
// CHECK: add nuw i32 %index
void without_sign(unsigned n, unsigned *x) {
#pragma omp parallel for
  for (unsigned i = 0; i < n; i++)
    x[i] = i;
}
