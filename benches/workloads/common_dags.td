// Instructions that AutoSelect finds in most real programs.
let AutoSelect = 1 in {
  def shift_xor : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$n, GR32:$b), (xor (shl $a, $n), $b)>;
  def shift_and : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$mask, i8imm:$n), (and (srl $a, $n), $mask)>;
  def multiply_add : CustomInstr<(outs GR64:$dst), (ins GR64:$a, GR64:$b, GR64:$c), (add (mul $a, $b), $c)>;
  def least : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b), (umin $a, $b)>;
  def choose_less : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, GR32:$c), (select (setlt $a, $b), $c, $a)>;
}
