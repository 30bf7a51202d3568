; RUN: %kfe-opt -S -passes='kfe-split-wide-products' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @halves(
; CHECK-NOT: i128
; CHECK-DAG: call i64 @kfe.math.mul_hi.i64(i64 %v, i64 %m)
; CHECK-DAG: mul i64 %v, %m
; CHECK-NOT: i128
; CHECK: ret void
define void @halves(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %m)
    "kfe.iteration"="halves" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %v = load i64, ptr addrspace(1) %x.at
  %v.wide = zext i64 %v to i128
  %m.wide = zext i64 %m to i128
  %product = mul i128 %v.wide, %m.wide
  %shifted = lshr i128 %product, 64
  %high = trunc i128 %shifted to i64
  %low = trunc i128 %product to i64
  %r = xor i64 %high, %low
  %y.at = getelementptr i64, ptr addrspace(1) %y, i64 %i
  store i64 %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @middle(
; CHECK: mul i128
define void @middle(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y, i64 "kfe.scalar"="0" %m)
    "kfe.iteration"="middle" !kfe.program !0 {
  %x.at = getelementptr i64, ptr addrspace(1) %x, i64 %i
  %v = load i64, ptr addrspace(1) %x.at
  %v.wide = zext i64 %v to i128
  %m.wide = zext i64 %m to i128
  %product = mul i128 %v.wide, %m.wide
  %shifted = lshr i128 %product, 32
  %r = trunc i128 %shifted to i64
  %y.at = getelementptr i64, ptr addrspace(1) %y, i64 %i
  store i64 %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
