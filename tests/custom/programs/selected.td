// The records that selected.c looks for.
def BOX : Table<i8, [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2]>;
let AutoSelect = 1 in {
  def madd : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c), (add (mul $a, $b), $c)>;
  def scaled : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b), (add (shl $a, 2), $b)>;
  def bound : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b, GR64:$c), (smin (smax $a, $b), $c)>;
  def extract : CustomInstr<(outs GR64:$d), (ins GR64:$a, i8imm:$at, i8imm:$size),
                            (and (srl $a, $at), (sub (shl 1, $size), 1))>;
  def step : CustomInstr<(outs GR32:$d, GR64:$next), (ins GR64:$p, simm8:$by),
                         (parallel (set $d, (load $p)), (set $next, (add $p, $by)))>;
  def chase : CustomInstr<(outs GR64:$d), (ins mem:$p, simm32:$at), (load (add (i64 (load $p)), $at))>;
  def copy : CustomInstr<(outs), (ins mem:$to, GR64:$from), (store (i16 (load $from)), $to)>;
  def trade : CustomInstr<(outs), (ins GR64:$p, GR64:$q),
                          (parallel (store (i64 (load $q)), $p), (store (i64 (load $p)), $q))>;
  def box : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (xor (zext (lookup BOX, $a)), $b)>;
  def carry : CustomInstr<(outs GR64:$sum, GR64:$out), (ins GR64:$a, GR64:$b),
                          (parallel (set $sum, (add $a, $b)), (set $out, (setult (add $a, $b), $a)))>;
  def twice : CustomInstr<(outs FR64:$d), (ins FR64:$a, FR64:$b, FR64:$c), (fadd (fmul $a, $b), $c)>;
  def once : CustomInstr<(outs FR32:$d), (ins FR32:$a, FR32:$b, FR32:$c), (fma $a, $b, $c)>;
}
