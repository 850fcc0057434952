// Meanings that AutoSelect finds by regrouping chains, or by their truth tables.
foreach rc = [GR32, GR64] in {
  defvar Out = (outs rc:$dst);
  defvar Two = (ins rc:$a, rc:$b);
  defvar Three = (ins rc:$a, rc:$b, rc:$c);
  let AutoSelect = 1 in {
    def distance_#rc : CustomInstr<Out, Two, (sub (umax $a, $b), (umin $a, $b))>;
    def accumulate_#rc : CustomInstr<Out, Three, (add (sub (smax $a, $b), (smin $a, $b)), $c)>;
    def less_product_#rc : CustomInstr<Out, Three, (sub $a, (mul $b, $c))>;
    def masked_xor_#rc : CustomInstr<Out, Three, (xor (and $a, $b), $c)>;
    def shifted_or_#rc : CustomInstr<Out, Three, (or (shl $a, $b), $c)>;
    def nor_#rc : CustomInstr<Out, Two, (not (or $a, $b))>;
  }
}
