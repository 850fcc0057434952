// The System V calling convention.

def SysV {
  list<Register> IntArgs = [RDI, RSI, RDX, RCX, R8, R9];
  list<Register> FloatArgs = [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
  // C needs two of each. LLVM passes larger results in the rest.
  list<Register> IntResults = [RAX, RDX, RCX];
  list<Register> FloatResults = [XMM0, XMM1, XMM2, XMM3];
  list<Register> CalleeSaved = [RBX, RBP, R12, R13, R14, R15];
  Register StackPointer = RSP;
  Register FramePointer = RBP;
  // A variadic call says here how many float registers it fills.
  Register FloatArgCount = RAX;
  // A call through a TLS descriptor takes and gives this one.
  Register ThreadDescriptor = RAX;
  // Neither an argument nor preserved, so it is free to hold the target of any indirect call.
  Register CallTarget = R11;
  // Another such register, for prologues, epilogues and landing pads.
  Register Scratch = R10;
  // In bytes, at a call.
  int StackAlignment = 16;
  // The bytes below the stack pointer that signal handlers leave alone.
  int RedZone = 128;

  // A variadic function saves its IntArgs and then its FloatArgs, with this many bytes for each.
  int SavedIntBytes = 8;
  int SavedFloatBytes = 16;
  // The offsets of the fields of a `va_list`, and its size.
  int VaIntPosition = 0;
  int VaFloatPosition = 4;
  int VaStackArgs = 8;
  int VaSaveArea = 16;
  int VaListBytes = 24;
  // Where the C library keeps the stack protector's value, from the thread pointer.
  int StackGuardOffset = 0x28;
  // The smallest guard area below a stack.
  int ProbeInterval = 4096;
}
