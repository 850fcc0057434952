//! A sweep as one self-contained page, which needs no script.

use std::cmp::Reverse;

use similar::{Algorithm, DiffOp};

use super::candidates::{Candidate, Kind};
use super::plot;
use super::report::{Counts, Report};
use super::sweep::Sweep;
use crate::html::{self, escape, table};
use crate::{Result, fail};

/// How many functions are shown side by side when `--diff` names none.
const DEFAULT_DIFFS: usize = 5;

/// Larger functions are shown side by side only when `--diff` names them, or there are no others.
const READABLE_BYTES: u64 = 1500;

/// What the page shows side by side.
pub struct Page<'s> {
    sweep: &'s Sweep,
    sides: [Candidate; 2],
    /// Those that `--diff` names.
    functions: Vec<usize>,
}

impl<'s> Page<'s> {
    /// Checks the options, so that a fault in them shows before the long work.
    pub fn new(
        sweep: &'s Sweep,
        candidates: &[Candidate],
        sides: &[String],
        shown: &[String],
    ) -> Result<Self> {
        let names = match sides {
            [] => [&candidates[0].name, &candidates[1].name],
            [right] => [&candidates[0].name, right],
            [left, right, ..] => [left, right],
        };
        let side = |name: &String| {
            let made_up = candidates.iter().find(|it| it.name == *name && it.kind != Kind::Named);
            let text = made_up.map_or(name.clone(), |it| it.registers.join(","));
            Candidate::parse(sweep.machine, name, Kind::Named, &text)
        };
        let mut functions = Vec::new();
        for name in shown {
            let before = functions.len();
            functions
                .extend((0..sweep.functions.len()).filter(|&at| sweep.functions[at].name == *name));
            if functions.len() == before {
                fail!(
                    "--diff {name}: the code has no such function; it may have been inlined everywhere"
                );
            }
        }
        Ok(Page { sweep, sides: [side(names[0])?, side(names[1])?], functions })
    }

    pub fn render(&self, report: &Report) -> Result<String> {
        let mut files: Vec<&str> =
            self.sweep.functions.iter().map(|function| &*function.file).collect();
        files.dedup();
        let more =
            if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        let mut page = format!(
            "{}<p>{} orders on the {} functions of <code>{}</code>{more}.</p>\n{}\n<h2>Totals</h2>\n\
             <p>These count instructions in the code, not how often they run.</p>\n{}",
            html::start("Allocation orders"),
            report.orders.len(),
            self.sweep.functions.len(),
            escape(files[0]),
            plot::svg(report)?,
            table(&report.totals()),
        );
        page.extend(report.executed().map(|rows| format!("<h2>Executed</h2>\n{}", table(&rows))));
        if let Some(times) = report.times() {
            page += "<h2>Run time</h2>\n<p>The outputs agree under all orders. A difference counts only if a rank \
                     test finds it and it exceeds the spread between the quartiles.</p>\n";
            page += &table(&times);
        }
        if let Some(td) = &report.td {
            page += &format!(
                "<h2>The best order found</h2>\n<pre class=\"scroll\">{}</pre>\n",
                escape(td)
            );
        }
        page += "<h2>Side by side</h2>\n";
        page += &self.side_by_side()?;
        page += "<h2>By function</h2>\n";
        let functions = &report.orders[0].functions;
        let mut by_size: Vec<usize> = (0..functions.len()).collect();
        by_size.sort_by_key(|&at| Reverse(functions[at].counts.bytes));
        for at in by_size {
            let note = format!("{} bytes", functions[at].counts.bytes);
            page += &self.details(at, false, &note, &table(&report.function(at)));
        }
        Ok(page + "</html>\n")
    }

    fn details(&self, function: usize, open: bool, note: &str, body: &str) -> String {
        let function = &self.sweep.functions[function];
        format!(
            "<details{}><summary><code>{}</code> <span>{}, {note}</span></summary>\n{body}</details>\n",
            if open { " open" } else { "" },
            escape(&function.name),
            escape(&function.file),
        )
    }

    fn side_by_side(&self) -> Result<String> {
        let [left, right] = &self.sides;
        let counts: [Vec<Counts>; 2] =
            [self.sweep.counts(&left.order)?, self.sweep.counts(&right.order)?];
        let sizes = |at: usize| (counts[0][at].bytes, counts[1][at].bytes);
        let mut functions = self.functions.clone();
        if functions.is_empty() {
            functions.extend(0..self.sweep.functions.len());
            functions.sort_by_key(|&at| {
                (sizes(at).0 > READABLE_BYTES, Reverse(sizes(at).0.abs_diff(sizes(at).1)))
            });
            functions.truncate(DEFAULT_DIFFS);
        }
        let mut html = String::new();
        for &at in &functions {
            let assembly =
                |side: &Candidate| self.sweep.assembly(&self.sweep.functions[at], &side.order);
            let rows = diff(&assembly(left)?, &assembly(right)?);
            let (left, right) = (escape(&left.name), escape(&right.name));
            let body = format!("<table class=\"diff\"><tr><th>{left}<th>{right}\n{rows}</table>\n");
            html += &self.details(
                at,
                at == functions[0],
                &format!("{} and {} bytes", sizes(at).0, sizes(at).1),
                &body,
            );
        }
        Ok(html)
    }
}

/// Table rows that pair the lines of two listings. Nearly every line has other registers, so lines
/// are matched by their first word alone.
fn diff(left: &[String], right: &[String]) -> String {
    let [old, new] = [left, right]
        .map(|lines| lines.iter().map(|line| line.split_whitespace().next()).collect::<Vec<_>>());
    let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let mut rows = String::new();
    for (_, old, new) in steps.iter().map(DiffOp::as_tag_tuple) {
        let (old, new) = (&left[old], &right[new]);
        for at in 0..old.len().max(new.len()) {
            let [old, new] = [old, new].map(|lines| lines.get(at).map_or("", String::as_str));
            let class = if old == new { "" } else { " class=\"changed\"" };
            rows += &format!("<tr{class}><td>{}<td>{}</tr>\n", marked(old, new), marked(new, old));
        }
    }
    rows
}

/// A line, with the words that differ from the other's in bold.
fn marked(line: &str, other: &str) -> String {
    let mut others = other.split_whitespace();
    let mark = |word: &str| match word.is_empty() || others.next() == Some(word) {
        true => escape(word).into_owned(),
        false => format!("<b>{}</b>", escape(word)),
    };
    line.split(' ').map(mark).collect::<Vec<_>>().join(" ")
}
