// Bit fields, with their position and their width as two immediates.

def position : ImmOperand<0, 63>;
def width : ImmOperand<1, 64>;

def ones : PatFrag<(ops node:$n), (srl (i64 -1), (ineg $n))>;

def get_field : CustomInstr<(outs GR64:$dst), (ins GR64:$x, position:$from, width:$n),
    (and (srl $x, $from), (ones $n))>;
def signed_field : CustomInstr<(outs GR64:$dst), (ins GR64:$x, position:$from, width:$n),
    (sext_inreg (srl $x, $from), $n)>;

let Constraints = "$x = $dst" in
def set_field : CustomInstr<(outs GR64:$dst), (ins GR64:$x, GR64:$new, position:$from, width:$n),
    (xor $x, (and (xor $x, (shl $new, $from)), (shl (ones $n), $from)))>;

// Assembly calls the extraction of a whole byte by the byte's number.
def byte_number : ImmOperand<0, 7>;
def : InstAlias<"byte_of {$k, $x, $dst|$dst, $x, $k}", (get_field GR64:$dst, GR64:$x, (mul byte_number:$k, 8), 8)>;
