; Valid IR that no scheduler would write still becomes valid OpenCL C.
; RUN: kfe-translate --passes=all %s -o /dev/null
; RUN: kfe-translate %s -o %t.cl
; RUN: clang -x cl -cl-std=CL1.2 -fsyntax-only -w %t.cl
; RUN: grep -c '^kernel' %t.cl | FileCheck %s
; CHECK: {{^}}9{{$}}

@shared = addrspace(3) global [8 x i64] undef
@table = constant [4 x i16] [i16 1, i16 -2, i16 3, i16 4]
@nothing = addrspace(2) constant {} zeroinitializer
@unused = global ptr @table

define spir_kernel void @0() {
  br label %forever
forever:
  br label %forever
}

define spir_kernel void @constants(ptr addrspace(1) %p) {
  store i1 trunc (i64 ptrtoint (ptr addrspace(3) @shared to i64) to i1), ptr addrspace(1) %p
  store volatile i128 ptrtoint (ptr addrspace(3) @shared to i128), ptr addrspace(1) %p
  store volatile { ptr addrspace(3), i7 } { ptr addrspace(3) @shared, i7 poison }, ptr addrspace(1) %p
  store volatile <2 x ptr addrspace(3)> <ptr addrspace(3) @shared, ptr addrspace(3) null>, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1))
  store i32 1, ptr addrspace(1) null
  store volatile i32 1, ptr addrspace(1) poison
  %a = ptrtoaddr ptr addrspace(1) %p to i64
  store volatile i64 %a, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @empty(ptr addrspace(1) %p, i32 %n) {
  %none = alloca [0 x i32]
  %odd = alloca i33, i7 3
  %v = load volatile {}, ptr addrspace(2) @nothing
  %w = insertvalue { {}, [0 x i8], i8 } poison, {} %v, 0
  store { {}, [0 x i8], i8 } %w, ptr %none
  store i33 1, ptr %odd
  %b = load i8, ptr addrspace(2) @nothing
  %one = insertelement <1 x i8> poison, i8 %b, i32 %n
  %bits = bitcast <1 x i8> %one to <8 x i1>
  store <8 x i1> %bits, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @pointers(ptr addrspace(1) %p, <4 x i32> %index, i32 %n) {
entry:
  %all = getelementptr { i8, float }, ptr addrspace(1) %p, <4 x i32> %index, i32 1
  %one = extractelement <4 x ptr addrspace(1)> %all, i32 %n
  br label %walk
walk:
  %at = phi ptr addrspace(1) [ null, %entry ], [ %next, %walk ]
  %end = icmp eq ptr addrspace(1) %at, %one
  %from = select i1 %end, ptr addrspace(1) %p, ptr addrspace(1) %at
  %loaded = load ptr addrspace(1), ptr addrspace(1) %from
  %wide = zext i32 %n to i100
  %next = getelementptr i16, ptr addrspace(1) %loaded, i100 %wide
  store double 1.0, ptr addrspace(1) %next, align 2
  br i1 %end, label %done, label %walk
done:
  ret void
}

define spir_kernel void @tables(ptr addrspace(1) %p, <4 x i32> %index) {
entry:
  %on = icmp ult <4 x i32> %index, splat (i32 4)
  %places = getelementptr i16, ptr @table, <4 x i32> %index
  %v = call <4 x i16> @llvm.masked.gather(<4 x ptr> align 2 %places, <4 x i1> %on, <4 x i16> undef)
  store <4 x i16> %v, ptr addrspace(1) %p
  br label %scan
scan:
  %at = phi ptr [ @table, %entry ], [ %next, %scan ]
  call void @llvm.memcpy(ptr addrspace(1) %p, ptr %at, i32 2, i1 true)
  %next = getelementptr i8, ptr %at, i64 2
  %end = icmp eq ptr %next, getelementptr (i8, ptr @table, i64 8)
  br i1 %end, label %done, label %scan
done:
  ret void
}

define internal <4 x i1> @helper(ptr byval([3 x i32]) %copy, <4 x i1> %mask) {
  store i32 1, ptr %copy
  store i64 1, ptr addrspace(3) @shared
  ret <4 x i1> %mask
}
define internal <2 x i1> @plain(i1 %flag, <2 x i1> %mask) noinline {
  %chosen = select i1 %flag, <2 x i1> %mask, <2 x i1> <i1 true, i1 false>
  ret <2 x i1> %chosen
}
define spir_kernel void @calls(ptr addrspace(1) %p, <2 x double> %x) {
  %array = alloca [3 x i32]
  call <4 x i1> @helper(ptr byval([3 x i32]) %array, <4 x i1> zeroinitializer)
  %less = fcmp ult <2 x double> %x, zeroinitializer
  %mask = call <2 x i1> @plain(i1 true, <2 x i1> %less)
  store <2 x i1> %mask, ptr addrspace(1) %p
  call void @empty(ptr addrspace(1) %p, i32 0)
  ret void
}

define spir_kernel void @branches(ptr addrspace(1) %p, i32 %n) {
entry:
  %wide = sext i32 %n to i70
  %bit = trunc i32 %n to i1
  switch i70 %wide, label %never [ i70 -1, label %both
                                   i70 0, label %both ]
never:
  unreachable
both:
  %seen = phi i32 [ 1, %entry ], [ 1, %entry ]
  br i1 %bit, label %same, label %same
same:
  switch i1 %bit, label %never [ i1 0, label %last
                                 i1 1, label %last ]
dead:
  %self = getelementptr i8, ptr addrspace(1) %self, i64 1
  br label %last
last:
  store i32 %seen, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @atomics(ptr addrspace(1) %p) {
  %own = alloca i16
  %a = atomicrmw nand ptr %own, i16 3 seq_cst
  %b = cmpxchg weak ptr %own, i16 %a, i16 1 acquire acquire
  store atomic float 1.0, ptr addrspace(1) %p release, align 4
  fence seq_cst
  atomicrmw fmax ptr addrspace(3) @shared, double 1.0 monotonic
  ret void
}

define spir_kernel void @math(ptr addrspace(1) %p, <4 x float> %x, i64 %n) {
  %short = trunc i64 %n to i16
  %power = call <4 x float> @llvm.powi(<4 x float> %x, i16 %short)
  %first = extractelement <4 x float> %power, i64 0
  %scaled = call float @llvm.ldexp(float %first, i64 %n)
  %pair = call { float, float } @llvm.sincos(float %scaled)
  store volatile { float, float } %pair, ptr addrspace(1) %p
  %least = call float @llvm.vector.reduce.fminimum(<4 x float> %x)
  %most = call float @llvm.vector.reduce.fmax(<4 x float> %x)
  %either = call float @llvm.maximumnum(float %least, float %most)
  %whole = call i64 @llvm.lround(float %either)
  store i64 %whole, ptr addrspace(1) %p
  ret void
}
