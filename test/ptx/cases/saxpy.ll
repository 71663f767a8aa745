define ptx_kernel void @saxpy(i32 %n, float %a, ptr %x, ptr addrspace(1) align 16 %y) "nvvm.maxntid"="256" "nvvm.minctasm"="2" {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %inside = icmp slt i32 %tid, %n
  br i1 %inside, label %loop, label %done
loop:
  %i = phi i32 [ %tid, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %x.at = getelementptr float, ptr %x, i64 %index
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %index
  %y.after = getelementptr i8, ptr addrspace(1) %y.at, i64 4
  %x.value = load float, ptr %x.at, !invariant.load !0
  %y.value = load float, ptr addrspace(1) %y.after
  %product = fmul contract float %a, %x.value
  %sum = fadd float %product, %y.value
  store float %sum, ptr addrspace(1) %y.at
  %next = add i32 %i, 256
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{}
