// What LLVM 22 has and LLVM 19 lacks.

class Root;
class Left : Root;
class Right : Root;
def both10 : Left, Right;
def both9 : Root;
def op;

class Newer<int n, string s, dag d> {
  list<int> Flat = !listflatten([[n], []<int>, [2, 3]]);
  list<bit> Tests = [!initialized(n), !match(s, "^[[:alpha:]]+[0-9]{2}$"), !match(s, "^x")];
  list<Root> All = !instances<Root>();
  list<Root> Matching = !instances<Root>(s);
  string Name = !getdagopname(d);
  dag Renamed = !con(!setdagopname(d, "new"), ([op][0] 2));
  int ShortCircuit = !and(n, !div(1, n));
}
def newer : Newer<0, "both10", (op:$old 1)>;
