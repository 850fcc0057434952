//! The compilation unit: its line table, functions, blocks and variables.

use cranelift_entity::{EntityRef, SecondaryMap};
use gimli::write::{
    Address, AttributeValue, DwarfUnit, Expression, FileId, LineProgram, LineString, Range,
    RangeList, Sections, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding};
use tdcc_ir::debug::{Location, Scope, Subprogram, TypeId, Variable};
use tdcc_ir::{Definition, Line, Linkage, Module, Slot, Symbol, SymbolKind};

use super::Buffer;

/// What is known of a function's machine code. Positions count from its start.
pub struct Code<'a> {
    pub symbol: Symbol,
    /// From the frame's address at the call.
    pub slot_offsets: &'a SecondaryMap<Slot, Option<i32>>,
    /// Where the code of each line starts.
    pub lines: &'a [(u32, Line)],
    pub end: u32,
}

/// A unit under construction.
pub(super) struct Unit<'a> {
    pub dwarf: DwarfUnit,
    pub module: &'a Module,
    pub code: &'a [Code<'a>],
    /// `void` has no entry.
    pub types: SecondaryMap<TypeId, Option<UnitEntryId>>,
    files: Vec<FileId>,
}

/// A name as DWARF can hold it: not empty, and without a zero byte.
fn text(name: &str) -> Vec<u8> {
    let name = name.replace('\0', "");
    if name.is_empty() { ".".into() } else { name.into() }
}

fn address(function: usize, position: u32) -> Address {
    Address::Symbol { symbol: function, addend: position.into() }
}

/// The sections that are not empty.
pub(super) fn describe(
    module: &Module,
    code: &[Code],
    directory: &str,
) -> Vec<(gimli::SectionId, Buffer)> {
    let Some(unit_name) = module.files.first() else { return Vec::new() };
    let encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
    let string = |name| LineString::String(text(name));
    let mut dwarf = DwarfUnit::new(encoding);
    let program = &mut dwarf.unit.line_program;
    *program = LineProgram::new(
        encoding,
        LineEncoding::default(),
        string(directory),
        None,
        string(unit_name),
        None,
    );
    let here = program.default_directory();
    let files =
        module.files.iter().map(|name| program.add_file(string(name), here, None)).collect();

    let root = dwarf.unit.root();
    let mut unit = Unit { dwarf, module, code, types: SecondaryMap::new(), files };
    unit.add_types();
    for variable in &module.debug.globals {
        unit.add_variable(root, variable, None);
    }
    let mut ranges = Vec::new();
    for (index, function) in code.iter().enumerate().filter(|(_, it)| it.end != 0) {
        ranges
            .push(Range::StartEnd { begin: address(index, 0), end: address(index, function.end) });
        unit.add_function(index);
    }

    let producer = concat!("tdcc ", env!("CARGO_PKG_VERSION"));
    unit.set(root, gimli::DW_AT_producer, AttributeValue::String(producer.into()));
    unit.set(root, gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C11));
    unit.set_name(root, unit_name);
    unit.set(root, gimli::DW_AT_comp_dir, AttributeValue::String(text(directory)));
    unit.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    unit.set_ranges(root, ranges);

    let mut buffers = Sections::new(Buffer::new());
    unit.dwarf.write(&mut buffers).expect("the unit is well formed");
    let mut written = Vec::new();
    let Ok(()) = buffers.for_each_mut(|id, buffer| {
        written.push((id, std::mem::replace(buffer, Buffer::new())));
        Ok::<(), std::convert::Infallible>(())
    });
    written.retain(|(_, buffer)| !buffer.bytes.slice().is_empty());
    written
}

impl Unit<'_> {
    pub fn set(&mut self, entry: UnitEntryId, attribute: gimli::DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_name(&mut self, entry: UnitEntryId, name: &str) {
        self.set(entry, gimli::DW_AT_name, AttributeValue::String(text(name)));
    }

    fn set_line(&mut self, entry: UnitEntryId, line: Line) {
        let file = self.files[usize::from(line.file)];
        self.set(entry, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        self.set(entry, gimli::DW_AT_decl_line, AttributeValue::Udata(line.number.into()));
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<Range>) {
        let ranges = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    }

    fn add_function(&mut self, index: usize) {
        let (code, root) = (&self.code[index], self.dwarf.unit.root());
        let (symbol, source) =
            (&self.module.symbols[code.symbol], self.module.debug.functions.get(&code.symbol));
        let entry = self.dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        self.set_name(entry, source.map_or(&symbol.name, |it| &it.name));
        self.set(
            entry,
            gimli::DW_AT_external,
            AttributeValue::Flag(symbol.linkage != Linkage::Local),
        );
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(address(index, 0)));
        self.set(entry, gimli::DW_AT_high_pc, AttributeValue::Address(address(index, code.end)));
        if let Some(source) = source {
            self.add_locals(entry, index, source);
        }
        let mut lines = code.lines.iter().filter(|(_, line)| line.number != 0).peekable();
        let Some(&&(_, first)) = lines.peek() else { return };
        self.set_line(entry, first);
        let program = &mut self.dwarf.unit.line_program;
        program.begin_sequence(Some(address(index, 0)));
        for &(offset, line) in lines {
            let row = program.row();
            row.address_offset = offset.into();
            row.file = self.files[usize::from(line.file)];
            row.line = line.number.into();
            program.generate_row();
        }
        program.end_sequence(code.end.into());
    }

    fn add_locals(&mut self, function: UnitEntryId, index: usize, source: &Subprogram) {
        let mut frame = Expression::new();
        frame.op(gimli::DW_OP_call_frame_cfa);
        self.set(function, gimli::DW_AT_frame_base, AttributeValue::Exprloc(frame));
        self.set(
            function,
            gimli::DW_AT_prototyped,
            AttributeValue::Flag(source.prototype.is_checked),
        );
        self.set_type(function, source.prototype.result);
        let (params, locals): (Vec<_>, Vec<_>) =
            source.variables.iter().partition(|it| it.is_parameter);
        let code = &self.code[index];
        params.into_iter().for_each(|it| self.add_variable(function, it, Some(code)));
        if source.prototype.variadic {
            self.dwarf.unit.add(function, gimli::DW_TAG_unspecified_parameters);
        }

        let mut has_variables = vec![false; source.scopes.len()];
        locals.iter().filter_map(|it| it.scope).for_each(|scope| has_variables[scope] = true);
        let mut rows: Vec<usize> = (0..code.lines.len()).collect();
        rows.sort_by_key(|&row| (code.lines[row].1.file, code.lines[row].1.number));
        // A scope without variables stands for the one around it.
        let mut blocks: Vec<UnitEntryId> = Vec::new();
        for (scope, has_variables) in source.scopes.iter().zip(has_variables) {
            let mut block = scope.outer.map_or(function, |outer| blocks[outer]);
            if has_variables {
                block = self.dwarf.unit.add(block, gimli::DW_TAG_lexical_block);
                self.set_ranges(block, ranges_of(scope, index, code, &rows));
            }
            blocks.push(block);
        }
        for variable in locals {
            self.add_variable(
                variable.scope.map_or(function, |it| blocks[it]),
                variable,
                Some(code),
            );
        }
    }

    fn add_variable(&mut self, parent: UnitEntryId, variable: &Variable, code: Option<&Code>) {
        let mut location = Expression::new();
        let mut is_external = false;
        match variable.location {
            Location::Static(symbol) => {
                let about = &self.module.symbols[symbol];
                if about.definition == Definition::External {
                    return;
                }
                is_external = about.linkage != Linkage::Local;
                location.op_addr(address(self.code.len() + symbol.index(), 0));
                if about.kind == SymbolKind::ThreadLocal {
                    location.op(gimli::DW_OP_GNU_push_tls_address);
                }
            }
            Location::Slot(slot) | Location::Indirect(slot) => {
                // A variable that nothing uses has no place.
                if let Some(offset) = code.and_then(|code| code.slot_offsets[slot]) {
                    location.op_fbreg(offset.into());
                    if let Location::Indirect(_) = variable.location {
                        location.op_deref();
                    }
                }
            }
        }
        let tag = if variable.is_parameter {
            gimli::DW_TAG_formal_parameter
        } else {
            gimli::DW_TAG_variable
        };
        let entry = self.dwarf.unit.add(parent, tag);
        self.set_name(entry, &variable.name);
        self.set_type(entry, variable.ty);
        self.set_line(entry, variable.line);
        self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
        if is_external {
            self.set(entry, gimli::DW_AT_external, AttributeValue::FlagPresent);
        }
    }
}

/// The code of a scope's lines. `rows` has the indexes of the function's lines, in the source's order.
fn ranges_of(scope: &Scope, function: usize, code: &Code, rows: &[usize]) -> Vec<Range> {
    let line = |row: usize| (code.lines[row].1.file, code.lines[row].1.number);
    let first = rows.partition_point(|&row| line(row) < (scope.file, *scope.lines.start()));
    let inside =
        rows[first..].iter().take_while(|&&row| line(row) <= (scope.file, *scope.lines.end()));
    let mut inside: Vec<usize> = inside.copied().collect();
    inside.sort_unstable();
    let position = |row: usize| address(function, code.lines.get(row).map_or(code.end, |it| it.0));
    let runs = inside
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| (position(run[0]), position(run[run.len() - 1] + 1)));
    runs.filter(|(begin, end)| begin != end)
        .map(|(begin, end)| Range::StartEnd { begin, end })
        .collect()
}
