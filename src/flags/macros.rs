//! The predefined macros that tell a program how its code is generated.

use tdcc_frontend::c::MacroFlag;

use super::{Flags, Goal};

impl Flags {
    pub(super) fn macros(&self) -> Vec<MacroFlag> {
        let mut macros = Vec::new();
        let mut define = |definitions: &str, holds: bool| {
            let definitions = definitions.split(' ').filter(|_| holds);
            macros.extend(definitions.map(|it| MacroFlag::Define(it.into())));
        };
        // All code is position-independent, whatever the flags.
        define("__PIC__=2 __pic__=2", true);
        define("__PIE__=2 __pie__=2", !self.pic);
        define("__OPTIMIZE_SIZE__", self.goal() == Goal::Size);
        define("_REENTRANT", self.toolchain.iter().any(|flag| flag == "-pthread"));
        define("__ROUNDING_MATH__", self.c.rounding_math);
        // -ffast-math changes no code, so programs and the C library must not be told that it has.
        define("__FINITE_MATH_ONLY__=0", true);
        self.code_macros().for_each(|definition| define(&definition, true));
        macros
    }
}
