// Multiclasses, loops, conditions, sets of records, variables and the preprocessor.

#define CHOSEN
#ifdef CHOSEN // a comment may follow
#ifndef CHOSEN
  this is never read
#else
deftype Width = bits<7>;
#endif
#else
  nor is this
#endif

class Instr<string asm, Width width> { string Asm = asm; Width Size = width; bit Hot = 0; }
class Hot { bit Hot = 1; }
class Alias<Instr target> { Instr Target = target; bit Hot = 1; }

multiclass Forms<string asm, list<int> widths> {
  foreach width = widths in {
    defvar text = asm # width;
    def width # r : Instr<text, width>;
    if !eq(width, 64) then
      def Long # NAME : Instr<text # "q", width>;
    else if !eq(width, 8) then
      def : Alias<!cast<Instr>(NAME # width # "r")>;
  }
}
multiclass Plain<string asm> { def "" : Instr<asm, 0>; }
multiclass Family<string asm> : Plain<asm> {
  assert !not(!empty(asm)), "an instruction needs a name";
  let Hot = 0 in defm _ : Forms<asm, [8, 64]>;
}

defset list<Instr> Moves = {
  defm MOV : Plain<"mov">, Forms<"mov", [16]>, Hot;
}
defm ADD : Family<"add">;
defm : Plain<"unnamed">;

foreach i = {0, 3-2} in
  foreach j = 0...1 in
    if !and(!ne(i, j), !exists<Instr>("ADD")) then
      def R # i # _ # j;

def summary { list<Instr> All = Moves; }
