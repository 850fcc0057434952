; Debug information, of which only the lines are kept.
; prints: here

source_filename = "lines.c"
target triple = "x86_64-unknown-linux-gnu"

@text = private constant [5 x i8] c"here\00"

declare !dbg !9 i32 @puts(ptr nocapture noundef readonly) #0

define dso_local i32 @main() #0 !dbg !4 {
  %1 = alloca i32, align 4
    #dbg_declare(ptr %1, !8, !DIExpression(), !6)
  %2 = call i32 @puts(ptr noundef nonnull dereferenceable(1) @text) #0, !dbg !6
  ret i32 0, !dbg !7
}

attributes #0 = { nounwind memory(readwrite) "frame-pointer"="all" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "lines.c", directory: "/source")
!2 = !DIFile(filename: "/include/line: 1.h", directory: "/source")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 10, type: !10, scopeLine: 10, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILexicalBlockFile(scope: !4, file: !2, discriminator: 0)
!6 = !DILocation(line: 77, column: 3, scope: !5)
!7 = !DILocation(line: 12, column: 1, scope: !4)
!8 = !DILocalVariable(name: "x", scope: !4, file: !1, line: 11, type: !11)
!9 = !DISubprogram(name: "puts", scope: !1, file: !1, line: 1, type: !10, spFlags: 0)
!10 = !DISubroutineType(types: !{})
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
