; Vectors that are whole, narrow, wide and odd, with masks through a phi, and SSE2's intrinsics.

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@sevens = global <8 x i32> splat (i32 7)
@words = global <8 x i16> <i16 1, i16 -2, i16 3, i16 -4, i16 500, i16 -600, i16 7, i16 8>

declare i32 @printf(ptr, ...)
declare <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16>, <8 x i16>)
declare <16 x i8> @llvm.x86.sse2.packuswb.128(<8 x i16>, <8 x i16>)
declare <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32>, i32)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr>, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, i32, <4 x i1>)
declare i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1>, i1)
declare i1 @llvm.vector.reduce.or.v8i1(<8 x i1>)

define void @show(<4 x i32> %v) noinline {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define <8 x i32> @add_where(<8 x i1> %mask, <8 x i32> %x, <8 x i16> %y) noinline {
  %wide = sext <8 x i16> %y to <8 x i32>
  %sum = add <8 x i32> %x, %wide
  %chosen = select <8 x i1> %mask, <8 x i32> %sum, <8 x i32> %x
  ret <8 x i32> %chosen
}

define i32 @main(i32 %one) {
entry:
  %words = load <8 x i16>, ptr @words
  %sevens = load <8 x i32>, ptr @sevens
  %negative = icmp slt <8 x i16> %words, zeroinitializer
  br label %loop

loop:
  %mask = phi <8 x i1> [ %negative, %entry ], [ %still, %loop ]
  %total = phi <8 x i32> [ %sevens, %entry ], [ %next, %loop ]
  %next = call <8 x i32> @add_where(<8 x i1> %mask, <8 x i32> %total, <8 x i16> %words)
  %positive = icmp sgt <8 x i32> %next, zeroinitializer
  %still = and <8 x i1> %mask, %positive
  %any = call i1 @llvm.vector.reduce.or.v8i1(<8 x i1> %still)
  br i1 %any, label %loop, label %done

done:
  %odd = shufflevector <8 x i32> %next, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  call void @show(<4 x i32> %odd)
; prints: -1 -1 -593 7
  %squares = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> %words, <8 x i16> %words)
  %doubled = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %squares, i32 %one)
  call void @show(<4 x i32> %doubled)
; prints: 10 50 1220000 226
  %bytes = call <16 x i8> @llvm.x86.sse2.packuswb.128(<8 x i16> %words, <8 x i16> %words)
  %some = shufflevector <16 x i8> %bytes, <16 x i8> poison, <4 x i32> <i32 2, i32 3, i32 4, i32 5>
  %floats = uitofp <4 x i8> %some to <4 x double>
  %halves = fmul <4 x double> %floats, splat (double 0.5)
  %rounded = fptosi <4 x double> %halves to <4 x i32>
  call void @show(<4 x i32> %rounded)
; prints: 1 0 127 0
  %three = shufflevector <4 x i32> %squares, <4 x i32> poison, <3 x i32> <i32 3, i32 1, i32 0>
  %less = sub <3 x i32> %three, <i32 1, i32 2, i32 3>
  %open = shufflevector <3 x i32> %less, <3 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %full = insertelement <4 x i32> %open, i32 %one, i32 3
  call void @show(<4 x i32> %full)
; prints: 112 23 2 1
  %large = icmp ugt <4 x i32> %full, splat (i32 9)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %full, ptr @sevens, i32 4, <4 x i1> %large)
  %places = getelementptr i32, ptr @sevens, <4 x i32> <i32 2, i32 1, i32 1000000000, i32 0>
  %safe = icmp ne <4 x i32> %full, splat (i32 2)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %places, i32 4, <4 x i1> %safe, <4 x i32> %odd)
  call void @show(<4 x i32> %gathered)
; prints: 7 23 -593 112
  %small = icmp ult <4 x i32> %full, splat (i32 9)
  %none = icmp eq <4 x i32> %full, splat (i32 9)
  %third = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %small, i1 false)
  %length = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %none, i1 false)
  %half.found = insertelement <4 x i32> zeroinitializer, i32 %third, i32 0
  %found = insertelement <4 x i32> %half.found, i32 %length, i32 1
  call void @show(<4 x i32> %found)
; prints: 2 4 0 0
  ret i32 0
}
