; arch: sm_90
define void @orderings(ptr %generic, ptr addrspace(1) %global, ptr addrspace(3) %shared, half %addend, i128 %wide) {
  %a = load atomic i32, ptr %generic seq_cst, align 4
  store atomic i32 %a, ptr addrspace(1) %global syncscope("device") release, align 4
  %b = load volatile i8, ptr addrspace(3) %shared
  %c = atomicrmw add ptr addrspace(3) %shared, i32 1 syncscope("block") monotonic
  %d = atomicrmw fadd ptr addrspace(1) %global, half %addend syncscope("cluster") acq_rel
  %e = atomicrmw fmax ptr %generic, float 1.0 monotonic
  %f = cmpxchg ptr addrspace(1) %global, i128 0, i128 %wide release acquire
  %g = load atomic i128, ptr addrspace(1) %global monotonic, align 16
  fence syncscope("block") acquire
  fence seq_cst
  ret void
}
