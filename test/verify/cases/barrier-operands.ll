define ptx_kernel void @operands(ptr %p) "nvvm.maxntid"="128" {
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 15, i32 128)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 16)
; ^ error invalid-barrier: a block has the barriers 0 to 15; there is no barrier 16
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 48)
; ^ error invalid-barrier: a barrier counts whole warps, so its count must be a multiple of 32, not 48
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 160)
; ^ error invalid-barrier: this barrier waits for 160 threads, but the block has at most 128, so it never opens
  call void asm sideeffect "bar.arrive $0, 0;", "n"(i32 1) convergent
; ^ error invalid-barrier: an arrival must name how many threads the barrier is for, and cannot name 0
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !divergent !0
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
; ^ warning divergence-metadata: `%lane` varies by thread, but lacks the `!divergent` that this function uses
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !divergent !0
; ^ warning divergence-metadata: `%block` is marked `!divergent`, but it is the same in the whole block
; ^   fix: Remove `!divergent`
  call void @llvm.nvvm.barrier0(), !convergent !0
; ^ hint divergence-metadata: no compiler reads `!convergent`; what counts is the attribute `convergent`, which intrinsics have already
; ^   fix: Remove `!convergent`
  ret void
}

!0 = !{}

define ptx_kernel void @barrier_per_warp() "nvvm.reqntid"="544" {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %warp = lshr i32 %tid, 5
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 %warp, i32 32)
; ^ error invalid-barrier: a block has the barriers 0 to 15; there is no barrier 16
  ret void
}
