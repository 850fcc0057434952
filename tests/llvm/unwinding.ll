; A thread exits through two cleanups, of which one is in a function that is inlined.
; prints: inner 11
; prints: outer 7
; prints: joined 0
@inner_text = private constant [10 x i8] c"inner %d\0A\00"
@outer_text = private constant [10 x i8] c"outer %d\0A\00"
@joined_text = private constant [11 x i8] c"joined %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare void @pthread_exit(ptr)
declare i32 @__gcc_personality_v0(...)

define internal x86_fp80 @leave_at(i32 %turn) noinline {
  %is_last = icmp eq i32 %turn, 10
  br i1 %is_last, label %leave, label %stay
leave:
  call void @pthread_exit(ptr null)
  unreachable
stay:
  %wide = sitofp i32 %turn to x86_fp80
  ret x86_fp80 %wide
}

define internal i32 @inner(i32 %turn) alwaysinline personality ptr @__gcc_personality_v0 {
  %next = add i32 %turn, 1
  %wide = invoke x86_fp80 @leave_at(i32 %turn) to label %back unwind label %pad
back:
  %same = fptosi x86_fp80 %wide to i32
  %result = add i32 %same, 1
  ret i32 %result
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call i32 (ptr, ...) @printf(ptr @inner_text, i32 %next)
  resume { ptr, i32 } %exception
}

define internal ptr @thread(ptr %unused) personality ptr @__gcc_personality_v0 {
entry:
  %first = invoke i32 @inner(i32 0) to label %loop unwind label %pad
loop:
  %turn = phi i32 [ %first, %entry ], [ %next, %loop ]
  %next = invoke i32 @inner(i32 %turn) to label %loop unwind label %pad
pad:
  %where = phi i32 [ 5, %entry ], [ 7, %loop ]
  %exception = landingpad { ptr, i32 } cleanup
  call i32 (ptr, ...) @printf(ptr @outer_text, i32 %where)
  resume { ptr, i32 } %exception
}

define i32 @main() {
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @thread, ptr null)
  %thread = load i64, ptr %handle
  %status = call i32 @pthread_join(i64 %thread, ptr null)
  call i32 (ptr, ...) @printf(ptr @joined_text, i32 %status)
  ret i32 0
}
