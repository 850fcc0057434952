//! Expands loops and multiclasses, whose bodies are kept as lists of unfinished records.

use super::Bindings;
use crate::error::{Result, bail};
use crate::limits;
use crate::source::Pos;
use crate::store::{Check, Draft, Event, Op, Store, Symbol, Val};

pub enum Entry {
    Record(Draft),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`, or one branch of an `if` as a loop with no iterator over one element or none.
pub struct Loop {
    pub pos: Pos,
    pub iterator: Option<Symbol>,
    pub list: Val,
    pub body: Vec<Entry>,
}

impl Entry {
    /// Calls `change` on every record, inside loops too.
    pub fn for_each_record(
        &mut self,
        change: &mut impl FnMut(&mut Draft) -> Result<()>,
    ) -> Result<()> {
        match self {
            Entry::Record(draft) => change(draft),
            Entry::Loop(inner) => {
                inner.body.iter_mut().try_for_each(|entry| entry.for_each_record(change))
            }
            Entry::Check(_) => Ok(()),
        }
    }
}

/// One expansion in progress.
pub struct Expansion {
    bindings: Bindings,
    /// Nothing will be substituted later, so every loop's list must be known.
    is_final: bool,
    /// The `defm` and the iterations that led here, outermost first.
    trail: Vec<(Event, Pos)>,
    /// The product of the lengths of the enclosing loops.
    iterations: usize,
    /// How many loops enclose this point.
    depth: usize,
    kept: usize,
}

impl Expansion {
    pub fn new(bindings: Bindings, is_final: bool, site: Option<(Event, Pos)>) -> Self {
        Expansion {
            bindings,
            is_final,
            trail: site.into_iter().collect(),
            iterations: 1,
            depth: 0,
            kept: 0,
        }
    }
}

impl Store {
    /// Defines a record, or runs a check or a loop, at the top level.
    pub fn run(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Record(draft) => self.define(draft),
            Entry::Check(check) => self.run_check(check),
            Entry::Loop(_) => {
                self.expand(&[entry], &mut Expansion::new(Bindings::default(), true, None), None)
            }
        }
    }

    /// Substitutes into copies of `entries`, and adds them to `out` or, with no `out`, runs them.
    pub fn expand(
        &mut self,
        entries: &[Entry],
        how: &mut Expansion,
        mut out: Option<&mut Vec<Entry>>,
    ) -> Result<()> {
        for entry in entries {
            let entry = match entry {
                Entry::Loop(inner) => {
                    self.expand_loop(inner, how, out.as_deref_mut())
                        .map_err(|error| self.place(error, inner.pos))?;
                    continue;
                }
                Entry::Check(check) => {
                    let mut pass = self.pass(how.bindings.clone(), false);
                    Entry::Check(self.resolve_check(*check, &mut pass)?)
                }
                Entry::Record(prototype) => {
                    let mut draft = prototype.clone();
                    for &(mut event, pos) in how.trail.iter().rev() {
                        if let Event::Expand { is_listed, .. } = &mut event {
                            *is_listed &= how.depth == 0;
                        }
                        draft.history = self.add_step(draft.history, event, pos);
                    }
                    self.substitute(&mut draft, how.bindings.clone())?;
                    Entry::Record(draft)
                }
            };
            match &mut out {
                Some(out) => self.keep(entry, how, out)?,
                None => self.run(entry)?,
            }
        }
        Ok(())
    }

    fn keep(&mut self, entry: Entry, how: &mut Expansion, out: &mut Vec<Entry>) -> Result<()> {
        how.kept += 1;
        if how.kept.max(out.len()) >= limits::RECORDS {
            bail!("this expands to more than {} records", limits::RECORDS);
        }
        if let (Entry::Record(draft), false) = (&entry, how.is_final) {
            self.record_bytes += size_of::<Entry>() + size_of_val(&draft.values[..]);
        }
        out.push(entry);
        self.check_budget()
    }

    fn expand_loop(
        &mut self,
        source: &Loop,
        how: &mut Expansion,
        mut out: Option<&mut Vec<Entry>>,
    ) -> Result<()> {
        how.depth += 1;
        if how.depth > limits::NESTING {
            bail!("loops are nested more than {} levels deep", limits::NESTING);
        }
        let list = self.loop_list(source.list, how)?;
        match (self.values.parts_of(list, Op::List).map(<[Val]>::to_vec), &mut out) {
            (Some(items), _) => {
                let outer = how.iterations;

                how.iterations *= items.len();
                if how.iterations > limits::ITERATIONS {
                    bail!("these nested loops would run more than {} times", limits::ITERATIONS);
                }
                for item in items {
                    self.values.work += 32;
                    self.check_budget()?;
                    if let Some(iterator) = source.iterator {
                        how.bindings.bind_plain(iterator, item);
                        how.trail.push((Event::Iterate(iterator, item), source.pos));
                    }
                    self.expand(&source.body, how, out.as_deref_mut())?;
                    if source.iterator.is_some() {
                        how.bindings.unbind_last();
                        how.trail.pop();
                    }
                }
                how.iterations = outer;
            }
            (None, Some(out)) if !how.is_final => {
                let mut body = Vec::new();
                self.expand(&source.body, how, Some(&mut body))?;
                self.keep(Entry::Loop(Loop { list, body, ..*source }), how, out)?;
            }
            (None, _) => {
                match self.values.parts_of(list, Op::If).filter(|_| source.iterator.is_none()) {
                    Some(parts) => {
                        bail!("an `if` needs a known bit or int, not {}", self.describe(parts[0]))
                    }
                    None => bail!("a `foreach` needs a known list, not {}", self.describe(list)),
                }
            }
        }
        how.depth -= 1;
        Ok(())
    }

    /// A choice between lists decides how many records there are, so its test cannot wait for them.
    fn loop_list(&mut self, list: Val, how: &Expansion) -> Result<Val> {
        if !list.is_symbolic() {
            return Ok(list);
        }
        let mut pass = self.pass(how.bindings.clone(), false);
        let list = self.resolve(list, &mut pass)?;

        let (true, Some(&[test, then, otherwise])) =
            (how.is_final, self.values.parts_of(list, Op::If))
        else {
            return Ok(list);
        };
        let mut pass = self.pass(how.bindings.clone(), true);
        let test = self.resolve(test, &mut pass)?;
        self.apply(Op::If, self.type_of(list), &[test, then, otherwise])
    }
}
