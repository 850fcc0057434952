; Inline assembly, in LLVM's notation.
; prints: 8 42 1 7 12 2 3
module asm "seven:"
module asm "  movl $7, %eax; ret"

@format = private constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @seven()

define i32 @main(i32 %one) {
  %cell = alloca i32
  %tied = call i32 asm "shll $2, $0", "=r,0,I,~{flags}"(i32 %one, i32 3)
  call void asm "movl $$42, $0", "=*m"(ptr elementtype(i32) %cell)
  %stored = load i32, ptr %cell
  %pair = call { i32, i8 } asm "addl $2, $0", "={cx},={@ccc},r,0"(i32 %one, i32 -1)
  %flag = extractvalue { i32, i8 } %pair, 1
  %carry = zext i8 %flag to i32
  %called = call i32 @seven()
  %intel = call i32 asm inteldialect "lea $0, [${1:q} + 11]", "=r,r"(i32 %one)
  %root = call x86_fp80 asm "fsqrt", "={st},0"(x86_fp80 0xK40018000000000000000)
  %two = fptosi x86_fp80 %root to i32
  callbr void asm sideeffect "testl $0, $0; jnz ${1:l}", "r,!i"(i32 %one) to label %fell [label %done]
fell:
  br label %done
done:
  %way = phi i32 [ 3, %0 ], [ 4, %fell ]
  call i32 (ptr, ...) @printf(ptr @format, i32 %tied, i32 %stored, i32 %carry, i32 %called, i32 %intel, i32 %two, i32 %way)
  ret i32 0
}
