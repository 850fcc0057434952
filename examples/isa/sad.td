// The sum of the absolute differences of four bytes, added to a running total: ARM's usada8.

def distances : PatFrag<(ops node:$a, node:$b), (or (usubsat $a, $b), (usubsat $b, $a))>;

// Adds neighbouring bytes into halves, and then the halves by a multiplication.
def pair_sums : PatFrag<(ops node:$x), (add (and $x, 0x00FF00FF), (and (srl $x, 8), 0x00FF00FF))>;
def byte_sum : PatFrag<(ops node:$x), (srl (mul (pair_sums $x), 0x00010001), 16)>;

def sad4 : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, GR32:$total),
    (add $total, (byte_sum (bitconvert (distances (v4i8 (bitconvert $a)), (bitconvert $b)))))>;
