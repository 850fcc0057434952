; Aggregates, small vectors, byval, sret and variadics across calls.
; prints: 2 1 3.5
; prints: 5 6 -3
; prints: 1 2 3
; prints: 45 1.5 0.25

%big = type { [3 x i64] }

@floats = private constant [10 x i8] c"%g %g %g\0A\00"
@longs = private constant [13 x i8] c"%ld %ld %ld\0A\00"
@mixed = private constant [11 x i8] c"%ld %g %g\0A\00"

declare i32 @printf(ptr, ...)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)
declare void @llvm.va_end.p0(ptr)

define { <2 x float>, double } @turn(<2 x float> %v, double %d) {
  %w = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %r = insertvalue { <2 x float>, double } poison, <2 x float> %w, 0
  %e = fadd fast double %d, 5.0e-01
  %s = insertvalue { <2 x float>, double } %r, double %e, 1
  ret { <2 x float>, double } %s
}

define void @change(ptr sret(%big) %to, ptr byval(%big) align 8 %from, i5 signext %by) {
  %old = load i64, ptr %from
  %new = add i64 %old, 1
  store i64 %new, ptr %from
  %wide = sext i5 %by to i64
  %one = insertvalue %big zeroinitializer, i64 %new, 0, 0
  %two = insertvalue %big %one, i64 %wide, 0, 2
  store %big %two, ptr %to
  ret void
}

define internal fastcc [3 x i64] @triple() { ret [3 x i64] [i64 1, i64 2, i64 3] }

define void @sum(i32 %count, ...) {
entry:
  %list = alloca { i32, i32, ptr, ptr }
  %copy = alloca { i32, i32, ptr, ptr }
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  %next = va_arg ptr %copy, i64
  %more = add i64 %total, %next
  %fewer = sub i32 %left, 1
  %stop = icmp eq i32 %fewer, 0
  br i1 %stop, label %done, label %loop
done:
  %x = va_arg ptr %copy, double
  %y = va_arg ptr %copy, double
  call i32 (ptr, ...) @printf(ptr @mixed, i64 %more, double %x, double %y)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define i32 @main() {
  %from = alloca %big
  %to = alloca %big, align 64
  %r = call { <2 x float>, double } @turn(<2 x float> <float 1.0, float 2.0>, double 3.0)
  %v = extractvalue { <2 x float>, double } %r, 0
  %w = fpext <2 x float> %v to <2 x double>
  %x = extractelement <2 x double> %w, i32 0
  %y = extractelement <2 x double> %w, i32 1
  %z = extractvalue { <2 x float>, double } %r, 1
  call i32 (ptr, ...) @printf(ptr @floats, double %x, double %y, double %z)

  store i64 5, ptr %from
  call void @change(ptr sret(%big) %to, ptr byval(%big) align 8 %from, i5 signext -3)
  %kept = load i64, ptr %from
  %new = load i64, ptr %to
  %at = getelementptr inbounds %big, ptr %to, i64 0, i32 0, i64 2
  %by = load i64, ptr %at
  call i32 (ptr, ...) @printf(ptr @longs, i64 %kept, i64 %new, i64 %by)

  %t = call fastcc [3 x i64] @triple()
  call i32 (ptr, ...) @printf(ptr @longs, [3 x i64] %t)
  call void (i32, ...) @sum(i32 9, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, double 1.5, double 0.25)
  ret i32 0
}
