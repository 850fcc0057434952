//! Which compiler `cc` is. Where gcc and clang differ, tdcc follows gcc, so clang cannot judge there.

use std::process::Command;
use std::sync::LazyLock;

use super::Outcome;

pub fn cc_is_gcc() -> bool {
    static IS_GCC: LazyLock<bool> = LazyLock::new(|| {
        let macros = Outcome::of(Command::new("cc").args(["-dM", "-E", "-xc", "/dev/null"]));
        !macros.success().contains("__clang__")
    });
    *IS_GCC
}
