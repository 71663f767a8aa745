; run: -O2
target triple = "nvptx64-nvidia-cuda"

%Pair = type { i32, float }
@table = private constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

; 0× alloca|memcpy|load
; has ret i32 %x
define i32 @struct_copy(i32 %x) {
  %a = alloca %Pair
  %b = alloca %Pair
  store i32 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %r = load i32, ptr %b
  ret i32 %r
}

; has ret i16 16256
define i16 @punned() {
  %u = alloca float
  store float 1.0, ptr %u
  %high = getelementptr i8, ptr %u, i64 2
  %r = load i16, ptr %high
  ret i16 %r
}

; 0× alloca|memcpy
; has @table
define i32 @table_in_place(i32 %i) {
  %copy = alloca [4 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 16, i1 false)
  %slot = getelementptr i32, ptr %copy, i32 %i
  %r = load i32, ptr %slot
  ret i32 %r
}

; 1× load <4 x i32>
; 1× store <4 x i32>
define void @short_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 16, i1 false)
  ret void
}

; The constant goes round the loop.
; has ret i32 1
define i32 @conditional_constant(i32 %n) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %y, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %y = sub i32 2, %x
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i32 %y
}

; 0× br i1
; has llvm.smax
define i32 @if_converted(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %other, label %end
other:
  br label %end
end:
  %r = phi i32 [ %b, %other ], [ %a, %entry ]
  ret i32 %r
}

; order br i1 < sdiv
define i32 @division_stays_guarded(i32 %a, i32 %b) {
entry:
  %safe = icmp ne i32 %b, 0
  br i1 %safe, label %divide, label %end
divide:
  %q = sdiv i32 %a, %b
  br label %end
end:
  %r = phi i32 [ %q, %divide ], [ 0, %entry ]
  ret i32 %r
}

; 1× br i1|switch
define void @threaded(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %a, label %join
a:
  store volatile i32 1, ptr %p
  br label %join
join:
  %state = phi i32 [ 1, %a ], [ 2, %entry ]
  %one = icmp eq i32 %state, 1
  br i1 %one, label %b, label %end
b:
  store volatile i32 2, ptr %q
  br label %end
end:
  ret void
}

; 0× load
; 1× store i32 2
; 0× store i32 1
define i32 @forwarded(ptr noalias %p, ptr noalias %q) {
  store i32 1, ptr %p
  store i32 5, ptr %q
  %v = load i32, ptr %p
  store i32 2, ptr %p
  ret i32 %v
}

; 1× load
define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 5, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; The last trip stored what this one loads, though the two addresses differ within a trip.
; order phi < load i32
define void @carried_in_memory(ptr %p, i64 %n) {
entry:
  store i32 7, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %here = getelementptr i32, ptr %p, i64 %i
  %there = getelementptr i32, ptr %p, i64 %next
  %v = load i32, ptr %here
  %w = mul i32 %v, 3
  store i32 %w, ptr %there
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; 0× phi|br i1
define void @dead_cycle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; order br i1 < mul i32
define void @sunk(ptr %p, i32 %x, i1 %c) {
  %square = mul i32 %x, %x
  br i1 %c, label %use, label %end
use:
  store i32 %square, ptr %p
  br label %end
end:
  ret void
}

; 2× add i32
; has , 7$
define i32 @constants_meet(i32 %a, i32 %b) {
  %x = add i32 %a, 3
  %y = add i32 %b, 4
  %r = add i32 %x, %y
  ret i32 %r
}

; 1× icmp
define void @implied(ptr %p, i32 %x) {
  %small = icmp slt i32 %x, 10
  br i1 %small, label %inner, label %end
inner:
  store volatile i32 1, ptr %p
  %less = icmp slt i32 %x, 20
  br i1 %less, label %write, label %end
write:
  store volatile i32 2, ptr %p
  br label %end
end:
  ret void
}

; 0× srem
define i32 @one_division(i32 %a, i32 %b) {
  %r = srem i32 %a, %b
  %q = sdiv i32 %a, %b
  %both = xor i32 %r, %q
  ret i32 %both
}
