// Arithmetic on the limbs of long numbers, with the carry as a second output.

def add_carry : CustomInstr<(outs GR64:$sum, GR64:$carry), (ins GR64:$a, GR64:$b),
    (parallel (set $sum, (add $a, $b):$t), (set $carry, (setult $t, $a)))>;

// a × b + c + d, which always fits two limbs.
let isCommutable = 1 in
def mul_add2 : CustomInstr<(outs GR64:$low, GR64:$high), (ins GR64:$a, GR64:$b, GR64:$c, GR64:$d),
    (parallel (set $low, (add (add (mul $a, $b), $c):$part, $d):$whole),
              (set $high, (add (mulhu $a, $b), (add (setult $part, $c), (setult $whole, $d)))))>;
