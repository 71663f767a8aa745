; run: -O3
target triple = "nvptx64-nvidia-cuda"

; 2× store volatile i32
; 1× store volatile i8
; remark uniform test was moved out
define ptx_kernel void @uniform(ptr %p, i32 %n, i32 %mode) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %mode, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %extra, label %latch
extra:
  store volatile i8 1, ptr %p
  br label %latch
latch:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, %mode
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; The two copies would run one after the other.
; 1× store volatile i32
define ptx_kernel void @varying(ptr %p, i32 %n, i32 %mode) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %extra, label %latch
extra:
  store volatile i8 1, ptr %p
  br label %latch
latch:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, %mode
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
