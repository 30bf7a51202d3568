; A transposition goes through a padded square, if nothing can overwrite its input.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-exchange-loads<side=8;x=1;y=0>' %s \
; RUN:   | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-exchange-loads<side=8;x=1;y=0>' %s \
; RUN:   | FileCheck %s --check-prefix=OVERLAP

@program = external constant { ptr, ptr, i64 }

; CHECK: addrspace(3) global [72 x float]
; CHECK-LABEL: @transpose(
; CHECK: load float, ptr addrspace(1)
; CHECK: store float {{.*}} ptr addrspace(3)
; CHECK: @kfe.barrier
; CHECK: load float, ptr addrspace(3)
; OVERLAP-NOT: addrspace(3)
; OVERLAP: @transpose(
; OVERLAP-NOT: barrier
define void @transpose(
    i64 "kfe.index"="0" %i, i64 "kfe.index"="1" %j, ptr addrspace(1) "kfe.array"="0" %in,
    ptr addrspace(1) "kfe.array"="1" %out)
    "kfe.iteration"="transpose" !kfe.program !0 {
  %column = mul nsw i64 %j, 1000
  %ji = add nsw i64 %column, %i
  %in.at = getelementptr float, ptr addrspace(1) %in, i64 %ji
  %x = load float, ptr addrspace(1) %in.at
  %row = mul nsw i64 %i, 1000
  %ij = add nsw i64 %row, %j
  %out.at = getelementptr float, ptr addrspace(1) %out, i64 %ij
  store float %x, ptr addrspace(1) %out.at
  ret void
}

!0 = !{ptr @program}
