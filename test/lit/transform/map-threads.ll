; A team's threads become work-items, and its variables local memory.

; RUN: %kfe-opt -S -passes=kfe-map-threads %s | FileCheck %s

@program = external constant { ptr, ptr, i64 }

; CHECK-LABEL: @reverse(
; CHECK: %tile = alloca {{.*}} !kfe.shared
; CHECK: [[ITEM:%.*]] = call i64 @kfe.local_id(i32 0)
; CHECK: {{^}}[[ALONE:[0-9]+]]:
; CHECK-NEXT: store i32 %last
; CHECK: %step = phi i64 [ [[ITEM]],
; CHECK: @kfe.barrier
; CHECK-NEXT: %last = load
; CHECK: [[FIRST:%.*]] = icmp eq i64 %{{.*}}, 0
; CHECK-NEXT: br i1 [[FIRST]], label %[[ALONE]],
define void @reverse(
    i64 "kfe.index"="0" %team, ptr addrspace(1) "kfe.array"="0" %a,
    ptr addrspace(1) "kfe.array"="1" %y)
    "kfe.iteration"="reverse" !kfe.program !0 {
entry:
  %tile = alloca [32 x i32], !kfe.team !3
  %row = mul nsw i64 %team, 32
  br label %threads
threads:
  %me = phi i64 [ 0, %entry ], [ %next, %threads ]
  %id = add nsw i64 %row, %me
  %a.at = getelementptr i32, ptr addrspace(1) %a, i64 %id
  %v = load i32, ptr addrspace(1) %a.at
  %mirror = sub i64 31, %me
  %tile.at = getelementptr i32, ptr %tile, i64 %mirror
  store i32 %v, ptr %tile.at
  %next = add nuw nsw i64 %me, 1
  %more = icmp slt i64 %next, 32
  br i1 %more, label %threads, label %done, !llvm.loop !1
done:
  %last = load i32, ptr %tile
  %y.at = getelementptr i32, ptr addrspace(1) %y, i64 %team
  store i32 %last, ptr addrspace(1) %y.at
  ret void
}

; CHECK-LABEL: @no_team(
; CHECK-NOT: barrier
; CHECK: ret void
define void @no_team(i64 "kfe.index"="0" %i, ptr addrspace(1) "kfe.array"="0" %y)
    "kfe.iteration"="no_team" !kfe.program !0 {
  %y.at = getelementptr i64, ptr addrspace(1) %y, i64 %i
  store i64 %i, ptr addrspace(1) %y.at
  ret void
}

!0 = !{ptr @program}
!1 = distinct !{!1, !2}
!2 = !{!"kfe.team"}
!3 = !{}
