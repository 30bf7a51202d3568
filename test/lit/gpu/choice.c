// The default device is one that can run the program, though its first loop would
// run anywhere.

// DEFINE: %{two} = %{posed} POCL_DEVICES='pthread basic'
// RUN: %{build}
// RUN: %{two} %t %{same}
// RUN: grep 'kernel.*_gpu' %t.log
// RUN: %{two} POSE_LACKS=double %t %{same}
// RUN: not grep 'kernel.*_gpu' %t.log
// RUN: %{two} POSE_LACKS=1.2 %t %{same}
// RUN: not grep 'kernel.*_gpu' %t.log

// Without double, it keeps the GPU.
// RUN: kfe-cc -O2 %{flags} -Ddouble=float %s -o %t
// RUN: %{two} POSE_LACKS=double %t %{same}
// RUN: grep 'kernel.*_gpu' %t.log

int printf(const char *, ...);

enum { N = 1000 };
int whole[N];
double real[N];

int main(void) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    whole[i] = 3 * i;
  printf("%d\n", whole[N - 1]);
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    real[i] = whole[i] / (double)2;
  printf("%g\n", real[N - 1]);
}
