; threads: 4
; output: 30 20 10 0
target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-i64:64-i128:128-n16:32:64"

@tile = internal addrspace(3) global [4 x i32] undef
@scale = addrspace(4) constant [2 x i32] [i32 0, i32 10]

define internal i32 @read(ptr %generic) {
  %value = load i32, ptr %generic
  ret i32 %value
}

define ptx_kernel void @test(ptr %out) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %factor = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @scale, i32 4)
  %scaled = mul i32 %tid, %factor
  %own = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 %tid
  store i32 %scaled, ptr %own
  call void @llvm.nvvm.barrier0()
  %back = sub i32 0, %tid
  %other = getelementptr [4 x i32], ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 3), i32 0, i32 %back
  %escaped = addrspacecast ptr addrspace(3) %other to ptr
  %value = call i32 @read(ptr %escaped)
  %at = getelementptr i32, ptr %out, i32 %tid
  store i32 %value, ptr %at
  ret void
}
