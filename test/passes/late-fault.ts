/** Its stride is known only once the callee is inlined and its load of the table is folded. */
export const lateFault = `target triple = "nvptx64-nvidia-cuda"
@strides = private constant [2 x i32] [i32 16, i32 17]

define internal i32 @stride(i32 %which) {
  %slot = getelementptr i32, ptr @strides, i32 %which
  %stride = load i32, ptr %slot
  ret i32 %stride
}

define ptx_kernel void @other(ptr %out) {
  store i32 1, ptr %out
  ret void
}

define ptx_kernel void @tile(ptr %in) {
  %ldm = call i32 @stride(i32 1)
  call void @llvm.nvvm.wmma.m16n16k16.store.d.row.stride.f32.p0(ptr %in,${' float 0.0,'.repeat(8)} i32 %ldm)
  ret void
}
`;
