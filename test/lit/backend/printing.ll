; RUN: kfe-translate %s -o %t.cl
; RUN: FileCheck %s < %t.cl
; RUN: clang -x cl -cl-std=CL1.2 -fsyntax-only -Wall -Wno-psabi -Werror %t.cl

; CHECK: #pragma OPENCL FP_CONTRACT OFF
; CHECK: typedef float8 __attribute__((may_alias, aligned(4))) float8_a4;

; CHECK:      // saxpy.c:7: for (...)
; CHECK-NEXT: kernel void saxpy(global char *x_buffer, long x_offset, global float *y,
; CHECK:      #pragma OPENCL FP_CONTRACT ON
; CHECK-NEXT:   global float *x = (global float *)(x_buffer + x_offset);
; CHECK-NEXT:   for (long i = 0; i < n; i++) {
; CHECK-NEXT:     y[i] += a * x[i + 1];
; CHECK-NEXT:   }
; CHECK-NEXT: }
define spir_kernel void @saxpy(ptr addrspace(1) %x_buffer, i64 %x_offset,
    ptr addrspace(1) %y, float %a, i64 %n) "kfe.comment"="saxpy.c:7: for (...)" {
entry:
  %x = getelementptr i8, ptr addrspace(1) %x_buffer, i64 %x_offset
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %body, label %exit
body:
  %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %i.next = add nsw i64 %i, 1
  %xi = getelementptr float, ptr addrspace(1) %x, i64 %i
  %xj = getelementptr i8, ptr addrspace(1) %xi, i64 4
  %yi = getelementptr float, ptr addrspace(1) %y, i64 %i
  %0 = load float, ptr addrspace(1) %xj
  %1 = load float, ptr addrspace(1) %yi
  %2 = fmul contract float %a, %0
  %3 = fadd contract float %2, %1
  store float %3, ptr addrspace(1) %yi
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %body, label %exit
exit:
  ret void
}

; A product that may not be fused is a statement of its own.
; CHECK-LABEL: kernel void unfused(
; CHECK-NEXT:    float8 product = *(global float8_a4 *)p * 0.1f;
; CHECK-NEXT:    *(global float8_a4 *)p = product + 1e+10f;
define spir_kernel void @unfused(ptr addrspace(1) %p) {
  %v = load <8 x float>, ptr addrspace(1) %p, align 4
  %product = fmul <8 x float> %v, splat (float 0x3FB99999A0000000)
  %sum = fadd <8 x float> %product, splat (float 1.0e+10)
  store <8 x float> %sum, ptr addrspace(1) %p, align 4
  ret void
}

; A sum that is computed before the test that guards it may overflow.
; CHECK-LABEL: kernel void speculated(
; CHECK-NEXT:    sum = (ulong)a + b;
; CHECK-NEXT:    if (a < 9) {
; CHECK-NEXT:      p[a - b + sum] = 1.0f;
define spir_kernel void @speculated(ptr addrspace(1) %p, i64 %a, i64 %b) {
  %sum = add nsw i64 %a, %b
  %safe = icmp slt i64 %a, 9
  br i1 %safe, label %then, label %exit
then:
  %difference = sub nsw i64 %a, %b
  %row = getelementptr float, ptr addrspace(1) %p, i64 %difference
  %place = getelementptr float, ptr addrspace(1) %row, i64 %sum
  store float 1.0, ptr addrspace(1) %place
  br label %exit
exit:
  ret void
}

; CHECK:      // ends in a trigraph ? ?/
; CHECK-NEXT: // or a backslash{{$}}
; CHECK-NEXT: // é */
; CHECK-NEXT: kernel void dot_(int global_, int M_PI_, int float4_, int gr_e, int t1st,
; CHECK-NEXT:     int get_global_id_, int global_2) {
; CHECK-NEXT:   local int_alias tile[16] __attribute__((aligned(16)));
; CHECK:        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
@tile = internal addrspace(3) global [4 x [4 x i32]] poison
declare void @kfe.barrier() convergent
define spir_kernel void @dot(i32 %global, i32 %M_PI, i32 %float4, i32 %"größe", i32 %"1st",
    i32 %get_global_id, i32 %__global)
    "kfe.comment"="ends in a trigraph ??/\0Aor a backslash \5C \0D\0Aé */" {
  store i32 %global, ptr addrspace(3) @tile
  call void @kfe.barrier()
  store float 1.0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i64 4)
  ret void
}

; Two chains of vector operations stay interleaved.
; CHECK-LABEL: kernel void interleaved(
; CHECK:      [[A:[a-z0-9_]+]] = {{.*}} - 1.0f;
; CHECK-NEXT: [[B:[a-z0-9_]+]] = {{.*}} - 2.0f;
; CHECK-NEXT: [[A]] / 3.0f
; CHECK:      [[B]] / 4.0f
define spir_kernel void @interleaved(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %v = load <8 x float>, ptr addrspace(1) %p, align 4
  %a = fsub <8 x float> %v, splat (float 1.0)
  %b = fsub <8 x float> %v, splat (float 2.0)
  %c = fdiv <8 x float> %a, splat (float 3.0)
  %d = fdiv <8 x float> %b, splat (float 4.0)
  store <8 x float> %c, ptr addrspace(1) %p, align 4
  store <8 x float> %d, ptr addrspace(1) %q, align 4
  ret void
}
