; Calls each instruction of kinds.td, and has plain code that the patterns select.

target triple = "x86_64-pc-linux-gnu"

@format = private constant [6 x i8] c"%llx\0A\00"
@words = global [4 x i32] [i32 11, i32 16909060, i32 33, i32 44]

declare i32 @printf(ptr, ...)
declare i32 @llvm.x86.module(i32, i32)
declare i64 @llvm.x86.mix3(i64, i64, i64)
declare i32 @llvm.x86.shift.add(i32, i32, i8)
declare i32 @llvm.x86.load.word(i64, i64)
declare i32 @llvm.x86.add.loaded(i32, ptr)
declare i32 @llvm.x86.choose(i32, i32, i32)
declare double @llvm.x86.scale(double, double, double)
declare i32 @llvm.x86.pick4(i32, i32, i32, i32)
declare i32 @llvm.x86.bit.field(i32, i8, i8)
declare void @llvm.x86.store.if(ptr, i32, i32)
declare void @llvm.x86.accumulate(i64)
declare i64 @llvm.x86.read.acc()
declare void @llvm.x86.clear.acc()
declare i32 @llvm.x86.gray(i32)
declare i32 @llvm.x86.sum.lanes(<2 x i64>)

define void @show(i64 %value) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

define void @show32(i32 %value) noinline {
  %wide = zext i32 %value to i64
  call void @show(i64 %wide)
  ret void
}

define i32 @plain(i32 %a, i32 %b, i32 %c, double %x, double %y) noinline {
  %shifted = shl i32 %a, 9
  %sum = add i32 %shifted, %b
  %both = and i32 %sum, %c
  %either = or i32 %b, %c
  %chosen = xor i32 %both, %either
  %product = fmul double %x, %y
  %scaled = fadd double %product, %x
  %whole = fptosi double %scaled to i32
  %result = sub i32 %chosen, %whole
  ret i32 %result
}

define i32 @main(i32 %one) {
  %a = call i32 @llvm.x86.module(i32 %one, i32 41)
  call void @show32(i32 %a)
  %wide = zext i32 %a to i64
  %b = call i64 @llvm.x86.mix3(i64 %wide, i64 15, i64 72057594037927936)
  call void @show(i64 %b)
  %c = call i32 @llvm.x86.shift.add(i32 %a, i32 %one, i8 5)
  call void @show32(i32 %c)
  %base = ptrtoint ptr @words to i64
  %d = call i32 @llvm.x86.load.word(i64 %base, i64 2)
  call void @show32(i32 %d)
  %second = getelementptr i32, ptr @words, i32 %one
  %e = call i32 @llvm.x86.add.loaded(i32 %a, ptr %second)
  call void @show32(i32 %e)
  %f = call i32 @llvm.x86.choose(i32 %c, i32 %d, i32 %e)
  call void @show32(i32 %f)
  %real = sitofp i32 %a to double
  %g = call double @llvm.x86.scale(double %real, double 1.5, double 0.25)
  %bits = bitcast double %g to i64
  call void @show(i64 %bits)
  %h = call i32 @llvm.x86.pick4(i32 %one, i32 %a, i32 %c, i32 %d)
  call void @show32(i32 %h)
  %i = call i32 @llvm.x86.bit.field(i32 %e, i8 4, i8 12)
  call void @show32(i32 %i)
  call void @llvm.x86.store.if(ptr %second, i32 %c, i32 %one)
  call void @llvm.x86.store.if(ptr %second, i32 %d, i32 0)
  %j = load i32, ptr %second
  call void @show32(i32 %j)
  call void @llvm.x86.accumulate(i64 7)
  call void @llvm.x86.clear.acc()
  call void @llvm.x86.accumulate(i64 %wide)
  call void @llvm.x86.accumulate(i64 %b)
  %k = call i64 @llvm.x86.read.acc()
  call void @show(i64 %k)
  %l = call i32 @llvm.x86.gray(i32 %d)
  call void @show32(i32 %l)
  %lanes = load <2 x i64>, ptr @words, align 4
  %m = call i32 @llvm.x86.sum.lanes(<2 x i64> %lanes)
  call void @show32(i32 %m)
  %n = call i32 @plain(i32 %a, i32 %c, i32 %e, double %real, double %g)
  call void @show32(i32 %n)
  ret i32 0
}
