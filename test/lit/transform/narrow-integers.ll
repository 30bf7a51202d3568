; RUN: %kfe-opt -S -passes='kfe-normalise,kfe-vectorise,kfe-narrow-integers' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @fits(
; CHECK: mul <8 x i16> %{{.*}}, splat (i16 128)
define void @fits(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="fits" !kfe.program !0 {
  %x.at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %v = load i8, ptr addrspace(1) %x.at
  %promoted = zext i8 %v to i32
  %r = mul i32 %promoted, 128
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @overflows(
; CHECK: mul <8 x i32> %{{.*}}, splat (i32 129)
define void @overflows(
    i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %x,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="overflows" !kfe.program !0 {
  %x.at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %v = load i8, ptr addrspace(1) %x.at
  %promoted = zext i8 %v to i32
  %r = mul i32 %promoted, 129
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %r, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
