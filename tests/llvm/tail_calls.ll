; Chains of required tail calls, far longer than the stack could hold.
; prints: 1 0 -3 5000000

@format = private constant [14 x i8] c"%d %d %d %ld\0A\00"
@next = global ptr @narrow

declare i32 @printf(ptr, ...)

define void @keep(ptr %p) noinline {
  store volatile i8 0, ptr %p
  ret void
}

define zeroext i1 @even(i32 %n) {
  %local = alloca [64 x i8], align 64
  call void @keep(ptr %local)
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i32 %n, 1
  %r = musttail call zeroext i1 @odd(i32 %m)
  ret i1 %r
end:
  ret i1 true
}

define internal zeroext i1 @odd(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i32 %n, 1
  %r = musttail call zeroext i1 @even(i32 %m)
  ret i1 %r
end:
  ret i1 false
}

define signext i8 @narrow(i32 %n, i8 signext %a, i8 signext %b) {
  %local = alloca i8, i32 100
  call void @keep(ptr %local)
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %m = sub i32 %n, 1
  %f = load ptr, ptr @next
  %r = musttail call signext i8 %f(i32 %m, i8 signext %b, i8 signext %a)
  ret i8 %r
end:
  ret i8 %a
}

define void @count(ptr sret([3 x i64]) %out, i64 %n) {
  store i64 %n, ptr %out
  %done = icmp eq i64 %n, 5000000
  br i1 %done, label %end, label %more
more:
  %m = add i64 %n, 1
  musttail call void @count(ptr sret([3 x i64]) %out, i64 %m)
  ret void
end:
  ret void
}

define i32 @main() {
  %out = alloca [3 x i64]
  %a = call zeroext i1 @even(i32 5000000)
  %b = call zeroext i1 @even(i32 5000001)
  %c = call signext i8 @narrow(i32 5000001, i8 signext 4, i8 signext -3)
  call void @count(ptr sret([3 x i64]) %out, i64 0)
  %a32 = zext i1 %a to i32
  %b32 = zext i1 %b to i32
  %c32 = sext i8 %c to i32
  %d = load i64, ptr %out
  call i32 (ptr, ...) @printf(ptr @format, i32 %a32, i32 %b32, i32 %c32, i64 %d)
  ret i32 0
}
