; RUN: %kfe-opt -S -passes='kfe-mask-selects' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @modular(
; CHECK: [[ZERO:%.*]] = call i64 @kfe.group_id(i32 2)
; CHECK-NOT: select
; CHECK: [[MASK:%.*]] = sub i64 [[ZERO]],
; CHECK: and i64 %{{.*}}, [[MASK]]
; CHECK-NOT: select
; CHECK: ret void
define void @modular(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %m)
    "kfe.iteration"="modular" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %v = load i64, ptr addrspace(1) %x.at
  %v.wide = zext i64 %v to i128
  %m.wide = zext i64 %m to i128
  %product = mul i128 %v.wide, %m.wide
  %shifted = lshr i128 %product, 64
  %high = trunc i128 %shifted to i64
  %over = icmp uge i64 %high, %m
  %less = sub i64 %high, %m
  %r = select i1 %over, i64 %less, i64 %high
  %y.at = getelementptr i64, ptr addrspace(1) %y, i64 %i
  store i64 %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NOT: group_id
; CHECK: select i1
define void @plain(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %m)
    "kfe.iteration"="plain" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %v = load i64, ptr addrspace(1) %x.at
  %over = icmp uge i64 %v, %m
  %less = sub i64 %v, %m
  %r = select i1 %over, i64 %less, i64 %v
  %y.at = getelementptr i64, ptr addrspace(1) %y, i64 %i
  store i64 %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
