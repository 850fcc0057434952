; A custom instruction, by each of its three names.
; prints: 6 2ff8080 ff

@format = private constant [10 x i8] c"%x %x %x\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @__builtin_x86_max_qb(i32 noundef, i32 noundef)
declare i32 @llvm.x86.max.qb(i32, i32)
declare i32 @llvm.x86.max_qb(i32, i32)

define i32 @main(i32 %count) {
  %a = call i32 @__builtin_x86_max_qb(i32 noundef %count, i32 noundef 6)
  %b = call i32 @llvm.x86.max.qb(i32 33521536, i32 33587201)
  %c = call i32 @llvm.x86.max_qb(i32 255, i32 %count)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
