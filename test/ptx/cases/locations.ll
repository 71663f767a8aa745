; threads: 2
; output: 0 3
define ptx_kernel void @test(ptr addrspace(1) %out) !dbg !4 {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %thread, !dbg !6
  %value = mul i32 %thread, 3, !dbg !7
  %writes = icmp ne i32 %thread, 0, !dbg !8
  br i1 %writes, label %write, label %done, !dbg !9

write:
  store i32 %value, ptr addrspace(1) %at, !dbg !10
  br label %done

done:
  ret void, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "scale.cu", directory: "/src/")
!2 = !DIFile(filename: "C:\\gr\C3\B6\C3\9Fe \22x\22.h", directory: "/src")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "test", file: !1, line: 10, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "triple", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 11, column: 5, scope: !4)
!7 = !DILocation(line: 2, column: 12, scope: !5, inlinedAt: !6)
!8 = !DILocation(line: 12, scope: !4)
!9 = !DILocation(line: 0, scope: !4)
!10 = !DILocation(line: 13, column: 7, scope: !4)
