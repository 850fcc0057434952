// An argument that drops an unknown value makes no record, so later records keep LLVM's numbers.
class K<int x> { int y = x; }
class Fold<int p, list<int> w = [p]> { int f = K<!foldl(p, w, a, v, a)>.y; }
class Size<list<int> l> { int f = K<!size(l)>.y; }
class Head<list<int> l> { int f = K<!head(!foreach(i, l, !add(i, 1)))>.y; }
class Choice<bit c, int a, int b> { int f = K<!if(c, a, b)>.y; }
class Cases<bit c, int a, int b> { int f = K<!cond(c: a, true: b)>.y; }
class Both<int a, int b> { int f = K<!add(!and(a, b), 50)>.y; }
class Body<list<int> l, int b> { int f = K<!foldl(60, l, a, v, b)>.y; }
multiclass M<int m> {
  def a : Fold<m>;
  if m then {
    def b : Fold<1, [m, m]>;
    def c : Size<[m, m, m]>;
    def d : Head<[10, m]>;
    def e : Choice<1, 20, m>;
    def f : Cases<1, 30, m>;
    def g : Both<0, m>;
    def h : Body<[], m>;
  }
}
defm X : M<0>;
class Later<int m> : Size<[m, m]>;
def overridden : Later<2> { let f = K<99>.y; }

// Long lists that grow at either end, or from one list in two ways, are equal to those written out.
class L<list<int> l> { int sum = !foldl(0, l, s, i, !xor(!mul(s, 3), i)); }
defvar up = !foldl([]<int>, !range(200), l, i, l # [i]);
defvar down = !foldl([]<int>, !range(199, -1, -1), l, i, [i] # l);
def lists {
  list<L> same = [L<up>, L<down>, L<!range(200)>];
  list<L> branches = [L<up # [1]>, L<up # [2]>, L<[1] # down>, L<[2] # down # up>, L<up # [1]>];
  string appended = !foldl("<", [1, 2, 3], s, i, s # "," # i);
  string prepended = !foldl(">", [1, 2, 3], s, i, !strconcat(!cast<string>(i), s));
}
