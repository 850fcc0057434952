//! The flags that shape frames, sections and the protection of code.

use tdcc_ir::{ControlFlowProtection, StackProtector};

use super::Flags;

impl Flags {
    /// Whether it was one of them.
    pub(super) fn read_code_flag(&mut self, text: &str) -> bool {
        let (name, is_on) = match text.split_at_checked(2) {
            Some((kind, rest)) if let Some(rest) = rest.strip_prefix("no-") => {
                (format!("{kind}{rest}"), false)
            }
            _ => (text.to_owned(), true),
        };
        let (code, level) = (&mut self.code, |level| is_on.then_some(level));
        let protection = |branches, returns| ControlFlowProtection { branches, returns };
        match name.as_str() {
            "-fomit-frame-pointer" => code.attributes.frame_pointer = !is_on,
            "-foptimize-sibling-calls" => code.attributes.no_tail_calls = !is_on,
            "-mred-zone" => code.attributes.no_red_zone = !is_on,
            "-mstackrealign" => code.attributes.realign_stack = if is_on { 16 } else { 0 },
            "-ftree-vectorize" => {
                (code.tuning.no_loop_vectors, code.tuning.no_block_vectors) = (!is_on, !is_on)
            }
            "-ftree-loop-vectorize" | "-fvectorize" => code.tuning.no_loop_vectors = !is_on,
            "-ftree-slp-vectorize" | "-fslp-vectorize" => code.tuning.no_block_vectors = !is_on,
            "-funroll-loops" => code.tuning.unrolls = Some(is_on),
            "-ffunction-sections" => code.function_sections = is_on,
            "-fdata-sections" => code.data_sections = is_on,
            "-fexceptions" => self.c.exceptions = is_on,
            "-fstack-protector" => code.attributes.stack_protector = level(StackProtector::Buffers),
            "-fstack-protector-strong" => {
                code.attributes.stack_protector = level(StackProtector::Strong)
            }
            "-fstack-protector-all" => {
                code.attributes.stack_protector = level(StackProtector::Always)
            }
            // A function that asks for a guard always gets one.
            "-fstack-protector-explicit" => code.attributes.stack_protector = None,
            "-fstack-clash-protection"
            | "-fstack-check"
            | "-fstack-check=specific"
            | "-fstack-check=generic" => code.attributes.probes_stack = is_on,
            "-fstack-check=no" => code.attributes.probes_stack = false,
            "-fcf-protection" | "-fcf-protection=full" => {
                code.cf_protection = protection(is_on, is_on)
            }
            "-fcf-protection=branch" => code.cf_protection = protection(true, false),
            "-fcf-protection=return" => code.cf_protection = protection(false, true),
            "-fcf-protection=none" | "-fcf-protection=check" => {
                code.cf_protection = protection(false, false)
            }
            _ => {
                // What follows a colon only limits the padding.
                let value =
                    name.strip_prefix("-falign-functions=").and_then(|it| it.split(':').next());
                let Some(bytes) = value.and_then(|it| it.parse::<u16>().ok()) else { return false };
                code.attributes.align = u32::from(bytes).next_power_of_two();
            }
        }
        true
    }

    /// The macros that tell a program of them, as `NAME=VALUE`.
    pub fn code_macros(&self) -> impl Iterator<Item = String> + use<> {
        let protector = self.code.attributes.stack_protector.and_then(|level| match level {
            StackProtector::Never => None,
            StackProtector::Buffers => Some("__SSP__=1"),
            StackProtector::Always => Some("__SSP_ALL__=2"),
            StackProtector::Strong => Some("__SSP_STRONG__=3"),
        });
        let ControlFlowProtection { branches, returns } = self.code.cf_protection;
        let cet = u8::from(branches) | u8::from(returns) << 1;
        let fixed = protector.into_iter().chain(self.c.exceptions.then_some("__EXCEPTIONS=1"));
        fixed.map(String::from).chain((cet != 0).then(|| format!("__CET__={cet}")))
    }
}
