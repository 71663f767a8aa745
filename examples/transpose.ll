; Transposes a matrix through a tile of shared memory. Reading the tile by columns makes all 32 lanes use one bank.
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [32 x [32 x float]] undef, align 4

define ptx_kernel void @transpose(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %size) "nvvm.reqntid"="32,32" {
entry:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %block.x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %block.y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %left = mul i32 %block.x, 32
  %top = mul i32 %block.y, 32

  %in.row = add i32 %top, %y
  %in.column = add i32 %left, %x
  %in.start = mul i32 %in.row, %size
  %in.index = add i32 %in.start, %in.column
  %source = getelementptr float, ptr addrspace(1) %in, i32 %in.index
  %value = load float, ptr addrspace(1) %source, align 4
  %slot = getelementptr [32 x [32 x float]], ptr addrspace(3) @tile, i32 0, i32 %y, i32 %x
  store float %value, ptr addrspace(3) %slot, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)

  %mirror = getelementptr [32 x [32 x float]], ptr addrspace(3) @tile, i32 0, i32 %x, i32 %y
  %turned = load float, ptr addrspace(3) %mirror, align 4
  %out.row = add i32 %left, %y
  %out.column = add i32 %top, %x
  %out.start = mul i32 %out.row, %size
  %out.index = add i32 %out.start, %out.column
  %target = getelementptr float, ptr addrspace(1) %out, i32 %out.index
  store float %turned, ptr addrspace(1) %target, align 4
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
