//! What a source asks of a function's frame and code, besides what they compute.

/// Which frames get a guard value between their memory and their return address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StackProtector {
    /// None.
    Never,
    /// Those with `alloca`, or with a slot of 8 bytes or more that an address can overrun.
    Buffers,
    /// The same, for slots of any size.
    Strong,
    /// All.
    Always,
}

/// The attributes of one [`Function`](super::Function).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FunctionAttributes {
    /// The alignment of its address, or 0 for the usual one.
    pub align: u32,
    /// Its caller may leave the stack unaligned, so it aligns it to this. 0 if it need not.
    pub realign_stack: u32,
    /// None leaves it to the command line.
    pub stack_protector: Option<StackProtector>,
    /// It keeps nothing below the stack pointer.
    pub no_red_zone: bool,
    /// It touches each page of stack that it takes, so it cannot leap over a guard page.
    pub probes_stack: bool,
    /// It has a frame pointer.
    pub frame_pointer: bool,
    /// It stays on the stack during each of its calls.
    pub no_tail_calls: bool,
    /// Its entry is not marked as the target of an indirect branch.
    pub no_cf_check: bool,
    /// Its code leaves the vector registers to its assembly, so it can have no float or vector.
    pub no_vector_registers: bool,
    /// It has no prologue, and its assembly returns by itself.
    pub naked: bool,
    /// Changes to the features that its code may use, with commas between them: `bmi2,no-popcnt`.
    pub target: &'static str,
}

impl FunctionAttributes {
    /// Adds to the [`target`](Self::target).
    pub fn add_target(&mut self, options: &str) {
        let comma = if self.target.is_empty() { "" } else { "," };
        self.target = crate::constant::intern_text(format!("{}{comma}{options}", self.target));
    }

    /// These, with what `defaults` asks of every function.
    pub fn or(self, defaults: FunctionAttributes) -> FunctionAttributes {
        FunctionAttributes {
            align: self.align.max(defaults.align),
            realign_stack: self.realign_stack.max(defaults.realign_stack),
            stack_protector: self.stack_protector.or(defaults.stack_protector),
            no_red_zone: self.no_red_zone || defaults.no_red_zone,
            probes_stack: self.probes_stack || defaults.probes_stack,
            frame_pointer: self.frame_pointer || defaults.frame_pointer,
            no_tail_calls: self.no_tail_calls || defaults.no_tail_calls,
            target: if self.target.is_empty() { defaults.target } else { self.target },
            ..self
        }
    }

    /// Whether the body of `callee` loses nothing that it asked for in a function with these.
    pub fn can_hold(self, callee: FunctionAttributes) -> bool {
        let in_body = FunctionAttributes { align: 0, frame_pointer: false, ..callee };
        let is_guarded = match (self.stack_protector, callee.stack_protector) {
            (Some(own), Some(other)) => own >= other && other != StackProtector::Never,
            (own, other) => own == other,
        };
        let same_guard = self.stack_protector == callee.stack_protector;
        let same_target = callee.target.is_empty() || callee.target == self.target;
        let same_target = same_target && callee.no_vector_registers == self.no_vector_registers;
        same_target && !callee.naked && (same_guard || is_guarded) && self.or(in_body) == self
    }

    /// Each attribute that is set or not, with its word in the text form.
    pub(crate) fn flags(&mut self) -> [(&'static str, &mut bool); 7] {
        [
            ("no_red_zone", &mut self.no_red_zone),
            ("probes_stack", &mut self.probes_stack),
            ("frame_pointer", &mut self.frame_pointer),
            ("no_tail_calls", &mut self.no_tail_calls),
            ("no_cf_check", &mut self.no_cf_check),
            ("no_vector_registers", &mut self.no_vector_registers),
            ("naked", &mut self.naked),
        ]
    }
}

/// The parts of Intel's control-flow enforcement that a unit's code is fit for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ControlFlowProtection {
    /// Every target of an indirect branch is marked.
    pub branches: bool,
    /// Every return matches a call.
    pub returns: bool,
}

/// What to tell the user about a call of a function that is left after optimisation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallDiagnostic {
    /// Otherwise it is a warning.
    pub is_error: bool,
    /// The source's own words.
    pub message: String,
}
