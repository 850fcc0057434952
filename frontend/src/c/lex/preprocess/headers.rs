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
    "stdbool.h" "stdckdint.h" "stddef.h" "stdint.h" "stdnoreturn.h" "unwind.h"
    "mmintrin.h" "xmmintrin.h" "emmintrin.h" "immintrin.h" "mm_malloc.h"
};

/// The other names of `<immintrin.h>`.
const LATER_INTRINSICS: [&str; 8] = [
    "pmmintrin.h",
    "tmmintrin.h",
    "smmintrin.h",
    "nmmintrin.h",
    "wmmintrin.h",
    "popcntintrin.h",
    "x86intrin.h",
    "x86gprintrin.h",
];

/// The path that stands for the header of this name, and its text.
pub fn find(name: &[u8]) -> Option<(&'static str, &'static str)> {
    let is_later = LATER_INTRINSICS.iter().any(|it| it.as_bytes() == name);
    let name = if is_later { b"immintrin.h" } else { name };
    HEADERS.iter().find(|header| header.0.as_bytes() == name).map(|&(_, path, text)| (path, text))
}
