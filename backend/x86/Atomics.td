// Atomic operations and fences.

class Locked<Width w> { list<int> Prefixes = !if(!eq(w.Bits, 16), [0x66, 0xF0], [0xF0]); }

foreach w = AllWidths in {
  // An exchange with memory needs no LOCK.
  def XCHG#w.Bits#rm : IB<w, 0x86, MRMDestMem, (outs w.RC:$dst), (ins w.RC:$a, mem:$p), "xchg $p, $dst",
                          [(set w.RC:$dst, (atomic_swap addr:$p, w.RC:$a))]>, TwoAddress;
  def LXADD#w.Bits : IB<w, 0xC0, MRMDestMem, (outs w.RC:$dst), (ins w.RC:$a, mem:$p), "xadd $p, $dst",
                        [(set w.RC:$dst, (atomic_load_add addr:$p, w.RC:$a))]>, TB, Locked<w>, TwoAddress, SetsFlags;
  def LCMPXCHG#w.Bits : IB<w, 0xB0, MRMDestMem, (outs w.A:$dst), (ins mem:$p, w.A:$old, w.RC:$new), "cmpxchg $p, $new",
                           [(set w.RC:$dst, (atomic_cmp_swap addr:$p, w.RC:$old, w.RC:$new))]>, TB, Locked<w>, SetsFlags;
}

// Without the lock, only signals cannot come between its load and its store. States are updated so.
foreach w = AllWidths in {
  defvar type = !cast<LLVMType>("llvm_i" # w.Bits # "_ty");
  def int_x86_thread_cmpxchg#w.Bits : Intrinsic<[type], [llvm_i64_ty, type, type], [IntrHasSideEffects]>;
  def CMPXCHG#w.Bits#rm : IB<w, 0xB0, MRMDestMem, (outs w.A:$dst), (ins mem:$p, w.A:$old, w.RC:$new), "cmpxchg $p, $new",
      [(set w.RC:$dst, (!cast<Intrinsic>("int_x86_thread_cmpxchg" # w.Bits) addr:$p, w.RC:$old, w.RC:$new))]>, TB, SetsFlags;
}

def : Pat<(atomic_fence), (SSE2_MFENCE)>;
def : Pattern<(barrier), []>;
