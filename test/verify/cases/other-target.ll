target triple = "amdgcn-amd-amdhsa"

@anywhere = addrspace(2) global i32 1

define void @general_rules_only(ptr addrspace(4) %p) {
  store i32 1, ptr addrspace(4) %p
  fence syncscope("agent") seq_cst
  %same = addrspacecast ptr addrspace(4) %p to ptr addrspace(4)
; ^ error invalid-addrspacecast: `addrspacecast` must change the address space, but both sides are in 4
; ^   fix: Change to `bitcast`
  ret void
}
