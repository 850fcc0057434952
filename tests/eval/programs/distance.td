let AutoSelect = 1 in {
  def sigma : CustomInstr<(outs GR32:$d), (ins GR32:$x), (xor (rotl $x, 7), (srl $x, 3))>;
  def unused : CustomInstr<(outs GR64:$d), (ins GR64:$x), (ctpop (bswap $x))>;
  def absdiff : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (sub (umax $a, $b), (umin $a, $b))>;
}
