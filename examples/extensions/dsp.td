// A signal processor's accumulator, fed by loads that step their pointers.

def ACC : State<i64>;

// Adds the product of two 16-bit samples, and moves both pointers on.
let Constraints = "$x = $next_x, $y = $next_y", Latency = 3 in
def mac_step : CustomInstr<(outs GR64:$next_x, GR64:$next_y), (ins GR64:$x, GR64:$y),
    (parallel (set ACC, (add ACC, (mul (sextloadi16 $x), (sextloadi16 $y)))),
              (set $next_x, (add $x, 2)),
              (set $next_y, (add $y, 2)))>;

// Stores the sum, scaled down and held to 16 bits, and clears it.
def mac_store : CustomInstr<(outs), (ins mem:$p, i8imm:$shift),
    (parallel (truncstorei16 (smin (smax (sra ACC, $shift), -32768), 32767), $p),
              (set ACC, 0))>;
