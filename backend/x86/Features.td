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

// No record uses these. Their macros tell of what <immintrin.h> has.
foreach name = ["aes", "pclmul", "sha"] in def "Has" # !toupper(name) : Feature<name>;
def HasAVX : Feature<"avx", [HasSSE42]>;
foreach name = ["avx2", "fma", "f16c"] in def "Has" # !toupper(name) : Feature<name, [HasAVX]>;

// This brings what it implies, but no macro that would promise its intrinsics.
let Macros = []<string> in
def HasAVX512F : Feature<"avx512f", [HasAVX2]>;

def : Architecture<["x86-64", "generic", "k8", "opteron", "athlon64", "athlon-fx"], []>;
def : Architecture<["nocona", "k8-sse3", "opteron-sse3", "athlon64-sse3", "eden-x2"], [HasSSE3]>;
def : Architecture<["amdfam10", "barcelona"], [HasSSE3, HasABM]>;
def : Architecture<["core2", "atom", "bonnell", "nano", "nano-1000", "nano-2000"], [HasSSSE3]>;
def : Architecture<["btver1"], [HasSSSE3, HasABM]>;
def : Architecture<["penryn", "nano-3000", "nano-x2", "nano-x4", "eden-x4"], [HasSSE41]>;
def : Architecture<["x86-64-v2", "nehalem", "corei7", "westmere", "sandybridge", "corei7-avx", "ivybridge",
                    "core-avx-i", "silvermont", "slm", "goldmont", "goldmont-plus", "tremont"], [HasSSE42]>;
def : Architecture<["bdver1"], [HasSSE42, HasABM]>;
def : Architecture<["bdver2", "bdver3", "btver2", "lujiazui"], [HasSSE42, HasABM, HasBMI]>;
def : Architecture<["x86-64-v3", "x86-64-v4", "haswell", "core-avx2", "broadwell", "skylake", "skylake-avx512", "skx",
                    "cannonlake", "cascadelake", "cooperlake", "icelake-client", "icelake-server", "tigerlake",
                    "rocketlake", "alderlake", "raptorlake", "meteorlake", "arrowlake", "arrowlake-s", "lunarlake",
                    "pantherlake", "wildcatlake", "novalake", "gracemont", "sierraforest", "grandridge",
                    "clearwaterforest", "sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d",
                    "diamondrapids", "knl", "knm", "bdver4", "znver1", "znver2", "znver3", "znver4", "znver5",
                    "yongfeng", "shijidadao"], [HasSSE42, HasABM, HasBMI, HasBMI2]>;
