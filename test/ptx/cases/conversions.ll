; One conversion is left: that of the pointer that really escapes, before the loop.
; output: 7 9 3
@tile = internal addrspace(3) global [4 x i32] undef, align 4

define internal void @bump(ptr %at) {
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

define ptx_kernel void @test(ptr addrspace(1) %out) {
entry:
  %generic = addrspacecast ptr addrspace(3) @tile to ptr
  %number = ptrtoint ptr %generic to i64
  %moved = add i64 %number, 4
  %second = inttoptr i64 %moved to ptr
  store i32 7, ptr %second
  %back = addrspacecast ptr %second to ptr addrspace(3)
  %seven = load i32, ptr addrspace(3) %back
  store i32 %seven, ptr addrspace(1) %out
  store i32 6, ptr %generic
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @bump(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done, !llvm.loop !0

done:
  %nine = load i32, ptr %generic
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %nine, ptr addrspace(1) %out1
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %next, ptr addrspace(1) %out2
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
