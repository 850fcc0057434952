// A family: each of four saturating operations, on bytes and on halves of 32 and of 64 bits.

class OnLanes<SDNode op, RegisterClass rc, ValueType lanes>
    : CustomInstr<(outs rc:$dst), (ins rc:$a, rc:$b),
                  (bitconvert (op (lanes (bitconvert $a)), (lanes (bitconvert $b))))>;

multiclass Family<SDNode op> {
  def _4x8 : OnLanes<op, GR32, v4i8>;
  def _2x16 : OnLanes<op, GR32, v2i16>;
  def _8x8 : OnLanes<op, GR64, v8i8>;
  def _4x16 : OnLanes<op, GR64, v4i16>;
}

defm addu : Family<uaddsat>;
defm adds : Family<saddsat>;
defm subu : Family<usubsat>;
defm subs : Family<ssubsat>;
