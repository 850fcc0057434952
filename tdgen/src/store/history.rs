//! How each record came to be, as a linked list of steps that records share with their prototypes.
//! Instantiation chains and the line that set a field are worked out from it only when asked for.

use super::{ClassId, StepId, Store, Symbol, Val};
use crate::Error;
use crate::source::Pos;

#[derive(Clone, Copy)]
pub enum Event {
    /// A `def` or `class` statement.
    Start,
    /// The record is the value of a `Class<…>`.
    Instance(#[cfg_attr(not(feature = "cli"), expect(dead_code))] ClassId),
    Inherit(ClassId),
    Set(Symbol),
    SetBits(Symbol),
    /// A `defm`, or a multiclass's parent, instantiated the named multiclass.
    Expand {
        multiclass: Symbol,
        /// Whether LLVM counts it among the record's places, as it does for a `defm` but not through a loop.
        is_listed: bool,
    },
    /// A `foreach` gave its iterator a value.
    Iterate(Symbol, Val),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub event: Event,
    pub pos: Pos,
    pub previous: StepId,
}

/// A place that gave a field its value, or some of its bits.
pub struct Assignment {
    pub pos: Pos,
    /// The class that holds the place, and where the record named the parent that led to it.
    pub through: Option<(ClassId, Pos)>,
}

impl Store {
    pub fn add_step(&mut self, previous: StepId, event: Event, pos: Pos) -> StepId {
        super::grow(&mut self.steps, 1);
        self.steps.push(Step { event, pos, previous });
        StepId(self.steps.len() as u32 - 1)
    }

    /// The steps from the latest to the first.
    pub fn steps_back(&self, last: StepId) -> impl Iterator<Item = Step> {
        let earlier =
            |step: &Step| (!matches!(step.event, Event::Start)).then(|| self[step.previous]);
        std::iter::successors(Some(self[last]), earlier)
    }

    /// The `defm`s from the outermost inwards, and then the `def`.
    pub fn sites(&self, history: StepId) -> impl Iterator<Item = Step> {
        self.steps_back(history)
            .filter(|step| matches!(step.event, Event::Start | Event::Expand { .. }))
    }

    /// The places that a field's value comes from, latest first: any that set some of its bits, and
    /// then the one that set it whole.
    pub fn assignments(&self, mut history: StepId, field: Symbol) -> Vec<Assignment> {
        let (mut found, mut through) = (Vec::new(), None);
        loop {
            let Step { event, pos, previous } = self[history];
            history = previous;
            match event {
                Event::SetBits(name) if name == field => found.push(Assignment { pos, through }),
                Event::Set(name) if name == field => {
                    found.push(Assignment { pos, through });
                    return found;
                }
                Event::Inherit(class) if self.had_field_at(class, field, previous) => {
                    through = Some((class, through.map_or(pos, |(_, outer)| outer)));
                    history = self[class].body.history;
                }
                Event::Start => return found,
                _ => {}
            }
        }
    }

    /// A class that is declared early and defined later gave nothing to those that inherited it between.
    fn had_field_at(&self, class: ClassId, field: Symbol, step: StepId) -> bool {
        let body = &self[class].body;
        self[body.layout].position(field).is_some()
            && self.steps_back(body.history).any(|s| s.previous.0 < step.0)
    }

    /// Points `error` at a record, with its instantiation chain, and at the line that set `field`.
    /// The primary place is in the outermost file, which is the one that the user wrote.
    #[cold]
    pub fn blame(&self, mut error: Error, history: StepId, field: Option<Symbol>) -> Error {
        let locate = |pos| self.sources.locate(pos);
        let assignment = field
            .and_then(|field| Some((field, self.assignments(history, field).into_iter().next()?)));
        let set_here = |field| format!("`{}` is set here", &self.symbols[field]);
        if let Some((field, Assignment { pos, through })) = assignment {
            let nearest = locate(through.map_or(pos, |(_, parent)| parent));
            if self
                .sites(history)
                .next()
                .is_some_and(|site| locate(site.pos).file.start == nearest.file.start)
            {
                let text = match through {
                    Some(_) => format!("`{}` comes from this class", &self.symbols[field]),
                    None => set_here(field),
                };
                error = error.with_label(nearest, text);
            }
        }
        let is_plain = self.sites(history).count() == 1 && error.location().is_none();
        for site in self.sites(history) {
            let text = match site.event {
                Event::Expand { multiclass, .. } => {
                    format!("multiclass `{}` is instantiated here", &self.symbols[multiclass])
                }
                _ if is_plain => String::new(),
                _ => "in this record".to_owned(),
            };
            error = error.with_label(locate(site.pos), text);
        }
        if let Some((field, Assignment { pos, .. })) = assignment {
            error = error.with_label(locate(pos), set_here(field));
        }
        for step in self.steps_back(history) {
            if let Event::Iterate(name, value) = step.event {
                let place = locate(step.pos);
                error = error.with_label(
                    place,
                    format!("with {} = {}", &self.symbols[name], self.brief(value)),
                );
            }
        }
        error
    }
}
