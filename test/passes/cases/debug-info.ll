; LLVM checks that each location leads to its own function, also in a loop's hints.
; run: -O2
target triple = "nvptx64-nvidia-cuda"

define internal void @spin(ptr %p) !dbg !4 {
entry:
  br label %loop, !dbg !6
loop:
  %v = load volatile i32, ptr %p, !dbg !6
  %more = icmp ne i32 %v, 0, !dbg !6
  br i1 %more, label %loop, label %end, !dbg !6, !llvm.loop !8
end:
  ret void, !dbg !6
}

; has load volatile .*, !dbg !\d+$
; has !llvm.loop
define ptx_kernel void @kernel(ptr %p) !dbg !5 {
  call void @spin(ptr %p), !dbg !7
  ret void, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.cu", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "spin", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "kernel", file: !1, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 2, column: 3, scope: !4)
!7 = !DILocation(line: 6, column: 3, scope: !5)
!8 = distinct !{!8, !6, !9}
!9 = !{!"llvm.loop.mustprogress"}
