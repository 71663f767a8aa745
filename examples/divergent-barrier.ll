; Only the first 16 threads reach the barrier, which is undefined and can hang the block.
; Move the barrier down into %done, after which the squiggle goes away.
target triple = "nvptx64-nvidia-cuda"

@table = internal addrspace(3) global [16 x float] undef, align 4

define ptx_kernel void @spread(ptr addrspace(1) %values) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr float, ptr addrspace(1) %values, i32 %tid
  %column = and i32 %tid, 15
  %slot = getelementptr float, ptr addrspace(3) @table, i32 %column
  %loads = icmp ult i32 %tid, 16
  br i1 %loads, label %fill, label %done

fill:
  %value = load float, ptr addrspace(1) %own, align 4
  store float %value, ptr addrspace(3) %slot, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %done

done:
  %shared = load float, ptr addrspace(3) %slot, align 4
  store float %shared, ptr addrspace(1) %own, align 4
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
