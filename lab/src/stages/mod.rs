//! `--emit=html`: a function's source, IR, selected and allocated code and bytes, on one page.

use std::collections::BTreeSet;
use std::fmt::Write;

use tdcc_backend::output::Syntax;
use tdcc_backend::trace::{Row, RowKind, Trace, pattern_text};
use tdcc_backend::{Backend, Format, Machine};
use tdcc_ir::{Function, Line, Linkage, Module};

use crate::html::{self, escape};
use crate::{Result, fail};

/// Browsers take long to lay out a page with more IR operations than this.
const MAX_OPERATIONS: usize = 10_000;

/// Source lines this close to one that has code are shown too.
const NEAR_LINES: u32 = 6;

/// Successive values get hues this far apart, so that no two near ones look alike.
const HUE_STEP: usize = 137;

/// The page of the functions with these names, or of all if there are none.
pub fn page(
    backend: &Backend,
    mut module: Module,
    names: &[String],
    syntax: Syntax,
) -> Result<String> {
    let mut backend = Backend { debug_directory: Some(String::new()), ..backend.clone() };
    backend.options.markers = true;
    // A stub would stand between the student and the instruction.
    if backend.custom != tdcc_backend::custom::Mode::Expand {
        backend.custom = tdcc_backend::custom::Mode::Bare;
    }
    // A function that is inlined everywhere would be gone.
    names
        .iter()
        .filter_map(|name| module.lookup(name))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|it| module.symbols[it].keep = true);
    backend.optimize(&mut module)?;
    backend.auto_select(&mut module);

    let (file, symbols) = (module.files[0].clone(), &module.symbols);
    module.functions.retain(|function| symbols[function.symbol].linkage != Linkage::InlineOnly);
    let name_of = |function: &Function| &symbols[function.symbol].name;
    if let Some(name) =
        names.iter().find(|name| !module.functions.iter().any(|it| name_of(it) == *name))
    {
        fail!("--function {name}: {file} defines no such function");
    }
    module.functions.retain(|function| names.is_empty() || names.contains(name_of(function)));
    let size: usize =
        module.functions.iter().flat_map(|it| it.blocks.values()).map(|it| it.body.len() + 1).sum();
    if size > MAX_OPERATIONS {
        fail!(
            "{file}: a page holds up to {MAX_OPERATIONS} operations, and this would have {size}; choose with --function NAME"
        );
    }
    let irs: Vec<(String, String)> = module
        .functions
        .iter()
        .map(|it| (name_of(it).clone(), tdcc_ir::print_function(&module, it)))
        .collect();
    let (unit, functions) = backend.unit(module, Format::Object)?;
    let traces = unit.select_each(functions, |selected| {
        unit.trace(backend.machine, selected, &backend.order, syntax)
    })?;

    let mut page = html::start(&file);
    let registers = backend.order.general_registers(backend.machine).join(", ");
    _ = write!(
        page,
        "<style>\n{}</style>\n{}<p>Allocation order: <code>{registers}</code></p>\n<nav>",
        include_str!("page.css"),
        include_str!("guide.html")
    );
    irs.iter()
        .enumerate()
        .for_each(|(at, (name, _))| _ = writeln!(page, "<a href=\"#f{at}\">{}</a>", escape(name)));
    page += "</nav>\n";
    let sources: Vec<_> =
        unit.module.files.iter().map(|file| (file, std::cell::OnceCell::new())).collect();
    let source = |line: Line| {
        let (file, text) = &sources[usize::from(line.file)];
        (
            file.as_str(),
            text.get_or_init(|| html::source_lines(file.as_ref())).get(line.number as usize - 1),
        )
    };
    for (at, ((name, ir), trace)) in irs.iter().zip(&traces).enumerate() {
        let count = |kind| trace.rows.iter().filter(|row| row.kind == kind).count();
        let bytes: usize =
            trace.rows.iter().flat_map(|row| &row.code).map(|code| code.1.len()).sum();
        let ir: Vec<(&str, Line)> = ir.lines().map(without_line).collect();
        let lines = trace.rows.iter().map(|row| row.line).chain(ir.iter().map(|it| it.1));
        _ = write!(
            page,
            "<section id=\"f{at}\">\n<h2>{} <small>bytes: {bytes}, spills: {}, reloads: {}, moves: {}</small></h2>\n<div class=\"panes\">\n\
             <div><table><tr><th colspan=\"2\">Source\n{}</table></div>\n<div><table><tr><th>IR\n{}</table></div>\n<div>{}</div>\n</div></section>\n",
            escape(name),
            count(RowKind::Spill),
            count(RowKind::Reload),
            count(RowKind::Move),
            source_rows(lines, &source),
            ir.iter()
                .map(|&(text, line)| format!("<tr{}><td>{}\n", line_attribute(line), escape(text)))
                .collect::<String>(),
            machine_table(backend.machine, trace),
        );
    }
    Ok(format!("{page}<script>\n{}</script>\n</html>\n", include_str!("page.js")))
}

/// A line of IR without its `!FILE:LINE`, and that place.
fn without_line(text: &str) -> (&str, Line) {
    let split = || {
        let (text, place) = text.rsplit_once(" !")?;
        let (file, number) = place.split_once(':').unwrap_or(("0", place));
        Some((text, Line { file: file.parse().ok()?, number: number.parse().ok()? }))
    };
    split().unwrap_or((text, Line::default()))
}

fn line_attribute(line: Line) -> String {
    if line.number == 0 {
        String::new()
    } else {
        format!(" data-line=\"{}:{}\"", line.file, { line.number })
    }
}

/// The lines that have code, and those in short gaps between them.
fn source_rows<'a>(
    lines: impl Iterator<Item = Line>,
    source: &impl Fn(Line) -> (&'a str, Option<&'a String>),
) -> String {
    let used: BTreeSet<(u16, u32)> =
        lines.filter(|it| it.number > 0).map(|it| (it.file, it.number)).collect();
    let (mut html, mut last) = (String::new(), None);
    for (file, number) in used {
        let near = last.filter(|&(other, before)| other == file && number - before <= NEAR_LINES);
        if near.is_none() {
            _ = writeln!(
                html,
                "<tr class=\"block\"><td colspan=\"2\">{}",
                escape(source(Line { file, number }).0)
            );
        }
        for number in near.map_or(number, |it: (u16, u32)| it.1 + 1)..=number {
            let line = Line { file, number };
            let text = escape(source(line).1.map_or("", String::as_str));
            _ = writeln!(
                html,
                "<tr{}><td class=\"faint\">{number}<td>{text}",
                line_attribute(line)
            );
        }
        last = Some((file, number));
    }
    html
}

/// Text in which each virtual register is an element of its own.
fn with_values(text: &str) -> String {
    let (mut html, mut is_symbol) = (String::new(), false);
    for piece in text.split_inclusive([' ', ',', '(', ')', '[', ']', ':', '*', '@']) {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
        match word
            .strip_prefix('v')
            .and_then(|number| number.parse::<usize>().ok())
            .filter(|_| !is_symbol)
        {
            Some(value) => {
                _ = write!(
                    html,
                    "<span data-value=\"{value}\">{word}</span>{}",
                    escape(&piece[word.len()..])
                )
            }
            None => html += &escape(piece),
        }
        is_symbol = piece.ends_with('@');
    }
    html
}

fn machine_table(machine: &Machine, trace: &Trace) -> String {
    let mut html = String::from(
        "<table class=\"machine\"><tr><th>Selected<th>Pattern<th>Allocated<th>Assembly<th>Bytes",
    );
    for place in &trace.places {
        _ = write!(
            html,
            "<th class=\"{}\">{}",
            if place.is_slot { "slot" } else { "register" },
            escape(&place.name)
        );
    }
    let mut above: &[Option<usize>] = &[];
    for Row { kind, line, selected, pattern, allocated, code, contents } in &trace.rows {
        let (class, note) = match kind {
            RowKind::BlockStart => ("block", ""),
            RowKind::Instruction => ("", ""),
            RowKind::Spill => ("spill", "spill"),
            RowKind::Reload => ("reload", "reload"),
            RowKind::Move => ("move", "move"),
        };
        let pattern = pattern.map_or(format!("<i>{note}</i>"), |pattern| {
            let (file, tree) = (
                machine.target.pattern_files[usize::from(pattern.file)],
                pattern_text(&machine.target, pattern),
            );
            format!(
                "{} <span class=\"faint\">{}:{}</span>",
                escape(&tree),
                escape(file),
                pattern.line
            )
        });
        let hex = |bytes: &[u8]| {
            bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
        };
        _ = write!(
            html,
            "\n<tr class=\"{class}\"{}><td>{}<td>{pattern}<td>{}<td>{}<td class=\"faint\">{}",
            line_attribute(*line),
            with_values(selected),
            escape(allocated),
            escape(&code.iter().map(|it| it.0.replace('\n', "; ")).collect::<Vec<_>>().join("\n")),
            code.iter().map(|it| hex(&it.1)).collect::<Vec<_>>().join("\n"),
        );
        for at in 0..trace.places.len() {
            let value = contents.get(at).copied().flatten();
            let is_first =
                *kind == RowKind::BlockStart || above.get(at).copied().flatten() != value;
            let cell = |value: usize| {
                let label = if is_first { format!("v{value}") } else { String::new() };
                format!(
                    "<td class=\"live\" data-value=\"{value}\" style=\"--hue:{}\">{label}",
                    value * HUE_STEP % 360
                )
            };
            html += &value.map_or("<td>".into(), cell);
        }
        above = contents;
    }
    html + "\n</table>"
}
