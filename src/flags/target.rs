//! `-march` and the flags for single features. `--isa` files may add both, so they wait for the target.

use tdcc_backend::Machine;

use super::Flags;
use super::words::matches_any;
use crate::error::{Result, fail};

/// Features that no record uses, so that code is the same with them and without.
const UNUSED: &str = "mmx 3dnow* sse4a avx* fma4 xop vaes vpclmulqdq gfni cx16 sahf fxsr movbe \
    adx tbm rdrnd rdseed prfchw xsave* fsgsbase amx-* cldemote clflushopt clwb clzero enqcmd hle \
    hreset kl lwp movdir* mwait* pconfig pku prefetchwt1 ptwrite rdpid rtm serialize sgx tsxldtrk \
    uintr waitpkg wbnoinvd widekl";

impl Flags {
    /// `machine` with the features that the flags ask for. As in gcc, the last `-march` comes first.
    pub fn configure<'m>(&self, machine: &'m Machine) -> Result<&'m Machine> {
        let (processors, options): (Vec<_>, Vec<_>) =
            self.target.iter().partition(|it| it.starts_with("arch="));
        let mut features = 0;
        if let Some(option) = processors.last() {
            let Some(implied) = machine.apply_option(0, option) else {
                fail!(
                    "-m{option} names no processor that tdcc knows; use one such as x86-64-v3 or native"
                )
            };
            features = implied;
        }
        for option in options {
            match machine.apply_option(features, option) {
                Some(changed) => features = changed,
                None if option.starts_with(['+', '-']) => {}
                None if matches_any(UNUSED, option.strip_prefix("no-").unwrap_or(option)) => {}
                None => fail!(
                    "-m{option} is not supported, and ignoring it could change what the program does"
                ),
            }
        }
        Ok(machine.with_features(features))
    }
}
