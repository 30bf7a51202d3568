; The two passes alone: kernels, then tables, and no device code left behind.

; RUN: %kfe-opt -passes=kfe-schedule -S %s -o %t.kernels.ll
; RUN: FileCheck %s --check-prefix=KERNELS --implicit-check-not=kfe.iteration \
; RUN:   --implicit-check-not=@combine < %t.kernels.ll
; RUN: %kfe-opt -passes=kfe-embed -kfe-save-temps=%t.temps -S %t.kernels.ll -o %t.host.ll
; RUN: FileCheck %s --check-prefix=HOST --implicit-check-not='{{^}}define' \
; RUN:   --implicit-check-not=addrspace --implicit-check-not=@kfe.global_id < %t.host.ll
; RUN: kfe-translate %t.temps/sum.kernel.ll | FileCheck %s --check-prefix=OPENCL
; RUN: FileCheck %s --check-prefix=OPENCL < %t.temps/sum.cl

; Running them again changes nothing.
; RUN: %kfe-opt -passes=kfe-schedule,kfe-embed -S < %t.host.ll > %t.again.ll
; RUN: opt -S < %t.host.ll | diff - %t.again.ll

; KERNELS: define internal spir_kernel void @sum.kernel(
; KERNELS-SAME: ptr addrspace(1) "kfe.parameter"="0,0,0" %x_buffer, i64 "kfe.parameter"="1,0,0" %x_offset
; KERNELS: load <16 x float>, ptr addrspace(1) %{{.*}}, align 4
; KERNELS: define internal spir_kernel void @sum_gpu.kernel(
; KERNELS: call void @kfe.barrier()

; HOST: @program = private unnamed_addr constant { ptr, ptr, i64 } { ptr null, ptr @kfe.variants, i64 2 }

; OPENCL: sum.c:3: for (int i = 0; i < n; i++)
; OPENCL: kernel void sum(
; OPENCL: float16
; OPENCL: kernel void sum_gpu(
; OPENCL: barrier(

source_filename = "sum.c"

@program = external constant { ptr, ptr, i64 }
@loop = global ptr @program

define internal { float } @iteration(
    i64 "kfe.index"="0" %i, float "kfe.state"="0" %sum, ptr addrspace(1) "kfe.array"="0" %x)
    "kfe.iteration"="sum" "kfe.file"="sum.c" "kfe.line"="3"
    "kfe.source"="for (int i = 0; i < n; i++)" !kfe.program !0 !kfe.combine !1 {
  %address = getelementptr float, ptr addrspace(1) %x, i64 %i
  %term = load float, ptr addrspace(1) %address, align 4
  %next = fadd float %sum, %term
  %state = insertvalue { float } poison, float %next, 0
  ret { float } %state
}

define internal { float } @combine(float %a, float %b) {
  %both = fadd float %a, %b
  %state = insertvalue { float } poison, float %both, 0
  ret { float } %state
}

!0 = !{ptr @program}
!1 = !{ptr @combine}
