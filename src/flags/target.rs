//! `-march` and the flags for single features. `--isa` files may add both, so they wait for the target.

use tdcc_backend::Machine;

use super::Flags;
use super::words::matches_any;
use crate::error::{Result, fail};

/// Features that no record uses, so that code is the same with them and without.
const UNUSED: &str = "mmx 3dnow* sse4a avx* fma4 xop aes pclmul vaes vpclmulqdq gfni sha cx16 sahf fxsr movbe \
    adx tbm rdrnd rdseed prfchw xsave* fsgsbase";

impl Flags {
    /// `machine` with the features that the flags ask for. As in gcc, the last `-march` comes first.
    pub fn configure<'m>(&self, machine: &'m Machine) -> Result<&'m Machine> {
        let (processors, options): (Vec<_>, Vec<_>) =
            self.target.iter().partition(|it| it.starts_with("arch="));
        // Code for the baseline runs on a processor that the records do not name.
        let mut features =
            processors.last().and_then(|it| machine.apply_option(0, it)).unwrap_or(0);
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
