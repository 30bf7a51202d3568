; The macros that the runtime may define mark each place that a driver gets
; wrong, and by default they compile to the plain program.

; RUN: kfe-translate --hooks %s -o %t.hooked.cl
; RUN: FileCheck %s < %t.hooked.cl
; RUN: kfe-translate %s -o %t.plain.cl
; RUN: not grep KFE_ %t.plain.cl
; RUN: clang -x cl -cl-std=CL1.2 -O2 -S -o %t.hooked.s - < %t.hooked.cl
; RUN: clang -x cl -cl-std=CL1.2 -O2 -S -o - - < %t.plain.cl | diff %t.hooked.s -

; CHECK-LABEL: kernel void scale(
; CHECK:       KFE_OPAQUE((long)n)
; CHECK:       KFE_FOR({{.*}}, {{.*}}, i++) {
; CHECK-DAG:   ? 7 : KFE_OPAQUE((int)byte)
; CHECK-DAG:   KFE_OPAQUE((float)byte) / KFE_OPAQUE(0.0f)
; CHECK:       KFE_ENTRY(scale, (global char *bytes, global float *out, int n), (bytes, out, n))
define spir_kernel void @scale(ptr addrspace(1) %bytes, ptr addrspace(1) %out, i32 %n) {
entry:
  %count = sext i32 %n to i64
  %some = icmp sgt i64 %count, 0
  br i1 %some, label %body, label %exit
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %from = getelementptr i8, ptr addrspace(1) %bytes, i64 %i
  %byte = load i8, ptr addrspace(1) %from
  %low = icmp slt i8 %byte, 3
  %chosen = select i1 %low, i8 7, i8 %byte
  store i8 %chosen, ptr addrspace(1) %from
  %real = sitofp i8 %byte to float
  %quotient = fdiv float %real, 0.0
  %to = getelementptr float, ptr addrspace(1) %out, i64 %i
  store float %quotient, ptr addrspace(1) %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %body, label %exit
exit:
  ret void
}
