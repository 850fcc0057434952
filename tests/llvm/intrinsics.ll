; Atomics, long double, float intrinsics and vector intrinsics.
; prints: 12 -5 1 9 0
; prints: 18446744073709551615 18446744073709551615 -3 7
; prints: 127 0 1 0 1
; prints: 14 5 3 8 2

@five = private constant [16 x i8] c"%d %d %d %d %d\0A\00"
@long = private constant [19 x i8] c"%.0Lf %lu %Lg %Lg\0A\00"

declare i32 @printf(ptr, ...)
declare x86_fp80 @llvm.copysign.f80(x86_fp80, x86_fp80)
declare x86_fp80 @llvm.fmuladd.f80(x86_fp80, x86_fp80, x86_fp80)
declare i8 @llvm.fptosi.sat.i8.f64(double)
declare i1 @llvm.is.fpclass.f32(float, i32)
declare double @llvm.minimum.f64(double, double)
declare <4 x i32> @llvm.abs.v4i32(<4 x i32>, i1)
declare i32 @fesetround(i32)
declare i32 @llvm.get.rounding()
declare float @llvm.vector.reduce.fmax.v4f32(<4 x float>)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)

define void @atomics() {
  %p = alloca i32
  store atomic i32 12, ptr %p seq_cst, align 4
  %a = atomicrmw nand ptr %p, i32 6 seq_cst
  %b = atomicrmw max ptr %p, i32 3 acq_rel, align 4
  %tried = cmpxchg weak ptr %p, i32 3, i32 9 seq_cst monotonic
  %stored = extractvalue { i32, i1 } %tried, 1
  %c = zext i1 %stored to i32
  fence syncscope("singlethread") seq_cst
  %d = load atomic i32, ptr %p acquire, align 4
  call i32 (ptr, ...) @printf(ptr @five, i32 %a, i32 %b, i32 %c, i32 %d, i32 0)
  ret void
}

define void @extended(i64 %n, x86_fp80 %three) {
  %a = uitofp i64 %n to x86_fp80
  %b = fptoui x86_fp80 %a to i64
  %negative = fneg x86_fp80 %a
  %c = call x86_fp80 @llvm.copysign.f80(x86_fp80 %three, x86_fp80 %negative)
  %d = call x86_fp80 @llvm.fmuladd.f80(x86_fp80 %three, x86_fp80 %three, x86_fp80 0xKC0008000000000000000)
  call i32 (ptr, ...) @printf(ptr @long, x86_fp80 %a, i64 %b, x86_fp80 %c, x86_fp80 %d)
  ret void
}

define void @floats(double %large, double %nan, float %tiny) {
  %most = call i8 @llvm.fptosi.sat.i8.f64(double %large)
  %none = call i8 @llvm.fptosi.sat.i8.f64(double %nan)
  %is.negative.subnormal = call i1 @llvm.is.fpclass.f32(float %tiny, i32 16)
  %is.other = call i1 @llvm.is.fpclass.f32(float %tiny, i32 1007)
  %zero = call double @llvm.minimum.f64(double 0.0, double -0.0)
  %bits = bitcast double %zero to <2 x i32>
  %high = extractelement <2 x i32> %bits, i32 1
  %a = sext i8 %most to i32
  %b = sext i8 %none to i32
  %c = zext i1 %is.negative.subnormal to i32
  %d = zext i1 %is.other to i32
  %e = lshr i32 %high, 31
  call i32 (ptr, ...) @printf(ptr @five, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

define void @vectors(i32 %index) {
  %v = insertelement <4 x i32> <i32 -1, i32 2, i32 0, i32 8>, i32 -3, i32 %index
  %magnitudes = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %v, i1 false)
  %a = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %magnitudes)
  %negative = icmp slt <4 x i32> %v, zeroinitializer
  %mask = bitcast <4 x i1> %negative to i4
  %b = zext i4 %mask to i32
  %c = extractelement <4 x i32> %magnitudes, i32 %index
  %floats = sitofp <4 x i32> %v to <4 x float>
  %most = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %floats)
  %d = fptosi float %most to i32
  call i32 @fesetround(i32 2048)
  %e = call i32 @llvm.get.rounding()
  call i32 (ptr, ...) @printf(ptr @five, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret void
}

define i32 @main() {
  call void @atomics()
  call void @extended(i64 -1, x86_fp80 0xK4000C000000000000000)
  call void @floats(double 1.0e+10, double 0x7FF8000000000000, float 0xB6A0000000000000)
  call void @vectors(i32 2)
  ret i32 0
}
