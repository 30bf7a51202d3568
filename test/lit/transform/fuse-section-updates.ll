; RUN: %kfe-opt -S -passes='kfe-fuse-section-updates' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @section(
; CHECK-NOT: load i32
; CHECK: atomicrmw add ptr addrspace(1) %at, i32 1
; CHECK-NOT: store
; CHECK: ret void
define void @section(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.reduce"="add:i32" "kfe.array"="1" %bins)
    "kfe.iteration"="section" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %at = getelementptr i32, ptr addrspace(1) %bins, i64 %bin
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %at
  ret void
}

; CHECK-LABEL: @ordinary(
; CHECK-NOT: atomicrmw
; CHECK: store i32 %new
define void @ordinary(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %bins)
    "kfe.iteration"="ordinary" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %at = getelementptr i32, ptr addrspace(1) %bins, i64 %bin
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %at
  ret void
}

!0 = !{ptr @program}
