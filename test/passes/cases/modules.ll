; run: -O2
target triple = "nvptx64-nvidia-cuda"

@limit = internal addrspace(1) global i32 12
@log = internal addrspace(1) global i32 0
@setting = internal addrspace(1) externally_initialized global i32 12

define internal i32 @twice(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; has memory\(none\)
define i32 @kept(i32 %x) noinline {
  %r = mul i32 %x, %x
  ret i32 %r
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

define i32 @factorial(i32 %n) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %one, label %more
one:
  ret i32 1
more:
  %less = add i32 %n, -1
  %rest = call i32 @factorial(i32 %less)
  %r = mul i32 %rest, %n
  ret i32 %r
}

; 0× @twice
; 1× @kept
; 1× @replaceable
; 1× @factorial
; remark not inlined because it is marked `noinline`
; remark not inlined because the linker may replace it
; remark not inlined because it is recursive
define i32 @caller(i32 %x) {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @kept(i32 %a)
  %again = call i32 @kept(i32 %a)
  %c = call i32 @replaceable(i32 %b)
  %d = call i32 @factorial(i32 %c)
  %r = xor i32 %d, %again
  ret i32 %r
}

define internal void @scribble(ptr byval(i32) align 4 %copy) {
  store volatile i32 9, ptr %copy
  ret void
}

; has ret i32 5
define i32 @by_value() {
  %own = alloca i32
  store i32 5, ptr %own
  call void @scribble(ptr byval(i32) align 4 %own)
  %r = load i32, ptr %own
  ret i32 %r
}

; The host may set the one that is initialized outside.
; 0× @limit|@log
; 1× load i32, ptr addrspace\(1\) @setting
define i32 @variables() {
  %a = load i32, ptr addrspace(1) @limit
  %b = load i32, ptr addrspace(1) @setting
  store i32 %b, ptr addrspace(1) @log
  %r = add i32 %a, %b
  ret i32 %r
}

; 1× alloca
; remark not optimized because it is marked `optnone`
define i32 @left_alone(i32 %x) noinline optnone {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}
