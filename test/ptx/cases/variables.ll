; output: 9 98
@second = addrspace(1) global ptr getelementptr (i16, ptr addrspacecast (ptr addrspace(1) @shorts to ptr), i32 1)
@packed = internal global <{ i8, ptr }> <{ i8 1, ptr @.str }>
@shorts = addrspace(1) global [4 x i16] [i16 -1, i16 9, i16 0, i16 0]
@.str = private constant [3 x i8] c"ab\00"
@_$_str = internal addrspace(4) constant half 1.5
@0 = private addrspace(1) global i1 true
@"9lives" = internal addrspace(1) global <4 x i4> <i4 1, i4 2, i4 3, i4 4>
@WARP_SZ = internal addrspace(1) global [2 x double] [double 1.0, double -2.0]
@param0 = weak addrspace(1) global i128 -2
@counter = common addrspace(1) global i32 0
@maybe = extern_weak addrspace(1) global { i8 }
@to_maybe = addrspace(1) global ptr addrspace(1) @maybe
@unified = addrspace(1) global float 0.5
@dynamic = external addrspace(3) global [0 x i8], align 16
@unused = external global i32
@exported = alias i32 (ptr addrspace(3)), ptr @ignore

define i32 @ignore(ptr addrspace(3) %pointer) {
  ret i32 0
}

define ptx_kernel void @test(ptr %out) {
  %short.at = load ptr, ptr addrspace(1) @second
  %short = load i16, ptr %short.at
  store i16 %short, ptr %out
  %text = load ptr, ptr getelementptr (i8, ptr @packed, i32 1), align 1
  %letter.at = getelementptr i8, ptr %text, i32 1
  %letter = load i8, ptr %letter.at
  %at = getelementptr i32, ptr %out, i32 1
  store i8 %letter, ptr %at
  %nothing = call i32 @exported(ptr addrspace(3) @dynamic)
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @unified, !"managed", i32 1}
