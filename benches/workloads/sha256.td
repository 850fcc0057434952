// The six functions of SHA-256.

class Unary<dag meaning> : CustomInstr<(outs GR32:$d), (ins GR32:$x), meaning>;
class Ternary<dag meaning> : CustomInstr<(outs GR32:$d), (ins GR32:$x, GR32:$y, GR32:$z), meaning>;

def sum0 : Unary<(xor (xor (rotr $x, 2), (rotr $x, 13)), (rotr $x, 22))>;
def sum1 : Unary<(xor (xor (rotr $x, 6), (rotr $x, 11)), (rotr $x, 25))>;
def sigma0 : Unary<(xor (xor (rotr $x, 7), (rotr $x, 18)), (srl $x, 3))>;
def sigma1 : Unary<(xor (xor (rotr $x, 17), (rotr $x, 19)), (srl $x, 10))>;
def choose : Ternary<(xor (and $x, $y), (and (not $x), $z))>;
def majority : Ternary<(xor (xor (and $x, $y), (and $x, $z)), (and $y, $z))>;
