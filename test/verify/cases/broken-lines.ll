; Each broken line costs one diagnostic, and the barrier below them is still found.
@half = global [2 x i32
;                   ^ error syntax: a bracket is still open after `i32`
%open = type { i32,
;                 ^ error syntax: expected a type after `,`

define ptx_kernel void @typing(ptr %out, %open* %old) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = load
;      ^ error syntax: expected a type after `load`; write `load TYPE, ptr POINTER`
  %b = fadd float %a,
;                   ^ error syntax: expected a value after `,`; write `fadd TYPE LEFT, RIGHT`
  %c = load float ptr %out
;                 ^ error syntax: unexpected `ptr` after `float`; write `load TYPE, ptr POINTER`
  %d = lod i32, ptr %out
;      ^ error syntax: `lod` is not an instruction; did you mean `load`?
  %e = call i32 asm "mov
;                   ^ error syntax: this string has no closing quote
  %f = add i32 (%d, %e
;                   ^ error syntax: a bracket is still open after `%e`
  store i32 %f, ptr @half
  stor
; ^ error syntax: `stor` is not an instruction; did you mean `store`?
  %g = icmp less i32 %f, 1
;           ^ error syntax: `icmp` needs one of eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle
  %low = icmp ult i32 %tid, 16
  br i1 %low, label %sync, label %end
sync:
  call void @llvm.nvvm.barrier0()
; ^ error divergent-barrier: only threads 0 to 15 can reach this barrier, because `%low` varies by thread; the block can hang, or go on too early
; ^   at "br i1 %low, label %sync, label %end": threads part at this branch on `%low`
; ^   at "%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid": it varies by thread because of `%tid`, which reads `tid.x` here
  br label %end
end:
  store float %b, ptr %out
  ret void
}

defin void @misspelt(i32 %x) {
;^ error syntax: `defin` is not an instruction; did you mean `define`?
  %y = add i32 %x, 1
  ret void
}

define void @half_a_branch(i1 %which) {
  call void @misspelt(i32 1)
  br i1 %which, label
;               ^ error syntax: expected a `%name` after `label`; write `br i1 CONDITION, label %BLOCK, label %BLOCK`
next:
  %x = phi i32 [ 0, %0 ]
  ret void
}

define void @unclosed() {
;           ^ error syntax: this function has no closing `}`
  br label %not_typed_yet
