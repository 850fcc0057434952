// A small register file in LLVM's terms, with every set operator.

foreach name = ["add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence"] in
  def name;

class Register;
foreach n = 0...11 in def R#n : Register;

class Set<dag elements> { dag Elements = elements; }
def All : Set<(sequence "R%u", 0, 11)>;
def Down : Set<(sequence "R%u", 10, 1, 3)>;
def Union : Set<(add R3, [R2, R3], Down)>;
def Difference : Set<(sub All, Down, R0)>;
def Common : Set<(and Down, (trunc All, 5))>;
def Rotated : Set<(add (rotl Down, 1), (rotr (shl All, 9), -4))>;
def Woven : Set<(interleave (decimate All, 5), Down)>;

class ValueType<int size> { int Size = size; }
def i32 : ValueType<32>;
def i64 : ValueType<64>;

class HwMode;
def DefaultMode : HwMode;
def Wide : HwMode;
class RegInfo<int size> { int RegSize = size; int SpillSize = size; int SpillAlignment = size; }
class RegInfoByHwMode<list<HwMode> modes, list<RegInfo> infos> {
  list<HwMode> Modes = modes;
  list<RegInfo> Objects = infos;
}

class RegisterTuples<list<dag> registers> { list<dag> SubRegs = registers; }
class RegisterClass<list<ValueType> types, int alignment, dag members> {
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
  list<dag> AltOrders = [];
  int Size = 0;
  int CopyCost = 1;
  bit isAllocatable = 1;
  RegInfoByHwMode RegInfos = ?;
}

let RegInfos = RegInfoByHwMode<[DefaultMode, Wide], [RegInfo<32>, RegInfo<64>]> in {
  def Any : RegisterClass<[i32], 32, (sequence "R%u", 0, 11)>;
  def GPR : RegisterClass<[i32], 32, (add (sequence "R%u", 4, 7), (trunc Any, 4))> {
    let AltOrders = [(rotl GPR, 4), (decimate GPR, 2)];
  }
  def Low : RegisterClass<[i32], 32, (trunc Any, 2)>;
}

def Neighbours : RegisterTuples<[(decimate GPR, 2), (decimate (shl GPR, 1), 2)]>;
let CopyCost = -1, isAllocatable = 0 in
def Pairs : RegisterClass<[i64], 32, (add Neighbours)>;
