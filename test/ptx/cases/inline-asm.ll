; output: 16 1 3
define ptx_kernel void @test(ptr %out) {
entry:
  %one = call i32 asm "mov.u32 $0, $1; // costs $$1", "=r,n"(i32 1)
  br label %loop
loop:
  %sum = phi i32 [ %one, %entry ], [ %tied, %loop ]
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  ; The result is written before the operand is read, so they must not share a register.
  %next = call i32 asm "mov.u32 $0, 1;\0A\09add.u32 $0, $0, $1;", "=r,r"(i32 %step)
  %tied = call i32 asm "add.u32 $0, $0, ${2};", "=r,0,r"(i32 %sum, i32 5)
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  call void asm sideeffect "@$4 st.v2.u32 [$0], {$1, $2};\0A\09st.u32 [$0+8], $3;", "l,r,r,r,b,~{memory}"(ptr %out, i32 %tied, i32 %one, i32 %next, i1 true)
  call void asm sideeffect "// $0", "r"({ i32, i64 } { i32 4, i64 5 })
  ret void
}
