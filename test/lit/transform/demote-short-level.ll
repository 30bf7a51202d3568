; RUN: %kfe-opt -S -passes='kfe-demote-short-level' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @three(
; CHECK-NOT: "kfe.index"="1"
; CHECK: phi i64
; CHECK: icmp {{.*}}, 3
; CHECK: ret void
define void @three(
    i64 "kfe.index"="0" %pixel, i64 "kfe.index"="1" "kfe.count"="3" %channel,
    ptr addrspace(1) "kfe.array"="0" %y)
    "kfe.iteration"="three" !kfe.program !0 {
  %first = mul nsw i64 %pixel, 3
  %place = add nsw i64 %first, %channel
  %y.at = getelementptr i8, ptr addrspace(1) %y, i64 %place
  store i8 0, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @many(
; CHECK-SAME: "kfe.index"="1"
; CHECK-NOT: phi
; CHECK: ret void
define void @many(
    i64 "kfe.index"="0" %pixel, i64 "kfe.index"="1" "kfe.count"="64" %channel,
    ptr addrspace(1) "kfe.array"="0" %y)
    "kfe.iteration"="many" !kfe.program !0 {
  %first = mul nsw i64 %pixel, 64
  %place = add nsw i64 %first, %channel
  %y.at = getelementptr i8, ptr addrspace(1) %y, i64 %place
  store i8 0, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
