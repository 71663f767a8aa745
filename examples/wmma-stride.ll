; Copies a 16 × 16 tile of floats through a tensor-core fragment. The load says that rows are 8 elements
; apart, so they would overlap. ptxas accepts that without a word. Change the 8 to 16.
; warplens: arch=sm_80
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @copy_tile(ptr addrspace(1) %from, ptr addrspace(1) %to) {
entry:
  %tile = call { float, float, float, float, float, float, float, float } @llvm.nvvm.wmma.m16n16k16.load.c.row.stride.f32.p1(ptr addrspace(1) %from, i32 8)
  %c0 = extractvalue { float, float, float, float, float, float, float, float } %tile, 0
  %c1 = extractvalue { float, float, float, float, float, float, float, float } %tile, 1
  %c2 = extractvalue { float, float, float, float, float, float, float, float } %tile, 2
  %c3 = extractvalue { float, float, float, float, float, float, float, float } %tile, 3
  %c4 = extractvalue { float, float, float, float, float, float, float, float } %tile, 4
  %c5 = extractvalue { float, float, float, float, float, float, float, float } %tile, 5
  %c6 = extractvalue { float, float, float, float, float, float, float, float } %tile, 6
  %c7 = extractvalue { float, float, float, float, float, float, float, float } %tile, 7
  call void @llvm.nvvm.wmma.m16n16k16.store.d.row.stride.f32.p1(ptr addrspace(1) %to, float %c0, float %c1, float %c2, float %c3, float %c4, float %c5, float %c6, float %c7, i32 16)
  ret void
}

declare { float, float, float, float, float, float, float, float } @llvm.nvvm.wmma.m16n16k16.load.c.row.stride.f32.p1(ptr addrspace(1), i32)
declare void @llvm.nvvm.wmma.m16n16k16.store.d.row.stride.f32.p1(ptr addrspace(1), float, float, float, float, float, float, float, float, i32)
