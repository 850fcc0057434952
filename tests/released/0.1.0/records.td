// Each kind of record that the first release reads. Several use names that later ones define too.

def uimm5 : ImmOperand<0, 31>;
class Table<int seed> { int Seed = seed; }
class State<int width> { int Bits = width; }
def SALT : Table<0x9E37>;
def HALF : State<16>;

def abdu : PatFrag<(ops node:$a, node:$b), (sub (umax $a, $b), (umin $a, $b))>;
def lookup : PatFrag<(ops node:$a), (and (srl 0xB4, (shl (and $a, 3), 1)), 3)>;
def fshl : PatFrag<(ops node:$a, node:$b), (or (shl $a, 4), (srl $b, 28))>;

let AutoSelect = 1 in
def absdiff : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (abdu $a, $b)>;

def bitreverse : CustomInstr<(outs GR32:$d), (ins GR32:$a), (xor (bswap $a), SALT.Seed)>;
def gray : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (fshl (lookup $a), $b)>;
def spin : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, uimm5:$n), (rotl (add $a, $b), $n)>;
def nudge : CustomInstr<(outs GR64:$d), (ins GR64:$a, simm8:$n), (add $a, $n)>;
def high_sum : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b, GR64:$c, i8imm:$n),
                           (add (mulhu $a, $b), (rotl $c, $n))>;

let Constraints = "$a = $d", isCommutable = 1, AsmString = "add_halves {$b, $d|$d, $b}" in
def add_halves : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b),
    (bitconvert (uaddsat (v2i16 (bitconvert $a)), (bitconvert $b)))>;

let Prefixes = [0xF3], OpMap = [0x0F], Opcode = 0x0A, Form = MRMDestReg in
def quotient : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c), (udiv (add $a, $b), $c)>;

def int_x86_long_way : ClangBuiltin<"__builtin_x86_long_way">,
                       Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem]>;
let Defs = [EFLAGS], Constraints = "$a = $d" in
def LONG_WAY : I<0x06, MRM3r, (outs GR32:$d), (ins GR32:$a), "long_way $d",
                 [(set GR32:$d, (int_x86_long_way GR32:$a))]> {
  let Meaning = (ctpop (not $a));
}

def : InstAlias<"swap_sum {$b, $a, $d|$d, $a, $b}", (spin GR32:$d, GR32:$a, GR32:$b, HALF.Bits)>;
def : InstAlias<"flip $r", (XOR32ri8 GR32:$r, 85)>;
