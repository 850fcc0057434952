; Layout, initialisers, constant expressions and the kinds of symbols.
; prints: first
; prints: -2 1193046 llo 2.5 -0.75
; prints: 48 16 7 41 1
; prints: other

target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%outer = type { i8, %"inner one", ptr, x86_fp80, <2 x float> }
%"inner one" = type <{ i8, i24 }>
%unknown = type opaque

@0 = private unnamed_addr constant [6 x i8] c"hello\00"
@first = private constant [6 x i8] c"first\00"
@other = private constant [6 x i8] c"other\00"
@mixed = private constant [17 x i8] c"%d %d %s %Lg %g\0A\00"
@numbers = private constant [18 x i8] c"%ld %ld %d %d %d\0A\00"
@whole = global %outer {
  i8 1,
  %"inner one" <{ i8 -2, i24 1193046 }>, ; a comment with a } in it
  ptr getelementptr inbounds ([6 x i8], ptr @0, i64 0, i64 2),
  x86_fp80 0xK4000A000000000000000,
  <2 x float> <float 0x7FF8000000000000, float -7.500000e-01>
}, align 16
@relative = private unnamed_addr constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @relative to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @other to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
@merged = common global i32 0, align 4
@own = internal thread_local global [2 x i32] [i32 40, i32 41]
@absent = extern_weak global %unknown
@same = alias void (), ptr @start
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @same, ptr null }]

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare ptr @llvm.load.relative.i32(ptr, i32)

define internal void @start() {
  store i32 7, ptr @merged
  call i32 @puts(ptr @first)
  ret void
}

define i32 @main() {
  %all = load %outer, ptr @whole
  %byte = extractvalue %outer %all, 1, 0
  %a = sext i8 %byte to i32
  %odd = extractvalue %outer %all, 1, 1
  %b = zext i24 %odd to i32
  %c = extractvalue %outer %all, 2
  %d = extractvalue %outer %all, 3
  %pair = extractvalue %outer %all, 4
  %lane = extractelement <2 x float> %pair, i64 1
  %e = fpext float %lane to double
  call i32 (ptr, ...) @printf(ptr @mixed, i32 %a, i32 %b, ptr %c, x86_fp80 %d, double %e)
  %f = load i32, ptr @merged
  %g = load i32, ptr getelementptr (i32, ptr @own, i64 1)
  %is = icmp eq ptr @absent, null
  %h = zext i1 %is to i32
  call i32 (ptr, ...) @printf(ptr @numbers, i64 ptrtoint (ptr getelementptr (%outer, ptr null, i32 1) to i64),
    i64 ptrtoint (ptr getelementptr ({ i8, i128 }, ptr null, i32 0, i32 1) to i64), i32 %f, i32 %g, i32 %h)
  %text = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  call i32 @puts(ptr %text)
  ret i32 0
}
