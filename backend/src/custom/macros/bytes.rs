//! The part of a macro that writes a custom instruction's bytes, and its record in the table.

use std::fmt::Write;

use tdcc_runtime::table::{self, Site, VERSION};
use tdcc_runtime::{Field, SECTION};

use super::Source;
use crate::custom::Extension;
use crate::custom::operand::{Class, REGISTER_COUNT};
use crate::output::{Syntax, quoted};

/// The characters of an address. Digits come first, `x` is the last letter, and brackets come last.
const ALPHABET: &str = "0123456789abcdefiprsx-*+%()[]";

/// The words in `address.s` that stand for the codes of characters.
const CHARACTERS: [(&str, char); 6] = [
    ("LAST_LETTER", 'x'),
    ("MINUS", '-'),
    ("TIMES", '*'),
    ("OPEN_ROUND", '('),
    ("CLOSE_ROUND", ')'),
    ("OPEN_SQUARE", '['),
];

/// The helpers that read an address of registers and numbers, and write its bytes.
///
/// They take one term at a time, with the character that ends it. `.Lbracket` is the last bracket,
/// and `.Lfactor` is 1 after a register and `*`, or 2 after a number and `*`. They refuse any other
/// arithmetic, since they would get it wrong.
pub fn address_reader() -> String {
    let code = |letter: char| 1 + ALPHABET.find(letter).expect("names have only these letters");
    let words = (0..REGISTER_COUNT).map(|number| {
        let name = Class::General(8).register_name(number, Syntax::Intel);
        name.chars().fold(0, |word, letter| word * 64 + code(letter)).to_string()
    });
    let text = include_str!("address.s")
        .replace("ALPHABET", ALPHABET)
        .replace("REGISTERS", &words.collect::<Vec<_>>().join(", "));
    CHARACTERS
        .iter()
        .fold(text, |text, &(word, letter)| text.replace(word, &code(letter).to_string()))
}

/// The lines for one use.
pub struct Code {
    /// They compute, and write nothing.
    preparation: String,
    bytes: String,
    /// The bytes that a record holds of it: all, or the first where they may hold an address.
    expected: String,
    pub reads_address: bool,
}

impl Code {
    pub fn new(extension: &Extension, syntax: Syntax, source: impl Fn(usize) -> Source) -> Code {
        let encoding = &extension.encoding;
        let is_untied = |&(index, _): &(usize, Field)| {
            extension.custom.operands.get(index).is_some_and(|operand| operand.tied.is_none())
        };
        let fields = || encoding.fields.into_iter().enumerate().filter(is_untied);
        let (mut rex, mut address) = (format!("{}", 8 * u8::from(encoding.wide)), None);
        let mut body: Vec<String> = encoding.body().iter().map(|it| format!("{it:#04x}")).collect();
        for (index, field) in fields() {
            let value = source(index).expression();
            match (field, source(index)) {
                (Field::Register { byte, shift, mask, rex: bit, .. }, _) => {
                    _ = write!(body[usize::from(byte)], " + ({value} & {mask}) * {}", 1 << shift);
                    rex.extend((bit != 0).then(|| format!(" + ({value} / 8) * {bit}")));
                }
                (Field::Immediate { byte, size }, _) => (0..size).for_each(|at| {
                    body[usize::from(byte + at)] = format!("({value} >> {}) & 255", 8 * at)
                }),
                (Field::Address { byte, .. }, Source::Written(position)) => {
                    address = Some((usize::from(byte), format!("\\op{position}")))
                }
                _ => {}
            }
        }
        let list = |bytes: &[String]| format!("\t.byte {}\n", bytes.join(", "));
        let prefix = (encoding.prefix != 0).then(|| format!("{:#04x}", encoding.prefix));
        let prefixes = prefix.iter().map(|it| format!("\t.byte {it}\n")).collect::<String>()
            + "\t.if .Lrex\n\t.byte 0x40 + .Lrex\n\t.endif\n";
        let mut preparation = format!("\t.set .Lrex, {rex}\n");
        let Some((modrm, text)) = address else {
            let bytes = prefixes + &list(&body);
            return Code { preparation, expected: bytes.clone(), bytes, reads_address: false };
        };

        _ = writeln!(preparation, "\t.set .Lmodrm, {}", body[modrm]);
        let reads_address = !extension.custom.automatic_encoding;
        let start = if reads_address {
            _ = writeln!(preparation, "\ttdcc_address {text}\n\t.set .Lrex, .Lrex + .Laddress_rex");
            prefixes + &list(&body[..modrm]) + "\ttdcc_modrm\n"
        } else {
            as_real_instruction(&text, syntax)
        };
        let expected = match prefix {
            Some(prefix) => list(&[prefix]),
            None => format!(
                "\t.if .Lrex\n\t.byte 0x40 + .Lrex\n\t.else\n{}\t.endif\n",
                list(&body[..1])
            ),
        };
        Code { preparation, bytes: start + &list(&body[modrm + 1..]), expected, reads_address }
    }

    pub fn alone(self) -> String {
        self.preparation + &self.bytes
    }

    /// With a record that has no stub. That makes the site trap unless the compiler's own fits.
    pub fn with_record(self, instruction: &str) -> String {
        let text = format!(r#"{{"instruction":{}"#, serde_json::Value::from(instruction));
        let Code { preparation, bytes, expected, .. } = self;
        let lines = [
            format!("{preparation}.Lsite\\@:\n{bytes}\t.pushsection {SECTION}, \"aR\", @progbits"),
            format!(".balign {}\n.Lrecord\\@:", table::ALIGN),
            format!(".short {VERSION}, {}", Site::KIND),
            ".long .Lrecord_end\\@ - .Lrecord\\@".into(),
            ".long .Lsite\\@ - .".into(),
            format!(".zero {}", Site::EXPECTED - Site::STUB),
            format!(".byte .Lend\\@ - .Lstart\\@\n.Lstart\\@:\n{expected}.Lend\\@:"),
            ".byte 0".into(),
            format!(".ascii {}", quoted(text.as_bytes())),
            "tdcc_origin".into(),
            ".byte 0".into(),
            format!(".balign {}\n.Lrecord_end\\@:", table::ALIGN),
            ".popsection\n".into(),
        ];
        lines.join("\n\t")
    }
}

/// An automatic encoding starts with a real `ud1`, so the assembler takes any address in it.
fn as_real_instruction(address: &str, syntax: Syntax) -> String {
    let names = (0..REGISTER_COUNT).map(|number| Class::General(2).register_name(number, syntax));
    let operands = match syntax {
        Syntax::Att => format!("{address}, \\name"),
        Syntax::Intel => format!("\\name, word ptr {address}"),
    };
    format!(
        "\t.set .Lnumber, 0\n\t.irp name, {}\n\t.if .Lnumber == .Lmodrm / 8 + .Lrex * 2\n\
         \tud1 {operands}\n\t.endif\n\t.set .Lnumber, .Lnumber + 1\n\t.endr\n",
        names.collect::<Vec<_>>().join(", ")
    )
}
