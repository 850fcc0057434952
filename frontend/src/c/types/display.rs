//! Types as C spells them, for messages.

use super::{ATOMIC, CONST, Kind, Length, Ty, Types, VOLATILE};

/// How many derivations are spelt. Types can share parts, so the whole may be enormous.
const BUDGET: u32 = 40;

impl Types {
    /// A type name, such as `int (*)[3]`.
    pub fn spell(&self, ty: Ty) -> String {
        self.spell_around(ty, String::new(), &mut { BUDGET })
    }

    /// `struct`, `union` or `enum`, for a type that has one of them.
    pub fn tag_keyword(&self, ty: Ty) -> &str {
        self.data(ty).spelling.split(' ').next().unwrap_or("")
    }

    /// Lets a record or an enumeration without a tag go by the name of its `typedef`.
    pub fn name_if_anonymous(&mut self, ty: Ty, name: &str) {
        if self.data(ty).spelling.ends_with('>') {
            self.data[ty.index()].spelling = name.to_owned().into();
        }
    }

    fn spell_around(&self, ty: Ty, inner: String, budget: &mut u32) -> String {
        if *budget == 0 {
            return format!("…{inner}");
        }
        *budget -= 1;
        let words = [(CONST, "const "), (VOLATILE, "volatile "), (ATOMIC, "_Atomic ")];
        let qualifiers: String = words.iter().filter(|word| ty.is(word.0)).map(|it| it.1).collect();
        let grouped = if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        match self.kind(ty) {
            Kind::Pointer(pointee) if ty.bare() != Ty::NULLPTR => {
                let inner = format!("*{qualifiers}{inner}").trim_end().to_owned();
                self.spell_around(pointee, inner, budget)
            }
            Kind::Array(element, length) => {
                let length = match length {
                    Length::Fixed(count) => count.to_string(),
                    Length::Unknown => String::new(),
                    Length::Variable(_) => "*".to_owned(),
                };
                self.spell_around(element, format!("{grouped}[{length}]"), budget)
            }
            Kind::Function(id) => {
                let prototype = &self.prototypes[id];
                let spell = |&param| self.spell_around(param, String::new(), budget);
                let mut params: Vec<String> = prototype.params.iter().map(spell).collect();
                if prototype.variadic {
                    params.push("...".to_owned());
                } else if params.is_empty() && !prototype.unchecked {
                    params.push("void".to_owned());
                }
                let inner = format!("{grouped}({})", params.join(", "));
                self.spell_around(prototype.result, inner, budget)
            }
            Kind::Complex(part) => {
                format!("{qualifiers}_Complex {}", self.spell_around(part, inner, budget))
            }
            Kind::Vector(lane, _) => {
                let (lane, size) = (self.spell(lane), self.size(ty));
                let spelling =
                    format!("{qualifiers}{lane} __attribute__((vector_size({size}))) {inner}");
                spelling.trim_end().to_owned()
            }
            _ => format!("{qualifiers}{} {inner}", self.data(ty).spelling).trim_end().to_owned(),
        }
    }
}
