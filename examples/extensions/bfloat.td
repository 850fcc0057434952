// bfloat16 is the upper half of a float.

def upper : PatFrag<(ops node:$x), (f32 (bitconvert (and $x, 0xFFFF0000)))>;
def lower : PatFrag<(ops node:$x), (f32 (bitconvert (shl $x, 16)))>;

// Adds the products of two pairs to a float, rounding once for each.
def bf16_dot : CustomInstr<(outs FR32:$dst), (ins FR32:$sum, GR32:$a, GR32:$b),
    (fma (upper $a), (upper $b), (fma (lower $a), (lower $b), $sum))>;

// The nearest bfloat16, or at a tie the even one. A NaN stays one.
def bf16_round : CustomInstr<(outs GR32:$dst), (ins FR32:$x),
    (select (setuo $x, $x),
            (or (srl (i32 (bitconvert $x)):$bits, 16):$high, 0x40),
            (srl (add $bits, (add (and $high, 1), 0x7FFF)), 16))>;
