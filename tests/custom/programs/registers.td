// Meanings whose code needs particular registers, or more than there are.
defvar Two = (ins GR32:$a, GR32:$b);
def quotient : CustomInstr<(outs GR32:$dst), Two, (udiv $a, $b)>;
def first : CustomInstr<(outs GR32:$dst), (ins GR64:$a, GR32:$b), (trunc $a)>;
def shifts : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, GR32:$c), (xor (shl $a, $b), (srl $b, $c))>;
def high : CustomInstr<(outs GR64:$dst), (ins GR64:$a, GR64:$b, GR64:$c, i8imm:$n), (add (mulhu $a, $b), (rotl $c, $n))> {
  let Opcode = 0x04;
  let OpMap = [0x0F];
}
def crowded : CustomInstr<(outs GR64:$dst), (ins GR64:$a, GR64:$b, GR64:$c),
    (bitconvert (add (mul (mul (v8i8 (bitconvert $a)), (bitconvert $b)), (ctpop (v8i8 (bitconvert $c)))),
                     (mul (v8i8 (bitconvert $a)), (bitconvert $c))))>;
// Its code fits in its own place.
def sum : CustomInstr<(outs GR64:$dst), (ins GR64:$a, GR64:$b, GR64:$c), (sub (add $a, $b), $c)>;
