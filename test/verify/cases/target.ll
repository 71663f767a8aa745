; warplens: arch=sm_75
@large = internal addrspace(3) global [49152 x i8] undef
;^ error shared-memory-limit: `@one_byte_over` has 49153 bytes of static shared memory, but sm_75 allows 49152; declare `@large` as an external array of length 0, and size it at the launch
;^   at "define ptx_kernel void @one_byte_over() {": this kernel uses it
@small = internal addrspace(3) global i8 undef

define ptx_kernel void @fits() {
  %a = load i8, ptr addrspace(3) @large
  ret void
}

define ptx_kernel void @one_byte_over() {
  %a = load i8, ptr addrspace(3) @large
  %b = load i8, ptr addrspace(3) @small
  ret void
}

define ptx_kernel void @intrinsics(ptr %p, i1 %volatile) {
  %a = call i32 @llvm.nvvm.read.ptx.sreg.tdi.x()
; ^ error unknown-intrinsic: no compiler knows `@llvm.nvvm.read.ptx.sreg.tdi.x`; did you mean `@llvm.nvvm.read.ptx.sreg.tid.x`?
; ^   fix: Change to @llvm.nvvm.read.ptx.sreg.tid.x
  %b = call i32 @llvm.nvvm.read.ptx.sreg.blockIdx.y()
; ^ error unknown-intrinsic: no compiler knows `@llvm.nvvm.read.ptx.sreg.blockIdx.y`; did you mean `@llvm.nvvm.read.ptx.sreg.ctaid.y`?
; ^   fix: Change to @llvm.nvvm.read.ptx.sreg.ctaid.y
  %c = call i64 @llvm.nvvm.read.ptx.sreg.tid.x()
; ^ error intrinsic-signature: `@llvm.nvvm.read.ptx.sreg.tid.x` gives `i32`, not `i64`
  %d = call i32 @llvm.nvvm.redux.sync.add(i32 1, i32 -1)
; ^ error unsupported-on-target: `llvm.nvvm.redux.sync.add` needs sm_80 or later, but the target is sm_75
  call void asm sideeffect "cp.async.commit_group;", ""()
; ^ error unsupported-on-target: `cp.async.commit_group` needs sm_80 or later, but the target is sm_75
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 %volatile)
; ^ error intrinsic-signature: `@llvm.memset.p0.i64` takes a constant as operand 4
  ret void
}

define ptx_kernel void @atomics(ptr %p) {
  fence syncscope("device") seq_cst
  fence syncscope("workgroup") seq_cst
; ^ error invalid-fence: NVPTX has no scope "workgroup" for this; use "block", "cluster", "device", or none for the whole system
; ^   fix: Change to "block"
  fence monotonic
; ^ error invalid-fence: a `fence` cannot be `monotonic`
  %a = atomicrmw fadd ptr %p, half 1.0 monotonic
  %b = atomicrmw add ptr %p, i64 1 monotonic, align 4
; ^ error invalid-atomic: an atomic of 8 bytes must be aligned to 8, not 4
  %c = atomicrmw xchg ptr %p, i128 1 monotonic
; ^ error invalid-atomic: a 128-bit atomic needs sm_90 or later, but the target is sm_75
  %d = load atomic i32, ptr %p release, align 4
; ^ error invalid-atomic: a `load` cannot be `release`
  ret void
}

define ptx_kernel i32 @returns() {
;                     ^ error invalid-kernel: the kernel `@returns` must return `void`, not `i32`; write its result through a pointer
  call void @fits()
; ^ warning invalid-kernel: `@fits` is a kernel, which PTX cannot call; move its body to a device function
; ^   at "define ptx_kernel void @fits() {": defined here
  ret i32 0
}

define ptx_kernel void @dotted.name() {
;                      ^ error invalid-kernel: the kernel `@dotted.name` has a name that PTX forbids; use letters, digits, `_` and `$`
  ret void
}

define ptx_kernel void @too_many_threads() "nvvm.reqntid"="64,32" {
;                      ^ error invalid-kernel: the kernel `@too_many_threads` requires 2048 threads, but a block has at most 1024
  ret void
}

define ptx_kernel void @too_much_passed(ptr byval([40000 x i8]) %bytes) {
;                      ^ error invalid-kernel: the kernel `@too_much_passed` has 40000 bytes of parameters, but sm_75 takes 32764; pass a pointer
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tdi.x()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1 immarg)
