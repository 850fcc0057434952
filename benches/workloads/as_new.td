// Four instructions that x86-64 has, described as if they were new.

def ones : CustomInstr<(outs GR64:$d), (ins GR64:$a), (ctpop $a)>;
def zeros : CustomInstr<(outs GR64:$d), (ins GR64:$a), (ctlz $a)>;
def and_not : CustomInstr<(outs GR64:$d), (ins GR64:$a, GR64:$b), (and (not $a), $b)>;

def CASTAGNOLI : Table<i32, !foreach(byte, !range(256),
    !foldl(byte, !range(8), crc, step, !xor(!srl(crc, 1), !if(!and(crc, 1), 0x82F63B78, 0))))>;

// The processor's unit takes 8 bytes at once, so it is slower than this meaning needs.
let Constraints = "$crc = $d", Latency = 3 in
def crc_byte : CustomInstr<(outs GR32:$d), (ins GR32:$crc, GR32:$byte),
                           (xor (srl $crc, 8), (lookup CASTAGNOLI, (xor $crc, $byte)))>;
