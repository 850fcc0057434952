//! Runs one custom instruction on the registers that the kernel saved.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::patch::{self, BREAKPOINT};
use super::sys::{self, Call, PAGE};
use super::{code_at, code_range, fault, instructions, profile, sites, table};
use crate::table::{Instruction, Record, Site};
use crate::{Base, Encoding, Exchange, Field, MAX_LENGTH, MAX_OPERANDS, Operand, Operands};

/// The start of the kernel's `ucontext_t`.
#[repr(C)]
pub struct Context {
    header: [u64; 5],
    registers: [u64; 16],
    instruction_pointer: usize,
    other_registers: [u64; 6],
    floats: &'static mut FloatState,
    reserved: [u64; 8],
    pub blocked_signals: u64,
}

/// The start of what `fxsave` writes.
#[repr(C)]
struct FloatState {
    header: [u32; 6],
    control: u32,
    x87: [u32; 33],
    vectors: [[u8; 16]; 16],
}

impl Context {
    /// The general register with this number in an encoding.
    fn register(&mut self, number: u8) -> &mut u64 {
        const SAVED_AT: [u8; 16] = [13, 14, 12, 11, 15, 10, 9, 8, 0, 1, 2, 3, 4, 5, 6, 7];
        &mut self.registers[usize::from(SAVED_AT[usize::from(number % 16)] % 16)]
    }

    fn vector(&mut self, number: u8) -> &mut [u8; 16] {
        &mut self.floats.vectors[usize::from(number % 16)]
    }

    /// The value of an operand of the instruction that ends at `end`.
    fn read(&mut self, field: Field, operand: Operand, end: usize) -> u128 {
        match (operand, field) {
            (Operand::None, _) => 0,
            (Operand::Register(number), Field::Register { vector: true, .. }) => {
                u128::from_le_bytes(*self.vector(number))
            }
            (Operand::Register(number), _) => (*self.register(number)).into(),
            (Operand::Immediate(number), _) => number.into(),
            (Operand::Address(address), _) => {
                let base = match address.base {
                    Base::None => 0,
                    Base::Register(number) => *self.register(number),
                    Base::InstructionPointer => end as u64,
                };
                let index = address.index.map_or(0, |number| *self.register(number));
                let scaled = index.wrapping_mul(address.scale.into());
                base.wrapping_add(scaled).wrapping_add_signed(address.displacement.into()).into()
            }
        }
    }

    fn write(&mut self, field: Field, operand: Operand, value: u128) {
        match (operand, field) {
            (Operand::Register(number), Field::Register { vector: true, .. }) => {
                *self.vector(number) = value.to_le_bytes()
            }
            (Operand::Register(number), _) => *self.register(number) = value as u64,
            _ => {}
        }
    }
}

/// Remembers, by a hash of an address, the offset of the record that a search last found for it.
/// An entry is only a guess, which is tested like any record, so threads may race.
struct Cache([AtomicU32; 1024]);

impl Cache {
    fn find<T>(
        &self,
        address: usize,
        test: impl Fn(Record<'static>) -> Option<T>,
        search: impl FnOnce() -> Option<(Record<'static>, T)>,
    ) -> Option<T> {
        let entry = &self.0[address / 4 % self.0.len()];
        let guess = entry.load(Relaxed).checked_sub(1);
        guess.and_then(|offset| test(Record::at(table(), offset as usize)?)).or_else(|| {
            let (record, found) = search()?;
            entry.store(record.range().start as u32 + 1, Relaxed);
            Some(found)
        })
    }
}

/// The site at an address.
fn site_at(address: usize) -> Option<Site<'static>> {
    static CACHE: Cache = Cache([const { AtomicU32::new(0) }; _]);
    let is_here = |site: &Site| site.code() == Some(address);
    // Assembly gives a site two records. The compiler's, with the longer text, names the function.
    let search = || sites().filter(is_here).max_by_key(|site| site.text().len());
    let test = |record: Record<'static>| record.site().filter(is_here);
    CACHE.find(address, test, || search().map(|site| (site.record(), site)))
}

/// One use of an instruction.
struct Use {
    instruction: Instruction<'static>,
    function: usize,
    encoding: Encoding,
    operands: Operands,
    length: usize,
}

fn decode(address: usize, code: &[u8]) -> Option<Use> {
    static CACHE: Cache = Cache([const { AtomicU32::new(0) }; _]);
    let test = |record: Record<'static>| {
        let instruction = record.instruction()?;
        let (function, encoding) = (instruction.function()?, instruction.encoding());
        let (operands, length) = encoding.decode(code)?;
        Some(Use { instruction, function, encoding, operands, length })
    };
    let search = || instructions().find_map(|it| Some((it.record(), test(it.record())?)));
    CACHE.find(address, test, search)
}

/// The code at an address that may be another module's, which has no runtime of its own.
fn unlisted_code(address: usize) -> &'static [u8] {
    if !instructions().any(Instruction::has_unlisted_uses) {
        return &[];
    }
    let to_page_end = PAGE - address % PAGE;
    let goes_on = to_page_end >= MAX_LENGTH || fault::is_accessible(address + to_page_end, false);
    let length = if goes_on { MAX_LENGTH } else { to_page_end };
    // SAFETY: the processor has just fetched from the first page, and the second was tried.
    unsafe { core::slice::from_raw_parts(address as *const u8, length) }
}

/// What the program's file has for an address of its code, where no site remembers it.
fn byte_in_file(address: usize) -> Option<u8> {
    const LOADED: u32 = 1;
    let start = code_range().start;
    if cfg!(library) || !code_range().contains(&address) {
        return None;
    }
    // SAFETY: the code starts with the ELF header, which has the offset and the number of the
    // program headers at these places. The read stays within `byte`.
    unsafe {
        let first = start + *((start + 32) as *const usize);
        let count = usize::from(*((start + 56) as *const u16));
        let headers = core::slice::from_raw_parts(first as *const [usize; 7], count);
        let mut segments = headers.iter().filter(|header| header[0] as u32 == LOADED);
        let linked = address - start + segments.clone().next()?[2];
        let offset = segments.find_map(|&[_, offset, from, _, size, ..]| {
            (from..from + size).contains(&linked).then(|| offset + linked - from)
        })?;
        let path = c"/proc/self/exe".as_ptr() as usize;
        let (file, mut byte) =
            (sys::call(Call::Open, [path, sys::READ_ONLY_CLOSE_ON_EXEC]).ok()?, 0u8);
        let read = sys::call(Call::ReadAt, [file, (&raw mut byte) as usize, 1, offset]);
        sys::close(file);
        (read == Ok(1)).then_some(byte)
    }
}

/// Steps over the instruction that trapped, if it is one of this module's.
pub extern "C" fn emulate(context: &mut Context) -> bool {
    let address = context.instruction_pointer;
    let code = match code_at(address) {
        [] => unlisted_code(address),
        code => code,
    };
    let mut uncovered = [0; MAX_LENGTH];
    let code = if code.first() == Some(&BREAKPOINT) {
        let site = site_at(address);
        // A debugger that steps here waits for the handler to come back to this very address.
        if site.is_some_and(patch::patch_for_debugger) {
            return true;
        }
        let recorded = site.and_then(|site| site.expected().first().copied());
        let Some(first) = recorded.or_else(|| byte_in_file(address)) else { return false };
        let bytes = [first].into_iter().chain(code.iter().copied().skip(1));
        uncovered.iter_mut().zip(bytes).for_each(|(to, from)| *to = from);
        &uncovered
    } else {
        code
    };
    let Some(found) = decode(address, code) else { return false };
    if let Some((bad_address, writes)) = run(&found, context) {
        fault::report(bad_address, writes, context);
        return true;
    }
    if profile::is_on() {
        let own = Some(found.instruction).filter(|it| !it.is_short()).map(Instruction::record);
        site_at(address).map(Site::record).or(own).into_iter().for_each(profile::count);
    }
    context.instruction_pointer += found.length;
    true
}

/// Calls the meaning and writes its outputs, or gives the access that would fault.
fn run(found: &Use, context: &mut Context) -> Option<(usize, bool)> {
    let Use { encoding, operands, .. } = found;
    let end = context.instruction_pointer + found.length;
    let values: [u128; MAX_OPERANDS] =
        core::array::from_fn(|index| context.read(encoding.fields[index], operands[index], end));
    let mut exchange = Exchange { values, check: fault::check, fault: None };
    if found.instruction.is_short() {
        // SAFETY: the compiler made this function, which takes at most four integers.
        let function: extern "C" fn(u64, u64, u64, u64) -> u64 =
            unsafe { core::mem::transmute(found.function) };
        let [_, a, b, c, d, ..] = values.map(|value| value as u64);
        exchange.values[0] = function(a, b, c, d).into();
    } else {
        call_with_float_control(found.function, &mut exchange, &mut context.floats.control);
    }
    if exchange.fault.is_none() {
        let outputs = encoding.fields.iter().zip(operands).zip(exchange.values);
        for ((&field, &operand), value) in outputs.take(encoding.outputs.into()) {
            context.write(field, operand, value);
        }
    }
    exchange.fault
}

/// A handler starts with the default rounding and no flags. The meaning must see the program's.
fn call_with_float_control(function: usize, exchange: &mut Exchange, control: &mut u32) {
    const FLAGS: u32 = 0x3f;
    // An exception in the handler would end the program, whatever its action for that is.
    const MASKED: u32 = 0x1f80;
    let mut word = *control | MASKED;
    // SAFETY: the compiler made this C function. The kernel restores the control word afterwards,
    // and no float is used until then.
    unsafe {
        core::arch::asm!(
            "ldmxcsr [r12]",
            "call {function}",
            "stmxcsr [r12]",
            function = in(reg) function,
            in("rdi") exchange,
            in("r12") &mut word,
            clobber_abi("C"),
        );
    }
    *control |= word & FLAGS;
}
