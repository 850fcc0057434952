// The registers, their classes and their allocation orders.

def sub_8bit : SubRegIndex<8>;
def sub_16bit : SubRegIndex<16>;
def sub_32bit : SubRegIndex<32>;

// One general register at its four widths, from the narrowest.
multiclass Widths<int encoding, list<string> names> {
  foreach i = 0...3 in
    def NAME # !toupper(names[i])
        : Register<names[i], encoding, !if(!eq(i, 0), [], [!cast<Register>(!toupper(names[!if(i, !sub(i, 1), 0)]))])>;
}
defm "" : Widths<0, ["al", "ax", "eax", "rax"]>;
defm "" : Widths<1, ["cl", "cx", "ecx", "rcx"]>;
defm "" : Widths<2, ["dl", "dx", "edx", "rdx"]>;
defm "" : Widths<3, ["bl", "bx", "ebx", "rbx"]>;
defm "" : Widths<4, ["spl", "sp", "esp", "rsp"]>;
defm "" : Widths<5, ["bpl", "bp", "ebp", "rbp"]>;
defm "" : Widths<6, ["sil", "si", "esi", "rsi"]>;
defm "" : Widths<7, ["dil", "di", "edi", "rdi"]>;
foreach n = 8...15 in
  defm "" : Widths<n, ["r" # n # "b", "r" # n # "w", "r" # n # "d", "r" # n]>;

foreach n = 0...15 in def XMM#n : Register<"xmm" # n, n>;
def EFLAGS : Register<"eflags">;

// The four integer classes have the same orders, over the same three groups of registers.
class GeneralClass<ValueType vt, dag scratch, dag extendedScratch, dag saved, dag extendedSaved>
    : RegisterClass<"X86", [vt], vt.Size, (add scratch, extendedScratch, saved, extendedSaved)> {
  defvar all = !con(scratch, extendedScratch, saved, extendedSaved);
  let AltOrders = [
    !foldl((add), !range(!size(all)), rest, i, !con((add !getdagarg<Register>(all, i)), rest)),
    (add saved, extendedSaved, scratch, extendedScratch),
    (add extendedScratch, extendedSaved, scratch, saved),
    (add scratch, (trunc saved, 1), extendedScratch, saved, extendedSaved),
  ];
  let AltOrderNames = ["reversed", "callee-saved-first", "rex-first", "smallest"];
  // One early register without a REX prefix saves a few bytes, but costs leaf functions a push.
  let AltOrderSelect = [OrderIf<ForSize, 4>];
  let DiagnosticString = "operand must be a " # vt.Size # "-bit integer in a general register";
}

def GR8 : GeneralClass<i8, (add AL, CL, DL, SIL, DIL), (add R8B, R9B, R10B, R11B),
                       (add BL, BPL), (add R14B, R15B, R13B, R12B)>;
def GR16 : GeneralClass<i16, (add AX, CX, DX, SI, DI), (add R8W, R9W, R10W, R11W),
                        (add BX, BP), (add R14W, R15W, R13W, R12W)>;
def GR32 : GeneralClass<i32, (add EAX, ECX, EDX, ESI, EDI), (add R8D, R9D, R10D, R11D),
                        (add EBX, EBP), (add R14D, R15D, R13D, R12D)>;
def GR64 : GeneralClass<i64, (add RAX, RCX, RDX, RSI, RDI), (add R8, R9, R10, R11),
                        (add RBX, RBP), (add R14, R15, R13, R12)>;

def FR32 : RegisterClass<"X86", [f32], 32, (sequence "XMM%u", 0, 15)>;
def FR64 : RegisterClass<"X86", [f64], 64, (add FR32)>;
def VR128 : RegisterClass<"X86", [v2i64, v16i8, v8i16, v4i32, v4f32, v2f64,
                                  v2i8, v4i8, v8i8, v2i16, v4i16, v2i32, v2f32], 128, (add FR32)>;

// Never allocated: an instruction that reads the flags stands right after the one that sets them.
def CCR : RegisterClass<"X86", [i32], 32, (add EFLAGS)> {
  let CopyCost = -1;
  let isAllocatable = 0;
}
