// Literals, suffixes and every operator of LLVM 19, on constants and on template arguments.

def op;
def other;
class Tagged<int tag> { int Tag = tag; bits<4> Code = tag; }
def one : Tagged<1>;
def two : Tagged<2>;

def literals {
  int Negative = -9223372036854775808;
  int Wrapped = 0xFFFFFFFFFFFFFFFF;
  int Large = 268435456;
  bits<4> Binary = 0b0110;
  bits<6> Joined = { 0b10, true, ?, Binary{2...1} };
  bits<3> Signed = -2;
  bits<4> Reversed = Binary{0-3};
  string Escapes = "tab\t" "quote\" /* not a comment */";
  code Block = [{ return "é"; }];
  list<list<int>> Nested = [[1, 2,], []];
  dag Dag = (op:$name 1:$a, $b, (other "x"), [one]);
  int 8bit = 8; /* comments /* nest */ */
}

class Numbers<int a, int b> {
  list<int> Arithmetic = [!add(a, b, 1), !sub(a, b), !mul(a, b, 2), !div(a, b), !logtwo(b)];
  list<int> Logic = [!and(a, b), !or(a, b), !xor(a, b, -1), !not(a), !shl(a, b), !sra(a, b), !srl(a, b)];
  list<bit> Order = [!eq(a, b), !ne(a, b), !lt(a, b), !le(a, b), !gt(a, b), !ge(a, b)];
  string Sign = !cond(!lt(a, 0): "negative", !eq(a, 0): "zero", true: "positive");
  int Lazy = !if(a, !div(b, a), 0);
  bits<8> Narrow = b;
}
def numbers : Numbers<-7, 2>;
def zero : Numbers<0, 4>;

class Strings<string s, int n> {
  string Pasted = s # n # "-" # unquoted;
  list<string> Cases = [!toupper(s), !tolower(s), !subst("a", "AA", s), !strconcat(s, ".", s)];
  list<string> Parts = [!substr(s, n), !substr(s, 0, n), !interleave([n, 2], ", "), !repr([n])];
  list<int> Counts = [!size(s), !empty(s), !find(s, "a"), !find(s, "a", n), !find(s, "z"), !lt(s, "C")];
  string StillCode = !strconcat([{x}], s);
}
def strings : Strings<"Banana", 2>;

class Lists<list<int> l> {
  list<int> Ends = [!head(l), l[1], !size(l)] # !tail(l);
  list<int> Slices = !listconcat(l[2...0], l[0,], l[[1, 1]], l[0-1, 3]);
  list<int> Ranges = !listconcat(!range(l), !range(2, 4), !range(9, 0, -4), !range(4, 0));
  list<int> Removed = !listremove(l, [1, 4]);
  list<string> Splat = !listsplat("x", !head(l));
  list<int> Doubled = !foreach(x, !filter(y, l, !gt(y, 1)), !mul(x, 2));
  int Sum = !foldl(0, l, sum, x, !add(sum, x));
}
def lists : Lists<[3, 1, 4, 1]>;

class Dags<dag d> {
  dag Joined = !con(d, (op 3), (? 4));
  dag Made = !dag(!getdagop(d), [1, ?], ["a", ?]);
  dag Edited = !setdagop(!setdagname(!setdagarg(d, "a", "new"), 1, "renamed"), other);
  dag Mapped = !foreach(x, d, !subst(one, two, x));
  Tagged Argument = !getdagarg<Tagged>(d, 0);
  int Mistyped = !getdagarg<int>(d, "a");
  string Name = !getdagname(d, 0);
  int Count = !size(d);
}
def dags : Dags<(op one:$a, (other one))>;

class Casts<string name, Tagged t> {
  Tagged Found = !cast<Tagged>(name);
  bits<2> Low = Found.Code{1...0};
  string Named = !cast<string>(t) # t.Tag;
  list<int> Tests = [!isa<Tagged>(t), !isa<string>(t), !exists<Tagged>(name), !exists<Tagged>("op"), !eq(t, Found)];
}
def casts : Casts<"two", one>;
