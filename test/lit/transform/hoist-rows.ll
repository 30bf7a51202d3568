; RUN: %kfe-opt -S -passes='kfe-hoist-rows<level=0>' %s | FileCheck %s
; RUN: %kfe-opt -S -passes='kfe-hoist-rows<level=0>,kfe-jam-inner-loops' %s \
; RUN:   | FileCheck %s --check-prefix=JAM

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @pile(
; CHECK: %x_row = alloca [4096 x float]
; CHECK-DAG: %[[IN:.*]] = load float, ptr addrspace(1)
; CHECK-DAG: store float %[[IN]], ptr %
; CHECK-DAG: store float %{{[0-9]+}}, ptr addrspace(1)
; CHECK-LABEL: @pile.precondition(
; CHECK: 4096

; Four passes share one load and one store.
; JAM-LABEL: @pile(
; JAM: call i64 @kfe.least_of_lanes
; JAM: %[[A:sum.*]] = fadd float
; JAM-NOT: {{load|store}}
; JAM: %[[B:sum.*]] = fadd float %[[A]]
; JAM-NOT: {{load|store}}
; JAM: %[[C:sum.*]] = fadd float %[[B]]
; JAM-NOT: {{load|store}}
; JAM: %[[D:sum.*]] = fadd float %[[C]]
; JAM: store float %[[D]]
define void @pile(
    i64 "kfe.index"="0" %i, ptr addrspace(1) noalias "kfe.array"="0" %x,
    i64 "kfe.scalar"="0" %n, i64 "kfe.scalar"="1" %m)
    "kfe.iteration"="pile" !kfe.program !0 {
entry:
  %row = mul nsw i64 %i, %n
  br label %pass
pass:
  %k = phi i64 [ 0, %entry ], [ %k.next, %next ]
  %term = sitofp i64 %k to float
  br label %walk
walk:
  %j = phi i64 [ 0, %pass ], [ %j.next, %walk ]
  %index = add nsw i64 %row, %j
  %at = getelementptr float, ptr addrspace(1) %x, i64 %index
  %old = load float, ptr addrspace(1) %at
  %sum = fadd float %old, %term
  store float %sum, ptr addrspace(1) %at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %walk, label %next
next:
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %m
  br i1 %k.more, label %pass, label %done
done:
  ret void
}

!0 = !{ptr @program}
