; LLVM accepts all that has no mark here.
target triple = "nvptx64-nvidia-cuda"

@partly = common global { i32, i32 } { i32 0, i32 undef }
;^ error invalid-ir: `@partly` is `common`, so it must be writable and start as zero
@wholly = common global { i32, i32 } { i32 0, i32 0 }

declare range(i32	0, 5) i32 @tabbed()
declare void @quoted(i32 "immarg") alwaysinline "noinline"="true" "optnone"

define void @fills(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %join ]
join:
  %zeros = phi <2 x i32> [ zeroinitializer, %entry ], [ <i32 0, i32 0>, %entry ]
  %poisons = phi <2 x i32> [ poison, %entry ], [ <i32 poison, i32 poison>, %entry ]
  %mixed = phi <2 x i32> [ zeroinitializer, %entry ], [ <i32 0, i32 undef>, %entry ]
; ^ error malformed-phi: this phi has different values for `%entry`
  ret void
}

define void @wait() unnamed_addr addrspace(0) nounwind {
;           ^ warning missing-convergent: `@wait` synchronizes threads but is not `convergent`, so an optimizer may copy it into both sides of a branch, where threads would wait apart
;           ^   at "br i1 %first, label %write, label %end": threads part at this branch
;           ^   fix: Add `convergent`
  call void @llvm.nvvm.barrier0()
  ret void
}

define ptx_kernel void @k(ptr %out) {
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call void @wait()
  %first = icmp eq i32 %tid, 0
  br i1 %first, label %write, label %end
write:
  store i32 1, ptr %out
  br label %end
end:
  ret void
}

%signature = type i32 (i32)
%hidden = type opaque

define i32 @named_signature(%signature* %callee) {
  %value = call %signature %callee(i32 1)
  %wrong = alloca %signature
;                 ^ error type-mismatch: a function is not a value; use a pointer to it
  ret i32 %value
}

declare void @fill(ptr sret(%hidden))
declare void @risky()
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
declare ptr @made()

define void @windows_exceptions() personality ptr @risky {
entry:
  %object = call ptr @made() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  invoke void @risky() to label %end unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %first, label %second] unwind to caller
first:
  %one = catchpad within %switch []
  catchret from %one to label %end
second:
  %two = catchpad within %switch []
  catchret from %two to label %end
end:
  ret void
}

!0 = !GenericDINode(tag: 3, operands: {})
