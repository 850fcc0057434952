// The six functions of SHA-256.

class Mixed<int first, int second, SDPatternOperator last, int third>
    : CustomInstr<(outs GR32:$dst), (ins GR32:$x),
                  (xor (xor (rotr $x, first), (rotr $x, second)), (last $x, third))>;
def sha_sum0 : Mixed<2, 13, rotr, 22>;
def sha_sum1 : Mixed<6, 11, rotr, 25>;
def sha_sig0 : Mixed<7, 18, srl, 3>;
def sha_sig1 : Mixed<17, 19, srl, 10>;

class Ternary<dag meaning> : CustomInstr<(outs GR32:$dst), (ins GR32:$x, GR32:$y, GR32:$z), meaning>;
def sha_ch : Ternary<(xor (and (xor $y, $z), $x), $z)>;
def sha_maj : Ternary<(or (and $x, $y), (and (or $x, $y), $z))>;
