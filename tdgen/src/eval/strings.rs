//! The operators that work on strings.

use super::fold::{Folded, known};
use crate::error::{Result, bail};
use crate::store::{Op, Store, Symbol, Val};
use crate::{Error, limits};

fn check_size(bytes: usize) -> Result<()> {
    if bytes > limits::STRING_BYTES {
        bail!("a string is longer than {} MiB", limits::STRING_BYTES >> 20);
    }
    Ok(())
}

impl Store {
    /// Strings or code blocks, one after the other.
    pub(super) fn join_texts(&mut self, pieces: &[Val]) -> Result<Val> {
        let texts = pieces.iter().filter_map(|&piece| self.text_of(piece));
        check_size(texts.clone().map(str::len).sum())?;
        let text: String = texts.collect();
        self.values.work += text.len() as u64;
        Ok(Val::text(self.symbols.intern(&text), pieces.iter().any(|piece| piece.is_code())))
    }

    #[inline]
    pub(super) fn fold_concat(&mut self, first: Val, second: Val) -> Folded {
        let (a, b) = (known!(first.as_text()), known!(second.as_text()));
        let length = self.symbols.length(a) + self.symbols.length(b);
        self.values.work += length as u64;
        self.check_budget_at_times()?;
        check_size(length)?;
        Ok(Some(Val::text(self.symbols.concat(a, b), first.is_code() || second.is_code())))
    }

    #[inline(never)]
    pub(super) fn fold_string(&mut self, op: Op, operands: &[Val]) -> Folded {
        let texts = operands.iter().filter_map(|text| text.as_text());
        self.values.work += texts.map(|text| self.symbols.length(text) as u64).sum::<u64>();
        self.check_budget_at_times()?;
        let first = operands[0];
        let (text, is_code) = match op {
            Op::Subst => return self.fold_subst(first, operands[1], operands[2]),
            Op::Interleave => return self.fold_interleave(first, operands[1]),
            Op::Match => {
                let (text, pattern) = (known!(self.text_of(first)), known!(operands[1].as_text()));
                return Ok(Some(Val::bit(self.regex(pattern)?.is_match(text))));
            }
            Op::Find => {
                let (text, wanted) =
                    (known!(self.text_of(first)), known!(self.text_of(operands[1])));
                let start = start_in(op, text, known!(self.values.as_int(operands[2])))?;
                let found = memchr::memmem::find(&text.as_bytes()[start..], wanted.as_bytes());
                return Ok(Some(
                    self.values.int(found.map_or(-1, |offset| (start + offset) as i64)),
                ));
            }
            Op::Substr => {
                let (text, length) =
                    (known!(self.text_of(first)), known!(self.values.as_int(operands[2])));
                let start = start_in(op, text, known!(self.values.as_int(operands[1])))?;
                let Ok(length) = usize::try_from(length) else {
                    bail!("the length of a `!substr` is negative: {length}")
                };
                let end = start + length.min(text.len() - start);
                match text.get(start..end) {
                    Some(part) => (part.to_owned(), first.is_code()),
                    None if start == end => (String::new(), first.is_code()),
                    None => {
                        bail!("`!substr` counts bytes, and here it would cut a character apart")
                    }
                }
            }
            Op::ToLower => (known!(self.text_of(first)).to_ascii_lowercase(), false),
            Op::ToUpper => (known!(self.text_of(first)).to_ascii_uppercase(), false),
            _ if first.is_symbolic() => return Ok(None),
            _ => match first.as_def() {
                Some(def) => (self.show_def(def), false),
                None => {
                    let mut text = String::new();
                    self.print_up_to(&mut text, first, limits::STRING_BYTES);
                    (text, false)
                }
            },
        };
        self.computed_text(&text, is_code)
    }

    fn computed_text(&mut self, text: &str, is_code: bool) -> Folded {
        check_size(text.len())?;
        self.values.work += 8 * text.len() as u64;
        Ok(Some(Val::text(self.symbols.intern(text), is_code)))
    }

    fn fold_subst(&mut self, target: Val, replacement: Val, value: Val) -> Folded {
        let all = [target, replacement, value];
        if all.iter().all(|operand| operand.as_def().is_some()) {
            return Ok(Some(if value == target { replacement } else { value }));
        }
        if let [Some(target), Some(_), Some(name)] =
            all.map(|operand| self.values.parts_of(operand, Op::Variable))
        {
            return Ok(Some(if name[0] == target[0] { replacement } else { value }));
        }
        let [Some(target), Some(replacement), Some(text)] =
            all.map(|operand| self.text_of(operand))
        else {
            return Ok(None);
        };
        if target.is_empty() {
            bail!("`!subst` cannot replace the empty string");
        }
        // Most texts lack even the last byte, which is far quicker to tell.
        if !text.as_bytes().contains(&target.as_bytes()[target.len() - 1]) || !text.contains(target)
        {
            return Ok(value.as_text().map(Val::string));
        }
        if let growth @ 1.. = replacement.len().saturating_sub(target.len()) {
            check_size(text.len() + text.matches(target).count() * growth)?;
        }
        let replaced = text.replace(target, replacement);
        Ok(Some(self.string(&replaced)))
    }

    fn fold_interleave(&mut self, list: Val, separator: Val) -> Folded {
        let (items, between) =
            (known!(self.values.parts_of(list, Op::List)), known!(self.text_of(separator)));
        let (mut text, mut is_code) = (String::new(), false);
        for (index, &item) in items.iter().enumerate() {
            text.push_str(if index > 0 { between } else { "" });
            match self.text_of(item) {
                Some(piece) => text.push_str(piece),
                None => text.push_str(&known!(self.values.to_int(item)).to_string()),
            }
            // As in LLVM, the first item does not make the result code.
            is_code |= index > 0 && item.is_code();
            check_size(text.len())?;
        }
        self.values.work += 8 * items.len() as u64;
        self.computed_text(&text, is_code)
    }

    pub(super) fn regex(&self, pattern: Symbol) -> Result<regex_lite::Regex> {
        let pattern = &self.symbols[pattern];
        regex_lite::RegexBuilder::new(pattern).dot_matches_new_line(true).build().map_err(|cause| {
            Error::new(format!("invalid regular expression \"{pattern}\": {cause}"))
        })
    }
}

fn start_in(op: Op, text: &str, start: i64) -> Result<usize> {
    match usize::try_from(start) {
        Ok(start) if start <= text.len() => Ok(start),
        _ => bail!("`!{}` starts at {start}, outside the range 0...{}", op.name(), text.len()),
    }
}
