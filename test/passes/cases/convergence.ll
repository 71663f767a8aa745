; No pass moves, merges or copies a convergent operation across control flow.
; run: -O2
; run: -O3
; run: -O1
; run: each pass
target triple = "nvptx64-nvidia-cuda"

; Equal barriers in both arms are neither hoisted nor merged.
; 2× call void @llvm.nvvm.barrier0
; order br i1 < barrier0 < barrier0
define ptx_kernel void @both_arms(ptr %out, i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @llvm.nvvm.barrier0()
  br label %end
b:
  call void @llvm.nvvm.barrier0()
  br label %end
end:
  ret void
}

; A shuffle is not speculated, though it touches no memory.
; order br i1 < shfl.sync
; 0× select
define i32 @not_speculated(i32 %x, i1 %c) {
entry:
  br i1 %c, label %a, label %end
a:
  %s = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 65535, i32 %x, i32 0, i32 31)
  br label %end
end:
  %r = phi i32 [ %s, %a ], [ 0, %entry ]
  ret i32 %r
}

; order vote.ballot < br i1
define void @not_sunk(ptr %out, i1 %p, i1 %c) {
  %v = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %p)
  br i1 %c, label %a, label %end
a:
  store i32 %v, ptr %out
  br label %end
end:
  ret void
}

; Fewer lanes are active at the second one.
; 2× call i32 @llvm.nvvm.activemask
define void @not_reused(ptr %out, ptr %other, i1 %c) {
  %all = call i32 @llvm.nvvm.activemask()
  store volatile i32 %all, ptr %other
  br i1 %c, label %a, label %end
a:
  %some = call i32 @llvm.nvvm.activemask()
  store i32 %some, ptr %out
  br label %end
end:
  ret void
}

; Not hoisted, and not copied for a remainder or by unswitching.
; 1× call i32 @llvm.nvvm.shfl
; order phi < shfl.sync
define ptx_kernel void @stays_in_loop(ptr %out, i32 %x, i32 %n, i1 %uniform) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %s = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 31)
  br i1 %uniform, label %write, label %latch
write:
  store volatile i32 %s, ptr %out
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Rotation would copy the header.
; 1× call void @llvm.nvvm.barrier0
define ptx_kernel void @not_rotated(ptr %out, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @llvm.nvvm.barrier0()
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  store i32 %i, ptr %out
  %next = add i32 %i, 1
  br label %head
end:
  ret void
}

; Threading would give each arm its own barrier, also one that is only in the text of inline asm.
; 1× bar.sync
define ptx_kernel void @not_threaded(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %low = icmp ult i32 %t, 16
  br i1 %low, label %a, label %join
a:
  store volatile i32 1, ptr %out
  br label %join
join:
  %was = phi i1 [ true, %a ], [ false, %entry ]
  call void asm sideeffect "bar.sync 0;", ""()
  br i1 %was, label %b, label %end
b:
  store volatile i32 2, ptr %out
  br label %end
end:
  ret void
}

define void @unmarked() noinline {
  call void @llvm.nvvm.barrier0()
  ret void
}

; A callee's barrier counts, whether or not the front end marked it.
; 1× call void @unmarked
define ptx_kernel void @through_a_call(ptr %out, i1 %c) {
entry:
  br i1 %c, label %a, label %join
a:
  store volatile i32 1, ptr %out
  br label %join
join:
  %was = phi i1 [ true, %a ], [ false, %entry ]
  call void @unmarked()
  br i1 %was, label %b, label %end
b:
  store volatile i32 2, ptr %out
  br label %end
end:
  ret void
}

; Other lanes wait for it, whatever becomes of its result.
; 1× call i32 @llvm.nvvm.shfl
define void @unused(i32 %x) {
  %s = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 0, i32 31)
  ret void
}
