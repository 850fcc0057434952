// One record of each kind, with names that other languages reserve.

def ACC : State<i64>;
def GRAY : Table<i8, [0, 1, 3, 2, 7]>;
def uimm5 : ImmOperand<0, 31>;

let AutoSelect = 1 in {
  def module : CustomInstr<(outs GR32:$output), (ins GR32:$input, GR32:$reg), (sub (umax $input, $reg), (umin $input, $reg))>;
  def mix3 : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b, GR64:$c), (xor (and $a, $b), (rotl $c, 9))>;
  def shift_add : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, uimm5:$n), (add (shl $a, (zext $n)), $b)>;
  def load_word : CustomInstr<(outs GR32:$d), (ins GR64:$p, GR64:$i), (load (add $p, (shl $i, 2)))>;
  def add_loaded : CustomInstr<(outs GR32:$d), (ins GR32:$a, mem:$p), (add (bswap (i32 (load $p))), $a)>;
  def choose : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c), (xor (and $a, $c), (or $b, $c))>;
  def scale : CustomInstr<(outs FR64:$d), (ins FR64:$a, FR64:$b, FR64:$c), (fadd (fmul $a, $b), $c)>;
}
def pick4 : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c, GR32:$e), (select (setlt $a, $b), $c, $e)>;
def bit_field : CustomInstr<(outs GR32:$d), (ins GR32:$a, i8imm:$low, i8imm:$high), (srl (shl $a, (zext $low)), (zext $high))>;
def store_if : CustomInstr<(outs), (ins mem:$p, GR32:$v, GR32:$go), (when $go, (store $v, $p))>;
def accumulate : CustomInstr<(outs), (ins GR64:$clock), (set ACC, (add ACC, $clock))>;
def read_acc : CustomInstr<(outs GR64:$ACC), (ins), (set $ACC, ACC)>;
def clear_acc : CustomInstr<(outs), (ins), (set ACC, 0)>;
def gray : CustomInstr<(outs GR32:$d), (ins GR32:$a), (zext (lookup GRAY, $a))>;
def sum_lanes : CustomInstr<(outs GR32:$d), (ins VR128:$v), (vecreduce_add (v4i32 (bitconvert $v)))>;
