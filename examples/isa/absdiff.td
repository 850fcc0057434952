// The distance between two unsigned numbers. AutoSelect also finds it in ordinary C.
let AutoSelect = 1 in
def absdiff : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b),
                          (sub (umax $a, $b), (umin $a, $b))>;
