; RUN: %kfe-opt -S -passes='kfe-vectorise<level=0;lanes=8>,kfe-pair-bytes<level=0>' %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @paired(
; CHECK: [[BOTH:%.*]] = load <8 x i16>
; CHECK: lshr <8 x i16> [[BOTH]], splat (i16 8)
; CHECK-COUNT-2: mul <8 x i32>
; CHECK: store <8 x i16>
define void @paired(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    ptr addrspace(1) noalias "kfe.array"="1" %y)
    "kfe.iteration"="paired" !kfe.program !0 {
  %x.at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %v = load i8, ptr addrspace(1) %x.at
  %promoted = zext i8 %v to i32
  %square = mul i32 %promoted, %promoted
  %scaled = udiv i32 %square, 255
  %r = trunc i32 %scaled to i8
  %y.at = getelementptr i8, ptr addrspace(1) %y, i64 %i
  store i8 %r, ptr addrspace(1) %y.at
  ret void
}

; The lanes of the index would have to change their order too.
; CHECK-LABEL: @uses_index(
; CHECK: load <8 x i8>
define void @uses_index(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x)
    "kfe.iteration"="uses_index" !kfe.program !0 {
  %at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %v = load i8, ptr addrspace(1) %at
  %promoted = zext i8 %v to i64
  %sum = add i64 %promoted, %i
  %half = lshr i64 %sum, 1
  %r = trunc i64 %half to i8
  store i8 %r, ptr addrspace(1) %at
  ret void
}

; CHECK-LABEL: @stores_words(
; CHECK: load <8 x i8>
define void @stores_words(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    ptr addrspace(1) noalias "kfe.array"="1" %y)
    "kfe.iteration"="stores_words" !kfe.program !0 {
  %x.at = getelementptr i8, ptr addrspace(1) %x, i64 %i
  %v = load i8, ptr addrspace(1) %x.at
  %promoted = zext i8 %v to i32
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %i
  store i32 %promoted, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
