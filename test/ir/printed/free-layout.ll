target triple = "x86_64-unknown-linux-gnu"

%wide = type { i32, fp128 }

@a = global x86_fp80 0xK3FFF8000000000000000
@b = external global i32
@c = global ptr blockaddress(@throws, %done)

declare i32 @personality(...)

define i32 @short(i32 %x) {
entry:
  %y = add i32 %x, 1
  ret i32 %y
}

define void @throws(ptr %target) personality ptr @personality {
0:
  call void asm "\0Aagain:\0A  add $$1, %eax\0A  ret", ""()
  %both = insertvalue { i32, i32 } { i32 1, i32 2 }, i32 3, 0
  invoke void @throws(ptr null) to label %jump unwind label %caught

caught:
  %thrown = landingpad { ptr, i32 } cleanup catch ptr @b
  resume { ptr, i32 } %thrown

jump:
  indirectbr ptr %target, [label %done]

done:
  ret void
}

!files = !{!0}
!0 = !DIFile(filename: "a.c", directory: "/")
