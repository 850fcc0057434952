//! The metadata that says how to compile and link a whole module.

use tdcc_ir::Module;

use super::Result;
use super::cursor::{Cursor, Name, show};
use super::function_attributes::is_listed;
use super::metadata::Metadata;

/// These describe the source or the debug information, advise LLVM's optimiser, give defaults for
/// the functions that it makes, or allow what we need not do. `_` stands for a space.
const HINTS: &str = "wchar_size min_enum_size PIC_Level PIE_Level uwtable frame-pointer probe-stack stack-probe-size Dwarf_Version \
    DWARF64 Debug_Info_Version debug-info-assignment-tracking direct-access-external-data RtLibUseGOT \
    SemanticInterposition ThinLTO EnableSplitLTOUnit UnifiedLTO LTOPostLink ProfileSummary \
    CSProfileSummary CG_Profile MaxTLSAlign Large_Data_Threshold SkipRaxSetup NumRegisterParameters \
    Virtual_Function_Elim StrictVTablePointers* SDK_Version openmp nosanitize_*";

/// Obeys or refuses a named node, at whose value `cursor` stands.
pub fn read<'a>(
    name: Name,
    mut cursor: Cursor<'a>,
    metadata: &Metadata,
    module: &mut Module,
) -> Result<()> {
    let is_flags = match name {
        Name::Text(b"llvm.module.flags") => true,
        Name::Text(b"llvm.linker.options" | b"llvm.dependent-libraries") => false,
        _ => return Ok(()),
    };
    cursor.expect(b'!')?;
    cursor.expect(b'{')?;
    let mut count = 0;
    while cursor.has_item(count, b'}')? {
        let (start, text) = (cursor.at, cursor.text);
        let node = metadata.node(&mut cursor, text)?;
        if !is_flags {
            return cursor
                .fail(start, format!("`!{name}` is not supported; name the library in the link"));
        }
        read_flag(node, module)?;
        count += 1;
    }
    Ok(())
}

/// Reads `!{i32 behaviour, !"name", value}`.
fn read_flag(mut cursor: Cursor, module: &mut Module) -> Result<()> {
    cursor.expect(b'!')?;
    cursor.expect(b'{')?;
    cursor.skip_item()?;
    cursor.expect(b',')?;
    let start = cursor.at;
    cursor.expect(b'!')?;
    let name = cursor.string()?;
    cursor.expect(b',')?;
    let value = match cursor.peek() {
        b'!' if cursor.eat(b'!') && cursor.peek() == b'"' => cursor.string()?,
        _ => [cursor.word(), cursor.word()][1],
    };
    match (name, value) {
        (b"cf-protection-branch", _) => module.cf_protection.branches = value != b"0",
        (b"cf-protection-return", _) => module.cf_protection.returns = value != b"0",
        // These ask for the default.
        (b"Code Model", b"1")
        | (b"override-stack-alignment", b"0" | b"16")
        | (b"stack-protector-guard", b"tls")
        | (b"stack-protector-guard-reg", b"fs")
        | (b"stack-protector-guard-offset", b"40") => {}
        _ if is_listed(HINTS, show(name).replace(' ', "_").as_bytes()) => {}
        _ => {
            return cursor
                .fail(start, format!("the module flag `{}` is not supported", show(name)));
        }
    }
    Ok(())
}
