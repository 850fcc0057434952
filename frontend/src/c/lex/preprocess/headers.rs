//! The headers that belong to the compiler. They are built in, so tdcc needs no installed files.

macro_rules! headers {
    ($($name:literal)*) => {
        &[$((
            $name,
            // make, ccache and debuggers take a name in angle brackets for no file.
            concat!("<tdcc/", $name, ">"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/include/", $name)),
        )),*]
    };
}

const HEADERS: &[(&str, &str, &str)] = headers! {
    "cet.h" "cpuid.h" "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h"
    "stdbool.h" "stdckdint.h" "stddef.h" "stdint.h" "stdnoreturn.h" "unwind.h"
};

/// The path that stands for the header of this name, and its text.
pub fn find(name: &[u8]) -> Option<(&'static str, &'static str)> {
    HEADERS.iter().find(|header| header.0.as_bytes() == name).map(|&(_, path, text)| (path, text))
}
