; No pass moves an access across a barrier, a fence or a volatile access, even one through `noalias`.
; run: -O2
; run: -O3
; run: each pass
target triple = "nvptx64-nvidia-cuda"

; Not forwarded, overwritten, merged into a vector or sunk.
; 0× x float>
; order store i32 1 < load float < barrier0 < load i32 < load float < store i32 2
define ptx_kernel void @across_barrier(ptr addrspace(1) noalias align 16 %p, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %flag, i1 %c) {
  %p8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %p12 = getelementptr i8, ptr addrspace(1) %p, i64 12
  store i32 1, ptr addrspace(1) %p, align 16
  %before = load float, ptr addrspace(1) %p8, align 8
  call void @llvm.nvvm.barrier0()
  %stored = load i32, ptr addrspace(1) %p
  %neighbour = load float, ptr addrspace(1) %p12, align 4
  store i32 2, ptr addrspace(1) %p, align 16
  br i1 %c, label %use, label %end
use:
  %b = fadd float %before, %neighbour
  store float %b, ptr addrspace(1) %out
  store i32 %stored, ptr addrspace(1) %flag
  br label %end
end:
  ret void
}

; Not hoisted, and not kept in a register.
; order barrier0 < load i32 < store i32 < br i1
define ptx_kernel void @looping_barrier(ptr addrspace(1) noalias align 16 %p, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %flag, i1 %c) {
entry:
  br label %loop
loop:
  call void @llvm.nvvm.barrier0()
  %old = load i32, ptr addrspace(1) %p
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %p
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Not forwarded, overwritten, merged into a vector or sunk.
; 0× x float>
; order store i32 1 < load float < fence sync < load i32 < load float < store i32 2
define ptx_kernel void @across_fence(ptr addrspace(1) noalias align 16 %p, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %flag, i1 %c) {
  %p8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %p12 = getelementptr i8, ptr addrspace(1) %p, i64 12
  store i32 1, ptr addrspace(1) %p, align 16
  %before = load float, ptr addrspace(1) %p8, align 8
  fence syncscope("block") acq_rel
  %stored = load i32, ptr addrspace(1) %p
  %neighbour = load float, ptr addrspace(1) %p12, align 4
  store i32 2, ptr addrspace(1) %p, align 16
  br i1 %c, label %use, label %end
use:
  %b = fadd float %before, %neighbour
  store float %b, ptr addrspace(1) %out
  store i32 %stored, ptr addrspace(1) %flag
  br label %end
end:
  ret void
}

; Not hoisted, and not kept in a register.
; order fence sync < load i32 < store i32 < br i1
define ptx_kernel void @looping_fence(ptr addrspace(1) noalias align 16 %p, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %flag, i1 %c) {
entry:
  br label %loop
loop:
  fence syncscope("block") acq_rel
  %old = load i32, ptr addrspace(1) %p
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %p
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Not forwarded, overwritten, merged into a vector or sunk.
; 0× x float>
; order store i32 1 < load float < store volatile < load i32 < load float < store i32 2
define ptx_kernel void @across_volatile(ptr addrspace(1) noalias align 16 %p, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %flag, i1 %c) {
  %p8 = getelementptr i8, ptr addrspace(1) %p, i64 8
  %p12 = getelementptr i8, ptr addrspace(1) %p, i64 12
  store i32 1, ptr addrspace(1) %p, align 16
  %before = load float, ptr addrspace(1) %p8, align 8
  store volatile i8 0, ptr addrspace(1) %flag
  %stored = load i32, ptr addrspace(1) %p
  %neighbour = load float, ptr addrspace(1) %p12, align 4
  store i32 2, ptr addrspace(1) %p, align 16
  br i1 %c, label %use, label %end
use:
  %b = fadd float %before, %neighbour
  store float %b, ptr addrspace(1) %out
  store i32 %stored, ptr addrspace(1) %flag
  br label %end
end:
  ret void
}

; Not hoisted, and not kept in a register.
; order store volatile < load i32 < store i32 < br i1
define ptx_kernel void @looping_volatile(ptr addrspace(1) noalias align 16 %p, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %flag, i1 %c) {
entry:
  br label %loop
loop:
  store volatile i8 0, ptr addrspace(1) %flag
  %old = load i32, ptr addrspace(1) %p
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %p
  %more = icmp ult i32 %new, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

; 2× load i32
define i32 @not_reused(ptr addrspace(3) noalias %p) {
  %a = load i32, ptr addrspace(3) %p
  call void @llvm.nvvm.barrier0()
  %b = load i32, ptr addrspace(3) %p
  %sum = sub i32 %a, %b
  ret i32 %sum
}

@first = external addrspace(3) global [0 x i32]
@second = external addrspace(3) global [0 x i32]

; Dynamic shared arrays all start at one address.
; 0× ret i32 1
define i32 @dynamic_shared() {
  store i32 1, ptr addrspace(3) @first
  store i32 2, ptr addrspace(3) @second
  %v = load i32, ptr addrspace(3) @first
  ret i32 %v
}
