define internal i32 @index() {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %tid
}

define internal void @sync_if(i1 %wanted) convergent {
  br i1 %wanted, label %sync, label %end
sync:
  call void @llvm.nvvm.barrier0()
  br label %end
end:
  ret void
}

define ptx_kernel void @calls(ptr %out, i1 %flag) {
  %i = call i32 @index()
  %low = icmp ult i32 %i, 3
  call void @sync_if(i1 %flag)
  br i1 %low, label %few, label %end
few:
  call void @sync_if(i1 false)
  call void @sync_if(i1 true)
; ^ warning divergent-barrier: only threads 0 to 2 can reach the barrier in this call, because `%low` varies by thread; the block can hang, or go on too early
; ^   at "br i1 %low, label %few, label %end": threads part at this branch on `%low`
; ^   at "call void @llvm.nvvm.barrier0()": the barrier is here
; ^   at "%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid": it varies by thread because of `%tid`, which reads `tid.x` here
  br label %end
end:
  store i32 1, ptr %out
  ret void
}

define internal void @sync_below(i32 %i, i32 %n) convergent {
  %in = icmp ult i32 %i, %n
  br i1 %in, label %sync, label %end
sync:
  call void @llvm.nvvm.barrier0()
; ^ warning divergent-barrier: not every thread of the block may reach this barrier, because `%in` varies by thread; the block can hang, or go on too early
; ^   at "br i1 %in, label %sync, label %end": threads part at this branch on `%in`
; ^   at "call void @sync_below(i32 %i, i32 %n)": `@sync_below` is called here
; ^   at "%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid": it varies by thread because of `%tid`, which reads `tid.x` here
  br label %end
end:
  ret void
}

; The threads that return from the callee go on to store.
define ptx_kernel void @passes_index(ptr %out, i32 %n) {
  %i = call i32 @index()
  call void @sync_below(i32 %i, i32 %n)
  store i32 1, ptr %out
  ret void
}

define void @no_caller(ptr %out, i1 %unknown) {
  br i1 %unknown, label %sync, label %end
sync:
  call void @llvm.nvvm.barrier0()
  br label %end
end:
  store i32 1, ptr %out
  ret void
}

define internal void @unmarked() local_unnamed_addr {
;                    ^ warning missing-convergent: `@unmarked` synchronizes threads but is not `convergent`, so an optimizer may copy it into both sides of a branch, where threads would wait apart
;                    ^   at "br i1 %first, label %write, label %end": threads part at this branch
;                    ^   fix: Add `convergent`
  call void @llvm.nvvm.barrier0()
  ret void
}

define ptx_kernel void @lacks_convergent(ptr %out) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call void @unmarked()
  call void asm sideeffect "bar.sync 1;", ""()
; ^ warning missing-convergent: this asm synchronizes threads but is not `convergent`, so an optimizer may copy it into both sides of a branch, where threads would wait apart
; ^   at "br i1 %first, label %write, label %end": threads part at this branch
; ^   fix: Add `convergent`
  %first = icmp eq i32 %tid, 0
  br i1 %first, label %write, label %end
write:
  store i32 1, ptr %out
  br label %end
end:
  ret void
}
