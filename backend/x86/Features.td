// What processors have beyond the baseline, and the names that -march takes.

def HasSSE3 : Feature<"sse3">, Cpuid<1, ECX, 0>;
def HasSSSE3 : Feature<"ssse3", [HasSSE3]>, Cpuid<1, ECX, 9>;
def HasSSE41 : Feature<"sse4.1", [HasSSSE3]>, Cpuid<1, ECX, 19>;
def HasPOPCNT : Feature<"popcnt">, Cpuid<1, ECX, 23>;
def HasCRC32 : Feature<"crc32">, Cpuid<1, ECX, 20>;
def HasSSE42 : Feature<"sse4.2", [HasSSE41, HasPOPCNT, HasCRC32]>, Cpuid<1, ECX, 20>;
def HasLZCNT : Feature<"lzcnt">, Cpuid<0x80000001, ECX, 5>;
def HasABM : Feature<"abm", [HasLZCNT, HasPOPCNT]>, Cpuid<0x80000001, ECX, 5>;
def HasBMI : Feature<"bmi">, Cpuid<7, EBX, 3>;
def HasBMI2 : Feature<"bmi2">, Cpuid<7, EBX, 8>;

// No record uses these. They bring what they imply, but no macro that would promise their intrinsics.
let Macros = []<string> in {
  def HasAVX : Feature<"avx", [HasSSE42]>;
  foreach name = ["avx2", "fma", "f16c", "avx512f"] in def "Has" # !toupper(name) : Feature<name, [HasAVX]>;
}

def : Architecture<["x86-64"], []>;
def : Architecture<["nocona", "k8-sse3", "opteron-sse3", "athlon64-sse3"], [HasSSE3]>;
def : Architecture<["amdfam10", "barcelona"], [HasSSE3, HasABM]>;
def : Architecture<["core2", "atom", "bonnell"], [HasSSSE3]>;
def : Architecture<["x86-64-v2", "nehalem", "corei7", "westmere", "sandybridge", "corei7-avx", "ivybridge", "core-avx-i",
                 "silvermont", "goldmont", "goldmont-plus", "tremont"], [HasSSE42]>;
def : Architecture<["x86-64-v3", "x86-64-v4", "haswell", "core-avx2", "broadwell", "skylake", "skylake-avx512", "cascadelake",
                 "icelake-client", "icelake-server", "tigerlake", "rocketlake", "alderlake", "raptorlake", "sapphirerapids",
                 "znver1", "znver2", "znver3", "znver4", "znver5"], [HasSSE42, HasABM, HasBMI, HasBMI2]>;
