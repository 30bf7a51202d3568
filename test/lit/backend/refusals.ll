; RUN: split-file %s %t
; DEFINE: %{refuses} = not kfe-translate 2>&1 <
; RUN: cat %t/*.ll | grep -c '^; ' | FileCheck %s --check-prefix=COUNT
; RUN: for f in %t/*.ll; do %{refuses} $f | grep -F "$(sed -n 's/^; //p' $f)" || exit 1; done
; RUN: not kfe-translate %t/missing.ll 2>&1 | FileCheck %s --check-prefix=MISSING
; COUNT: 13
; MISSING: missing.ll: error: Could not open input file

;--- place.ll
; k.c:3:9: in 'k': OpenCL C 1.2 has no type like 'x86_fp80'
define spir_kernel void @k(ptr addrspace(1) %p) !dbg !3 {
  store x86_fp80 0xK0, ptr addrspace(1) %p, !dbg !4
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "k.c", directory: "")
!3 = distinct !DISubprogram(unit: !1, file: !2, type: !DISubroutineType(types: !{}))
!4 = !DILocation(line: 3, column: 9, scope: !3)
;--- empty.ll
; defines no spir_kernel function
define void @f() { ret void }
;--- invalid.ll
; invalid IR: Only PHI nodes may reference their own value
define spir_kernel void @k() {
  %x = add i32 %x, 1
  ret void
}
;--- parameter.ll
; in 'k': a kernel cannot take 'i1 %flag'
define spir_kernel void @k(i1 %flag) { ret void }
;--- external.ll
; in 'k': 'puts' has no body (at `call void @puts()`)
declare void @puts()
define spir_kernel void @k() {
  call void @puts()
  ret void
}
;--- recursion.ll
; in 'f': OpenCL C has no recursion
define internal void @f() {
  call void @f()
  ret void
}
define spir_kernel void @k() {
  call void @f()
  ret void
}
;--- global.ll
; cannot use 'g': only constant tables can be globals
@g = global i32 0
define spir_kernel void @k() {
  store i32 1, ptr @g
  ret void
}
;--- spaces.ll
; cannot cast between address spaces
define spir_kernel void @k(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  store i32 1, ptr %q
  ret void
}
;--- mixed.ll
; a pointer may be into a constant table or into other memory
@table = addrspace(1) constant i32 1
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %c = trunc i32 %n to i1
  %q = select i1 %c, ptr addrspace(1) %p, ptr addrspace(1) @table
  %v = load i32, ptr addrspace(1) %q
  store i32 %v, ptr addrspace(1) %p
  ret void
}
;--- alloca.ll
; an alloca must be private, of fixed size
define spir_kernel void @k(i32 %n) {
  %p = alloca i32, i32 %n
  store i32 1, ptr %p
  ret void
}
;--- atomic.ll
; atomics only on numbers of up to 64 bits
define spir_kernel void @k(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i128 1 monotonic
  ret void
}
;--- intrinsic.ll
; OpenCL C has nothing like 'llvm.trap'
define spir_kernel void @k() {
  call void @llvm.trap()
  unreachable
}
;--- math.ll
; OpenCL C has nothing like 'kfe.math.j0.f32'
declare float @kfe.math.j0.f32(float)
define spir_kernel void @k(float %x) {
  call float @kfe.math.j0.f32(float %x)
  ret void
}
