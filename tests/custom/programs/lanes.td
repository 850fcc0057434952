// Instructions that do the same in each lane.

def uimm3 : ImmOperand<0, 7>;

let AutoSelect = 1 in {
  def larger : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b),
      (bitconvert (umax (v4i8 (bitconvert $a)), (v4i8 (bitconvert $b))))>;
  def signed_smaller : CustomInstr<(outs VR128:$d), (ins VR128:$a, VR128:$b),
      (bitconvert (smin (v16i8 (bitconvert $a)), (v16i8 (bitconvert $b))))>;
  def product : CustomInstr<(outs VR128:$d), (ins VR128:$a, VR128:$b),
      (bitconvert (mul (v16i8 (bitconvert $a)), (v16i8 (bitconvert $b))))>;
  def high_product : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b),
      (bitconvert (mulhu (v8i8 (bitconvert $a)), (v8i8 (bitconvert $b))))>;
  def ones : CustomInstr<(outs GR64:$d), (ins GR64:$a), (bitconvert (ctpop (v8i8 (bitconvert $a))))>;
  def shift_xor : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b, uimm3:$n),
      (bitconvert (xor (sra (v8i8 (bitconvert $a)), $n), (v8i8 (bitconvert $b))))>;
  def threshold : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b, GR32:$limit),
      (bitconvert (vselect (setugt (v8i8 (bitconvert $a)):$x, (v8i8 (splat_vector (i8 (trunc $limit))))),
                           $x, (v8i8 (bitconvert $b))))>;
  def wide_product : CustomInstr<(outs GR64:$d), (ins GR32:$a, GR32:$b),
      (bitconvert (mul (v4i16 (sext (v4i8 (bitconvert $a)))), (v4i16 (zext (v4i8 (bitconvert $b))))))>;
  def cube : CustomInstr<(outs VR128:$d), (ins VR128:$a, VR128:$b),
      (bitconvert (fsub (fmul (fmul (v4f32 (bitconvert $a)):$x, $x), $x), (v4f32 (bitconvert $b))))>;
  // Its lanes look at their neighbours, so it serves no loop.
  def crossed : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b),
      (bitconvert (avgceilu (v4i8 (bitconvert $a)), (v4i8 (bitconvert (rotl $b, 8)))))>;
}
