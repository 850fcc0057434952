; Phis, switches and computed gotos, with blocks in an order that puts uses before definitions.
; prints: 21 1 2
; prints: 10 10 30 7 8 9
; prints: 8 11

@three = private constant [10 x i8] c"%d %d %d\0A\00"
@six = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"
@two = private constant [7 x i8] c"%d %d\0A\00"
@targets = internal constant [2 x ptr] [ptr blockaddress(@once, %a), ptr blockaddress(@once, %b)]

declare i32 @printf(ptr, ...)

define void @swap() {
  br label %start
done:
  call i32 (ptr, ...) @printf(ptr @three, i32 %next, i32 %a, i32 %b)
  ret void
"the loop":
  %a = phi i32 [ 1, %start ], [ %b, %"the loop" ]
  %b = phi i32 [ 2, %start ], [ %a, %"the loop" ]
  %n = phi i32 [ %first, %start ], [ %next, %"the loop" ]
  %next = add nsw i32 %n, 7
  %again = icmp slt i32 %next, 20
  br i1 %again, label %"the loop", label %done, !prof !0
never:
  %self = freeze i32 %self
  br label %never
start:
  %first = sub i32 4, 4
  br label %"the loop"
}

define i32 @narrow(i3 %x) {
entry:
  switch i3 %x, label %other [ i3 -1, label %join  i3 2, label %join ]
other:
  br label %join
join:
  %r = phi i32 [ 10, %entry ], [ 30, %other ], [ 10, %entry ]
  ret i32 %r
}

define i32 @wide(i128) {
  switch i128 %0, label %2 [
    i128 1, label %3
    i128 18446744073709551617, label %4
  ]
  ret i32 7
  ret i32 8
  ret i32 9
}

define i32 @once(i64 %which) {
entry:
  %place = getelementptr ptr, ptr @targets, i64 %which
  %target = load ptr, ptr %place
  indirectbr ptr %target, [label %b, label %a, label %b]
a:
  br label %b
b:
  %r = phi i32 [ 8, %entry ], [ 8, %entry ], [ 9, %a ]
  ret i32 %r
}

define i32 @twice() {
entry:
  indirectbr ptr blockaddress(@twice, %a), [label %a, label %b]
a:
  indirectbr ptr blockaddress(@twice, %b), [label %b]
b:
  %r = phi i32 [ 10, %entry ], [ 11, %a ]
  ret i32 %r
}

define i32 @main() {
  call void @swap()
  %a = call i32 @narrow(i3 -1)
  %b = call i32 @narrow(i3 2)
  %c = call i32 @narrow(i3 3)
  %d = call i32 @wide(i128 18446744073709551616)
  %e = call i32 @wide(i128 1)
  %f = call i32 @wide(i128 18446744073709551617)
  call i32 (ptr, ...) @printf(ptr @six, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f)
  %g = call i32 @once(i64 1)
  %h = call i32 @twice()
  call i32 (ptr, ...) @printf(ptr @two, i32 %g, i32 %h)
  ret i32 0
}

!0 = !{!"branch_weights", i32 2000, i32 1}
