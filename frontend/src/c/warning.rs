//! The few warnings: code that gcc accepts, but that is almost always a mistake. gcc's flags
//! control them, since configure scripts turn them into errors to probe the system.

/// The preprocessor and the parser each drop later warnings.
pub const MAX_WARNINGS: usize = 20;

/// A kind of warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warning {
    ImplicitFunction,
    ImplicitInt,
    IntConversion,
    IncompatiblePointers,
    ReturnType,
    ExcessInitializers,
    UnknownAttribute,
    /// One in `[[…]]`, which C says is no error.
    ForeignAttribute,
    UnknownPragma,
    MacroRedefined,
    /// `#warning`, or `#pragma GCC warning`.
    Directive,
    /// `#pragma message`, which `-Werror` leaves alone.
    Message,
    /// A name in `#if` that is no macro.
    Undefined,
}

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Silent,
    Warning,
    Error,
}

impl Warning {
    /// What may follow `-W` to name it.
    fn names(self) -> &'static [&'static str] {
        match self {
            Warning::ImplicitFunction => &["implicit-function-declaration", "implicit"],
            Warning::ImplicitInt => &["implicit-int", "implicit"],
            Warning::IntConversion => &["int-conversion"],
            Warning::IncompatiblePointers => &["incompatible-pointer-types"],
            Warning::ReturnType => &["return-type"],
            Warning::ExcessInitializers => &["excess-initializers"],
            Warning::UnknownAttribute | Warning::ForeignAttribute => {
                &["attributes", "unknown-attributes"]
            }
            Warning::UnknownPragma => &["unknown-pragmas"],
            Warning::MacroRedefined => &["macro-redefined"],
            Warning::Directive => &["cpp"],
            Warning::Message => &["pragma-messages"],
            Warning::Undefined => &["undef"],
        }
    }

    /// What these flags make of it. C89 does not warn of what is implicit unless asked to.
    pub fn severity<'a>(self, flags: impl Iterator<Item = &'a String>, year: u16) -> Severity {
        let is_implicit = matches!(self, Warning::ImplicitFunction | Warning::ImplicitInt);
        // What is unknown may be meant to change the program, so only its own flag excuses it.
        let is_unknown = matches!(self, Warning::UnknownAttribute | Warning::UnknownPragma);
        let (mut is_on, mut is_error, mut all_are_errors) =
            (year >= 1999 || !is_implicit, is_unknown.then_some(true), false);
        match self {
            Warning::Undefined => is_on = false,
            Warning::Message => is_error = Some(false),
            _ => {}
        }
        for flag in flags {
            let is =
                |prefix| flag.strip_prefix(prefix).is_some_and(|it| self.names().contains(&it));
            match flag.as_str() {
                "-w" if !is_unknown => return Severity::Silent,
                "-Werror" | "-Wno-error" => all_are_errors = flag == "-Werror",
                _ if is("-Werror=") || is("-Werror-") => (is_on, is_error) = (true, Some(true)),
                _ if is("-Wno-error=") => is_error = Some(false),
                _ if is("-W") || is("-Wno-") => is_on = is("-W"),
                _ => {}
            }
        }
        match (is_on, is_error.unwrap_or(all_are_errors)) {
            (false, _) => Severity::Silent,
            (true, false) => Severity::Warning,
            (true, true) => Severity::Error,
        }
    }
}
