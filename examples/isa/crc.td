// One byte of the CRC-32 that zlib and Ethernet use. x86's own crc32 has another polynomial.

def crc_bit : PatFrag<(ops node:$crc), (xor (srl $crc, 1), (and (ineg (and $crc, 1)), 0xEDB88320))>;

// !foldl runs while the file is read, and builds a DAG eight steps deep.
def crc_byte : CustomInstr<(outs GR32:$dst), (ins GR32:$crc, GR32:$byte),
    !foldl((xor $crc, (and $byte, 255)), !range(8), state, bit_index, (crc_bit state))>;
