// The instructions that the compiler emits by itself, for control flow, calls and frames.

def Roles {
  Instruction Jump = JMP;
  Instruction Branch = JCC;
  Instruction JumpIndirect = JMP64r;
  Instruction Call = CALL;
  Instruction CallIndirect = CALL64r;
  Instruction CallMemory = CALL64m;
  Instruction Return = RET;
  Instruction Trap = UD2;
  Instruction Push = PUSH64r;
  Instruction Pop = POP64r;
  Instruction CopyAddress = MOV64rr;
  Instruction MakeAddress = LEA64r;
  Instruction LoadCount = MOV32ri;
  Instruction ClearCount = MOV32r0;
  Instruction LoadAddress = MOV64rm;
  Instruction LoadTableEntry = MOVSX64rm32;
  Instruction AddAddress = ADD64rr;
  Instruction AddThreadPointer = ADD64rm_FS;
  Instruction PushF80 = FLD80m;
  Instruction PopF80 = FSTP80m;
  Instruction StoreAddress = MOV64mr;
  Instruction SubtractMemory = SUB64rm;
  Instruction CompareAddresses = CMP64rr;
  // With the immediate 0, it touches memory and changes nothing.
  Instruction Probe = OR64mi8;
  Instruction BranchTarget = ENDBR64;
  CondCode NotEqual = COND_NE;
  // What an address can multiply its index by.
  list<int> IndexScales = [1, 2, 4, 8];
  // The first whose immediate fits is used.
  list<Instruction> GrowStack = [SUB64ri8, SUB64ri];
  list<Instruction> ShrinkStack = [ADD64ri8, ADD64ri];
}
