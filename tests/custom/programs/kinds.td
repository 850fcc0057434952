// One record of each kind that does more than compute a register from registers.

def ACC : State<i64>;
def PEAK : State<i32>;
def LANES : State<v4i32>;
def GRAY : Table<i8, [0, 1, 3, 2, 6, 7, 5, 4]>;

def load_word : CustomInstr<(outs GR32:$d), (ins GR64:$p, GR64:$i), (load (add $p, (shl $i, 2)))>;
def load_plus : CustomInstr<(outs GR64:$d), (ins mem:$p, GR64:$a, i8imm:$n), (add (mulhu (load $p), $a), $n)>;
def store_if : CustomInstr<(outs), (ins mem:$p, GR32:$v, GR32:$go), (when $go, (store $v, $p))>;
def next_word : CustomInstr<(outs GR32:$d, GR64:$q), (ins GR64:$p),
                            (parallel (set $d, (load $p)), (set $q, (add $p, 4)))>;
def move_word : CustomInstr<(outs GR32:$d), (ins GR64:$from, GR64:$to),
    (parallel (set $d, (load $from)), (store (i32 (load $from)), $to), (set ACC, (add ACC, 1)))>;
def add_carry : CustomInstr<(outs GR64:$sum, GR64:$carry), (ins GR64:$a, GR64:$b),
                            (parallel (set $sum, (add $a, $b)), (set $carry, (setult (add $a, $b), $a)))>;

def accumulate : CustomInstr<(outs), (ins GR64:$a), (set ACC, (add ACC, $a))>;
def read_acc : CustomInstr<(outs GR64:$d), (ins), (set $d, ACC)>;
def clear_acc : CustomInstr<(outs), (ins), (set ACC, 0)>;
def tally : CustomInstr<(outs GR32:$d), (ins GR32:$a),
    (parallel (set $d, PEAK), (set PEAK, (xor PEAK, $a)), (set ACC, (add ACC, 1)))>;
def add_lanes : CustomInstr<(outs VR128:$d), (ins VR128:$v),
    (parallel (set $d, (bitconvert LANES)), (set LANES, (add LANES, (v4i32 (bitconvert $v)))))>;

def gray : CustomInstr<(outs GR32:$d), (ins GR32:$a), (zext (lookup GRAY, $a))>;
def four : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b, GR32:$c, GR32:$e, i32imm:$m, i32imm:$n),
                       (add (mul (sub $a, $b), $m), (xor (udiv $c, $e), $n))>;
def scale : CustomInstr<(outs FR32:$d), (ins FR32:$a, FR64:$b, GR32:$n),
                        (fadd (fmul $a, (f32 (sint_to_fp $n))), (f32 (fpround $b)))>;
def sum_lanes : CustomInstr<(outs GR32:$d), (ins VR128:$v), (vecreduce_add (v4i32 (bitconvert $v)))>;

let OpMap = [0x0F], Opcode = 0x0A in
def load_xor : CustomInstr<(outs GR32:$d), (ins mem:$p, GR32:$a, i32imm:$n), (xor (add (load $p), $a), $n)>;
