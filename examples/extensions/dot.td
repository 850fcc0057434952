// The dot product of signed bytes: each 32-bit lane gains the sum of its four products.

// The even and the odd bytes, as 16-bit lanes.
def even : PatFrag<(ops node:$v), (sext_inreg (v8i16 (bitconvert $v)), i8)>;
def odd : PatFrag<(ops node:$v), (sra (v8i16 (bitconvert $v)), 8)>;

let Constraints = "$sums = $dst" in
def dot4 : CustomInstr<(outs VR128:$dst), (ins VR128:$sums, VR128:$a, mem:$p),
    (add $sums, (add (mul_add_pairs (even $a), (even (load $p):$b)), (mul_add_pairs (odd $a), (odd (v16i8 $b)))))>;

def sum_lanes : CustomInstr<(outs GR32:$dst), (ins VR128:$v), (vecreduce_add (v4i32 $v))>;
