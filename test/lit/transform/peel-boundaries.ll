; RUN: %kfe-opt -S -passes='kfe-peel-boundaries' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @clamped(
; CHECK-SAME: "kfe.extra"="0"
; CHECK-SAME: "kfe.extra"="1"
; CHECK-NOT: llvm.smax
; CHECK: %x, i64 %before
; CHECK-LABEL: i1 @clamped.interior(
; CHECK: icmp
; CHECK: ret i1 %
define void @clamped(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="clamped" !kfe.program !0 {
  %before = add nsw i64 %i, -1
  %inside = call i64 @llvm.smax.i64(i64 %before, i64 0)
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %inside
  %v = load float, ptr addrspace(1) %x.at
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %i
  store float %v, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @data(
; CHECK-NOT: kfe.extra
; CHECK: llvm.smax
define void @data(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="data" !kfe.program !0 {
  %x.at = getelementptr i32, ptr addrspace(1) %x, i64 %i
  %v = load i32, ptr addrspace(1) %x.at
  %r = call i32 @llvm.smax.i32(i32 %v, i32 0)
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
