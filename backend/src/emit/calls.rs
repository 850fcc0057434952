//! Calls that come back in more than one way.
//!
//! An unwinder enters a landing pad with the stack and the callee-saved registers as they are after
//! the call. So to the optimiser and the allocator, unwinding is the call's return with an exception
//! among its results. The pad only moves that into place, and jumps to the code after the call.

use std::ops::Range;

use tdcc_ir::{Line, Signature};

use super::ListingBuilder;
use super::instruction::Filling;
use crate::listing::{CallSite, Label, Marker};
use crate::physical::Inst;

/// A call whose landing pad is still to be emitted.
pub(super) struct Pad<'a> {
    line: Line,
    signature: &'a Signature,
    code: Range<Label>,
    /// Where both ways meet again.
    join: Label,
}

impl<'a> ListingBuilder<'a> {
    pub(super) fn call(&mut self, call: &Inst) {
        let signature = self.function.special_call(call.kind, call.immediate);
        let catching = signature.filter(|it| !it.unwind_actions.is_empty());
        let start = catching.map(|_| self.label_here());
        self.instruction(call);
        let end = catching.map(|_| self.label_here());
        self.runs(Marker::Runs, call.segment as usize);
        if signature.is_some_and(|it| it.returns_twice) {
            self.mark_branch_target();
        }
        if let (Some(signature), Some(start), Some(end)) = (catching, start, end) {
            self.real(self.machine.target.roles.clear_count, Filling::registers(&[self.scratch()]));
            let join = self.label_here();
            self.pads.push(Pad { line: call.line, signature, code: start..end, join });
        }
        self.marker(Marker::AfterCall);
    }

    /// Emits the pads, and describes all the code from `start` on.
    pub(super) fn landing_pads(&mut self, start: Label) -> Vec<CallSite<Label>> {
        let (roles, abi) = (&self.machine.target.roles, &self.machine.abi);
        let (mut sites, mut covered) = (Vec::new(), start);
        // C++ ends the program when it unwinds through code that no entry covers.
        let plain = |code| CallSite { code, landing_pad: None, actions: Vec::new() };
        for Pad { line, signature, code, join } in std::mem::take(&mut self.pads) {
            self.describe_frame(true);
            let landing_pad = Some(self.label_here());
            self.set_line(line);
            self.mark_branch_target();
            for (to, &from) in self.machine.exception_registers().into_iter().zip(&abi.results[0]) {
                self.real(roles.copy_address, Filling::registers(&[to, from]));
            }
            // The code after the call takes its results off the x87 stack.
            for _ in signature.f80_offsets() {
                let memory = self.top_of_stack(0);
                self.real(roles.push_f80, Filling { memory, ..Filling::default() });
            }
            self.push_jump(roles.jump, 0, join);
            sites.push(plain(std::mem::replace(&mut covered, code.end)..code.start));
            sites.push(CallSite { code, landing_pad, actions: signature.unwind_actions.clone() });
        }
        if !sites.is_empty() {
            sites.push(plain(covered..self.label_here()));
        }
        sites
    }
}
