; output: 1 20 3 0 24
declare i32 @personality(...)

define internal i32 @total(<4 x i32> %values) {
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %values)
  ret i32 %sum
}

define ptx_kernel void @test(ptr %out) personality ptr @personality {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %tid, 0
  %mask = insertelement <4 x i1> <i1 true, i1 false, i1 poison, i1 false>, i1 %first, i32 2
  call void @llvm.masked.store.v4i32.p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr align 16 %out, <4 x i1> %mask)
  %values = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %out, i32 4, <4 x i1> %mask, <4 x i32> <i32 10, i32 20, i32 30, i32 0>)
  store <4 x i32> %values, ptr %out
  %sum = invoke i32 @total(<4 x i32> %values) to label %done unwind label %cleanup
done:
  %at = getelementptr i32, ptr %out, i32 4
  store i32 %sum, ptr %at
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
