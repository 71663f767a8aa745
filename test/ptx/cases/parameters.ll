; arch: sm_90
%settings = type { i32, [4 x float] }

declare void @inspect(ptr)
declare <3 x half> @external(i1, half, <4 x i8>, i128, ptr byval(%settings))

define ptx_kernel void @parameters(i1 %flag, i24 %odd, half %small, ptr byval(%settings) %read, ptr byval(%settings) "nvvm.grid_constant" %constant, ptr %out) "nvvm.reqntid"="8,4" "nvvm.cluster_dim"="2,1,1" "nvvm.maxnreg"="40" {
  %at = getelementptr %settings, ptr %read, i32 0, i32 1, i24 %odd
  %value = load float, ptr %at
  store float %value, ptr %out
  call void @inspect(ptr %constant)
  %three = call <3 x half> @external(i1 %flag, half %small, <4 x i8> <i8 1, i8 2, i8 3, i8 4>, i128 1, ptr byval(%settings) %out)
  store <3 x half> %three, ptr %out
  ret void
}

define void @dynamic(i32 %count) {
  %saved = call ptr @llvm.stacksave.p0()
  %buffer = alloca float, i32 %count
  call void @inspect(ptr %buffer)
  call void @llvm.stackrestore.p0(ptr %saved)
  ret void
}
