; threads: 12
; output: 1 2 2 3 800 3 2 1 1 2 3 800
@arch = private addrspace(1) constant [12 x i8] c"__CUDA_ARCH\00"

declare i32 @__nvvm_reflect(ptr)

define ptx_kernel void @test(ptr %out) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %narrow = trunc i32 %tid to i4
  %sm = call i32 @__nvvm_reflect(ptr addrspacecast (ptr addrspace(1) @arch to ptr))
  %hopper = icmp sge i32 %sm, 900
  br i1 %hopper, label %elect, label %pick
; sm_80 has no such instruction, and never gets here.
elect:
  %leader = call { i32, i1 } @llvm.nvvm.elect.sync(i32 -1)
  br label %pick
pick:
  switch i4 %narrow, label %done [
    i4 0, label %one
    i4 1, label %two
    i4 2, label %two
    i4 3, label %three
    i4 5, label %three
    i4 6, label %two
    i4 7, label %one
    i4 -8, label %one
    i4 -7, label %two
    i4 -6, label %three
    i4 -1, label %fail
  ]
fail:
  call void @llvm.trap()
  unreachable
one:
  br label %done
two:
  br label %done
three:
  br label %done
done:
  %value = phi i32 [ %sm, %pick ], [ 1, %one ], [ 2, %two ], [ 3, %three ]
  %at = getelementptr i32, ptr %out, i32 %tid
  store i32 %value, ptr %at
  ret void
}
