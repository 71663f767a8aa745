; Loads extend and stores truncate, unless something else needs the narrow value.
; output: -2 254 -6 -1 254
@bytes = addrspace(1) global [2 x i8] c"\FE\FE", align 2
@words = addrspace(1) global [2 x i32] [i32 -2, i32 3], align 4

define ptx_kernel void @test(ptr addrspace(1) %out) {
  %first = load i8, ptr addrspace(1) @bytes
  %signed = sext i8 %first to i32
  store i32 %signed, ptr addrspace(1) %out
  %second = load i8, ptr addrspace(1) @bytes
  %unsigned = zext i8 %second to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %unsigned, ptr addrspace(1) %out1

  %left = load i32, ptr addrspace(1) @words
  %right = load i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @words, i32 1)
  %wideLeft = sext i32 %left to i64
  %wideRight = sext i32 %right to i64
  %product = mul i64 %wideLeft, %wideRight
  %out2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i64 %product, ptr addrspace(1) %out2, align 8

  %low = trunc i32 %signed to i8
  %out4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i8 %low, ptr addrspace(1) %out4
  ret void
}
