; No pass drops a side effect in divergent code, or lets the other threads perform it.
; run: -O2
; run: -O3
; run: each pass
target triple = "nvptx64-nvidia-cuda"

@flag = addrspace(3) global i32 undef
declare i32 @vprintf(ptr, ptr)

; order br i1 < store i32 1 < atomicrmw < vprintf < load volatile < asm sideeffect < llvm.trap
define ptx_kernel void @one_thread(ptr %out, ptr %count, ptr %format) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %t, 0
  br i1 %first, label %work, label %end
work:
  store i32 1, ptr addrspace(3) @flag
  %old = atomicrmw add ptr %count, i32 1 monotonic
  %printed = call i32 @vprintf(ptr %format, ptr null)
  %ignored = load volatile i32, ptr %out
  call void asm sideeffect "pmevent 1;", ""()
  call void @llvm.trap()
  unreachable
end:
  ret void
}

; Only some threads overwrite the first store.
; 2× store i32
define ptx_kernel void @partly_overwritten(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %out, i32 %t
  store i32 1, ptr %own
  %low = icmp ult i32 %t, 4
  br i1 %low, label %again, label %end
again:
  store i32 2, ptr %own
  br label %end
end:
  ret void
}

; A thread that never stores must not store after the loop either.
; 1× store i32
; order phi < br i1 < store i32 < br i1
define ptx_kernel void @sometimes_stored(ptr noalias %out, i32 %n) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %mine = icmp eq i32 %i, %t
  br i1 %mine, label %write, label %latch
write:
  store i32 %i, ptr %out
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; order phi < br i1
define void @may_never_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %i, 3
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

; Its text reads a clock, though nothing marks it as having an effect.
; 2× %clock
define ptx_kernel void @two_clocks(ptr %out) {
  %before = call i32 asm "mov.u32 $0, %clock;", "=r"() memory(none)
  %after = call i32 asm "mov.u32 $0, %clock;", "=r"() memory(none)
  %time = sub i32 %after, %before
  store i32 %time, ptr %out
  ret void
}

; A volatile fill may be a signal, so nothing is carried across it.
; 2× load i32
define i32 @across_fill(ptr addrspace(3) noalias %shared, ptr noalias %signal) {
  %before = load i32, ptr addrspace(3) %shared
  call void @llvm.memset.p0.i64(ptr align 4 %signal, i8 0, i64 4, i1 true)
  %after = load i32, ptr addrspace(3) %shared
  %change = sub i32 %after, %before
  ret i32 %change
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The call may never return, so the first store cannot wait for the second.
; 2× store i32
define void @not_merged(ptr addrspace(1) align 8 %out, i32 %x) {
  store i32 %x, ptr addrspace(1) %out, align 8
  call void @may_spin(i32 %x)
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %x, ptr addrspace(1) %next, align 4
  ret void
}

declare void @may_spin(i32) memory(none)
