// Bit mixes from SHA-2 and ChaCha.

let AutoSelect = 1 in {
  // Each bit of $mask chooses between $yes and $no.
  def choose : CustomInstr<(outs GR32:$dst), (ins GR32:$mask, GR32:$yes, GR32:$no),
                           (xor (and $mask, $yes), (and (not $mask), $no))>;

  def majority : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, GR32:$c),
                             (xor (xor (and $a, $b), (and $a, $c)), (and $b, $c))>;

  def xor_rotate : CustomInstr<(outs GR32:$dst), (ins GR32:$a, GR32:$b, i8imm:$count),
                               (rotl (xor $a, $b), $count)>;
}

def : InstAlias<"xor_swap {$b, $a, $dst|$dst, $a, $b}", (xor_rotate GR32:$dst, GR32:$a, GR32:$b, 16)>;
