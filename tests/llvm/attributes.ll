; Attributes and intrinsics whose effect a program can see.
; prints: aligned 0, realigned 0, resolved 9, naked 6
; prints: trapped 1, rounded up 1, invalid 0 then 1
@first_text = private constant [49 x i8] c"aligned %d, realigned %d, resolved %d, naked %d\0A\00"
@second_text = private constant [47 x i8] c"trapped %d, rounded up %d, invalid %d then %d\0A\00"
@traps = internal global i32 0
@also_chosen = alias i32 (), ptr @chosen
@chosen = ifunc i32 (), ptr @choose
declare i32 @printf(ptr, ...)
declare ptr @signal(i32, ptr)
declare i32 @fesetround(i32)
declare i32 @fetestexcept(i32)
declare void @llvm.debugtrap()
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmp.f64(double, double, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmps.f64(double, double, metadata, metadata)

define internal i32 @nine() align 1024 {
  ret i32 9
}

define internal ptr @choose() {
  ret ptr @nine
}

define internal i32 @misalignment() noinline "stackrealign" {
  %local = alloca [16 x i8], align 16
  %address = call i32 asm "movl ${1:k}, $0", "=r,r"(ptr %local)
  %low = and i32 %address, 15
  ret i32 %low
}

; It calls with the stack 8 bytes off.
define internal i32 @call_badly(ptr %callee) naked noinline {
  call void asm sideeffect "call *%rdi; ret", ""()
  unreachable
}

define internal i32 @doubled(i32 %x) naked noinline {
  call void asm sideeffect "leal (%rdi,%rdi), %eax; ret", ""()
  unreachable
}

define internal void @count(i32 %signal) {
  store volatile i32 1, ptr @traps
  ret void
}

define i32 @main() strictfp {
  %address = call i32 asm "movl ${1:k}, $0", "=r,r"(ptr @nine) strictfp
  %low = and i32 %address, 1023
  %off = call i32 @call_badly(ptr @misalignment) strictfp
  %nine = call i32 @also_chosen() strictfp
  %six = call i32 @doubled(i32 3) strictfp
  call i32 (ptr, ...) @printf(ptr @first_text, i32 %low, i32 %off, i32 %nine, i32 %six) strictfp

  call ptr @signal(i32 5, ptr @count) strictfp
  call void @llvm.debugtrap() strictfp
  %trapped = load volatile i32, ptr @traps
  call i32 @fesetround(i32 2048) strictfp
  %sum = call double @llvm.experimental.constrained.fadd.f64(double 1.0, double 1.0e-30, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %bits = bitcast double %sum to i64
  %last = trunc i64 %bits to i32
  %nan = call double asm sideeffect "", "=x,0"(double 0x7FF8000000000000) strictfp
  call i1 @llvm.experimental.constrained.fcmp.f64(double %nan, double 1.0, metadata !"oeq", metadata !"fpexcept.strict") strictfp
  %quiet = call i32 @fetestexcept(i32 1) strictfp
  call i1 @llvm.experimental.constrained.fcmps.f64(double %nan, double 1.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %loud = call i32 @fetestexcept(i32 1) strictfp
  call i32 (ptr, ...) @printf(ptr @second_text, i32 %trapped, i32 %last, i32 %quiet, i32 %loud) strictfp
  ret i32 0
}
