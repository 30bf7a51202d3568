; Only an array that overlaps no other may be privatised.

; RUN: %kfe-opt -S -passes='kfe-normalise<disjoint=1>,kfe-privatise-atomics' %s | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-privatise-atomics' %s | FileCheck %s --check-prefix=OVERLAP

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @count(
; CHECK-SAME: "kfe.reduce"="add:i32" %bins
; OVERLAP-LABEL: @count(
; OVERLAP-NOT: kfe.reduce
define void @count(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %bins)
    "kfe.iteration"="count" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %bins.at = getelementptr i32, ptr addrspace(1) %bins, i64 %bin
  %old = atomicrmw add ptr addrspace(1) %bins.at, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @captured(
; CHECK-NOT: kfe.reduce
; CHECK: atomicrmw add
define void @captured(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %bins)
    "kfe.iteration"="captured" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %bins.at = getelementptr i64, ptr addrspace(1) %bins, i64 %bin
  %old = atomicrmw add ptr addrspace(1) %bins.at, i64 1 monotonic
  %x.at2 = getelementptr i64, ptr addrspace(1) %x, i64 %i
  store i64 %old, ptr addrspace(1) %x.at2
  ret void
}

; CHECK-LABEL: @mixed(
; CHECK-NOT: kfe.reduce
; CHECK: atomicrmw add
define void @mixed(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %bins)
    "kfe.iteration"="mixed" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %bin = load i64, ptr addrspace(1) %x.at
  %bins.at = getelementptr i32, ptr addrspace(1) %bins, i64 %bin
  %old = atomicrmw add ptr addrspace(1) %bins.at, i32 1 monotonic
  %bins.at2 = getelementptr i32, ptr addrspace(1) %bins, i64 %i
  %other = atomicrmw max ptr addrspace(1) %bins.at2, i32 7 monotonic
  ret void
}

!0 = !{ptr @program}
