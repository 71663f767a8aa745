; warplens: arch=sm_90
; run: -O2
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [64 x float] undef, align 16
@counter = global i32 0
@question = private constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)

; has ret i32 900
define i32 @reflected() {
  %arch = call i32 @__nvvm_reflect(ptr @question)
  ret i32 %arch
}

; has load i32, ptr addrspace\(1\) @counter
define i32 @homeless() {
  %v = load i32, ptr @counter
  ret i32 %v
}

; 0× icmp|sreg.ntid
; has and i32 %t, 7
define ptx_kernel void @bounded(ptr %out) "nvvm.reqntid"="128" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %n = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %inside = icmp slt i32 %t, %n
  %lane = srem i32 %t, 8
  %v = select i1 %inside, i32 %lane, i32 -1
  store i32 %v, ptr %out
  ret void
}

; has store i32 %i, ptr addrspace\(5\)
; has load i32, ptr addrspace\(5\)
; has store i32 %.*, ptr addrspace\(1\)
define ptx_kernel void @spaces(ptr %out, i32 %i, i32 %j) {
  %a = alloca [8 x i32]
  %to = getelementptr i32, ptr %a, i32 %i
  store i32 %i, ptr %to
  %from = getelementptr i32, ptr %a, i32 %j
  %v = load i32, ptr %from
  store i32 %v, ptr %out
  ret void
}

; has store float 1.0.*, ptr %
; remark stayed generic because it may point into (shared memory or global|global memory or shared) memory
define ptx_kernel void @either(ptr %out, i1 %c) {
  %p = select i1 %c, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %out
  store float 1.0, ptr %p
  ret void
}

define internal ptr @fill(ptr %to, float %v) noinline {
  store float %v, ptr %to
  %next = getelementptr float, ptr %to, i32 1
  ret ptr %next
}

; has call ptr addrspace\(3\) @fill_shared\(ptr addrspace\(3\) @tile
; has call ptr addrspace\(1\) @fill_global\(ptr addrspace\(1\)
; has store float 3.0.*, ptr addrspace\(3\)
define ptx_kernel void @across_calls(ptr %out) {
  %next = call ptr @fill(ptr addrspacecast (ptr addrspace(3) @tile to ptr), float 1.0)
  %other = call ptr @fill(ptr %out, float 2.0)
  store float 3.0, ptr %next
  ret void
}

; 1× getelementptr .*\[4 x i8\]
; has getelementptr i8, .*, i64 256
define float @offsets(ptr addrspace(1) %p, i32 %row, i32 %i) {
  %a = add nsw i32 %row, %i
  %far = add nsw i32 %i, 64
  %b = add nsw i32 %row, %far
  %pa = getelementptr float, ptr addrspace(1) %p, i32 %a
  %pb = getelementptr float, ptr addrspace(1) %p, i32 %b
  %x = load float, ptr addrspace(1) %pa
  %y = load float, ptr addrspace(1) %pb
  %r = fadd float %x, %y
  ret float %r
}

; 2× getelementptr .*\[4 x i8\]
define float @offset_may_wrap(ptr addrspace(1) %p, i32 %i) {
  %far = add i32 %i, 64
  %pa = getelementptr float, ptr addrspace(1) %p, i32 %i
  %pb = getelementptr float, ptr addrspace(1) %p, i32 %far
  %x = load float, ptr addrspace(1) %pa
  %y = load float, ptr addrspace(1) %pb
  %r = fadd float %x, %y
  ret float %r
}

; The stores are known to be aligned, and the loads are not.
; 1× store <2 x float>
; 2× load float.*invariant.load
define ptx_kernel void @vectors(ptr noalias %in, i32 %i) {
  %in1 = getelementptr float, ptr %in, i32 1
  %x = load float, ptr %in, align 4
  %y = load float, ptr %in1, align 4
  %pair = getelementptr [2 x float], ptr addrspace(3) @tile, i32 %i
  %second = getelementptr float, ptr addrspace(3) %pair, i32 1
  store float %x, ptr addrspace(3) %pair, align 4
  store float %y, ptr addrspace(3) %second, align 4
  ret void
}

; 0× invariant.load
define ptx_kernel void @written(ptr noalias %p, ptr %unknown, i32 %i) {
  %v = load float, ptr %p
  %w = load float, ptr %unknown
  %sum = fadd float %v, %w
  %slot = getelementptr float, ptr %p, i32 %i
  store float %sum, ptr %slot
  ret void
}
