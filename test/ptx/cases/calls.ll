; output: -3 12 5 24 47
%pair = type { i8, [2 x i32] }

define ptx_kernel void @test(ptr %out) {
  %local = alloca %pair
  store %pair { i8 1, [2 x i32] [i32 5, i32 7] }, ptr %local
  %small = call signext i8 @negate(i8 signext 3, {} zeroinitializer)
  %first = sext i8 %small to i32
  %callee = load ptr, ptr addrspace(1) @table
  %second = call i32 %callee(ptr byval(%pair) align 4 %local)
  %kept = load %pair, ptr %local
  %third = extractvalue %pair %kept, 1, 0
  %fourth = call i32 @factorial(i32 4)
  %fifth = call i32 (i32, ...) @sum(i32 2, i32 40, double 5.0)
  %a = insertvalue [5 x i32] poison, i32 %first, 0
  %b = insertvalue [5 x i32] %a, i32 %second, 1
  %c = insertvalue [5 x i32] %b, i32 %third, 2
  %d = insertvalue [5 x i32] %c, i32 %fourth, 3
  %e = insertvalue [5 x i32] %d, i32 %fifth, 4
  store [5 x i32] %e, ptr %out, align 16
  ret void
}

@table = internal addrspace(1) global ptr @overwrite

define signext i8 @negate(i8 signext %value, {} %nothing) {
  %negated = sub i8 0, %value
  ret i8 %negated
}

; It writes its parameter, so it needs a copy that the caller does not see.
define linkonce_odr i32 @overwrite(ptr byval(%pair) align 4 %copy) {
  %at = getelementptr %pair, ptr %copy, i32 0, i32 1, i32 0
  %old = atomicrmw add ptr %at, i32 7 monotonic
  %new = load i32, ptr %at
  ret i32 %new
}

define internal i32 @factorial(i32 %n) {
entry:
  %last = icmp eq i32 %n, 1
  br i1 %last, label %done, label %deeper
deeper:
  %less = add i32 %n, -1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %rest, %n
  br label %done
done:
  %result = phi i32 [ 1, %entry ], [ %product, %deeper ]
  ret i32 %result
}

define internal i32 @sum(i32 %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %second = va_arg ptr %list, i32
  %third = va_arg ptr %list, double
  call void @llvm.va_end.p0(ptr %list)
  %whole = fptosi double %third to i32
  %partial = add i32 %first, %second
  %total = add i32 %partial, %whole
  ret i32 %total
}
