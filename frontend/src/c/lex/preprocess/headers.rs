//! The headers that belong to the compiler. They are built in, so tdcc needs no installed files.

macro_rules! headers {
    ($($name:literal)*) => {
        &[$((
            $name,
            // make, ccache and debuggers take a name in angle brackets for no file.
            // Scripts that make rules from line markers, as Perl's does, skip `<built-in>`.
            concat!("<built-in> <", $name, ">"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/include/", $name)),
        )),*]
    };
}

const HEADERS: &[(&str, &str, &str)] = headers! {
    "cet.h" "cpuid.h" "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h"
    "stdbit.h" "stdbool.h" "stdckdint.h" "stddef.h" "stdint.h" "stdnoreturn.h" "unwind.h"
    "mmintrin.h" "xmmintrin.h" "emmintrin.h" "smmintrin.h" "immintrin.h" "mm_malloc.h"
};

/// The path that stands for the header of this name, and its text.
pub fn find(name: &[u8]) -> Option<(&'static str, &'static str)> {
    let name: &[u8] = match name {
        b"pmmintrin.h" | b"tmmintrin.h" | b"nmmintrin.h" | b"wmmintrin.h" | b"popcntintrin.h"
        | b"x86gprintrin.h" => b"smmintrin.h",
        b"x86intrin.h" => b"immintrin.h",
        _ => name,
    };
    HEADERS.iter().find(|header| header.0.as_bytes() == name).map(|&(_, path, text)| (path, text))
}
