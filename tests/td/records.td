// Inheritance, template arguments, late resolution and anonymous records.

class Forward;
class Base<int size, string name = "r" # size, bit flag = false> {
  int Size = size;
  int Bytes = !div(Size, 8);
  string Name = name;
  bit Flag = flag;
  string Own = NAME;
  Forward Next = ?;
}
class Forward { int Late = 1; }
class Wide { int Size = 64; }

def defaults : Base<8>;
def named : Base<flag = true, size = 16>;
def overridden : Base<8>, Wide;
def late : Base<8> { let Size = 128; }
def itself : Base<8>, Forward { let Next = itself; }

class Encoding<bits<3> opcode> {
  field bits<8> Inst;
  bits<4> rd;
  let Inst{7...5} = opcode;
  let Inst{0-3} = rd;
  field int Unresolved = !add(rd, 1);
}
def open : Encoding<5>;
let Inst<4> = 1, rd = 3 in
def closed : Encoding<2>;

class Factorial<int n> {
  assert !ge(n, 0), "no factorial of " # n;
  int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value));
}
def factorials {
  defvar three = 3;
  int Of3 = Factorial<three>.Value;
  int Of4 = Factorial<4>.Value;
  Factorial Shared = Factorial<3>;
  Factorial NotShared = Factorial<n = 3>;
}

foreach size = [8, 16] in
def : Base<size>;

// A dag's arguments are made before its operator, and a `!cond`'s tests before its values.
class Box<int n> { int N = n; }
class Order<int n> {
  dag Dag = (Box<n> Box<!add(n, 1)>);
  Box Chosen = !cond(!eq(Box<!add(n, 2)>.N, 0): Box<!add(n, 3)>, Box<!add(n, 4)>.N: Box<!add(n, 5)>);
}
def order : Order<0>;
