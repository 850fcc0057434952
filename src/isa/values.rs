//! The values of a meaning, as a user types and reads them.

use tdcc_backend::Machine;
use tdcc_backend::custom::Extension;
use tdcc_ir::Type;

use crate::error::{Result, fail};

/// The instruction with this record's name, mnemonic or builtin.
pub fn find<'m>(machine: &'m Machine, name: &str) -> Result<&'m Extension> {
    let all = machine.isa().extensions();
    let by_record = all.iter().find(|it| it.record_name() == name);
    match by_record.or_else(|| all.iter().find(|it| it.name() == name || it.builtin == name)) {
        Some(extension) => Ok(extension),
        None => {
            let names: Vec<&str> = all.iter().map(|it| it.name()).collect();
            fail!("there is no custom instruction `{name}`; there are {}", names.join(", "))
        }
    }
}

/// The name and the type of each parameter of a meaning: the ins, and then the states that it reads.
pub fn parameters(extension: &Extension) -> Vec<(String, Type)> {
    let inputs = extension.custom.inputs().iter().map(|it| (format!("${}", it.name), it.seen));
    inputs.chain(extension.custom.reads.iter().map(|it| (it.name.into(), it.ty))).collect()
}

/// The same for its results: the outs, and then the states that it writes.
pub fn results(extension: &Extension) -> Vec<(String, Type)> {
    let outputs = extension.custom.outputs().iter().map(|it| (format!("${}", it.name), it.seen));
    outputs.chain(extension.custom.writes.iter().map(|it| (it.name.into(), it.ty))).collect()
}

/// Reads a number, a value's bits in hexadecimal, or a vector's lanes between commas.
pub fn parse(text: &str, ty: Type) -> Option<u128> {
    let text = text.trim().trim_start_matches(['[', '{']).trim_end_matches([']', '}']);
    if text.contains(',') {
        let lanes: Vec<&str> = text.split(',').collect();
        let lane = [ty.lane()].into_iter().filter(|_| lanes.len() == ty.lanes() as usize);
        let lane = lane.chain(Type::int(ty.bits() / lanes.len() as u32)).next()?;
        let packed = Type::vector(lane, lanes.len() as u32).filter(|it| it.bits() == ty.bits())?;
        let lanes: Option<Vec<i64>> =
            lanes.iter().map(|it| Some(parse(it, lane)? as i64)).collect();
        return Some(packed.from_lanes(lanes?));
    }
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let digits = digits.replace('_', "").to_ascii_lowercase();
    let magnitude = match (digits.split_at_checked(2), ty) {
        (Some(("0x", digits)), _) => u128::from_str_radix(digits, 16).ok()?,
        (Some(("0b", digits)), _) => u128::from_str_radix(digits, 2).ok()?,
        (_, Type::F32) => return text.parse::<f32>().ok().map(|it| it.to_bits().into()),
        (_, Type::F64) => return text.parse::<f64>().ok().map(|it| it.to_bits().into()),
        _ if ty.is_vector() => return parse(text, ty.lane()).map(|lane| ty.splat(lane as i64)),
        _ => digits.parse().ok()?,
    };
    match is_negative {
        true => (ty.is_int() && magnitude <= 1 << (ty.bits() - 1))
            .then(|| ty.truncate(magnitude.wrapping_neg())),
        false => (ty.truncate(magnitude) == magnitude).then_some(magnitude),
    }
}

/// A value's bits, at its full width.
pub fn hex(bits: u128, ty: Type) -> String {
    format!("0x{bits:0digits$x}", digits = ty.bits() as usize / 4)
}

/// A value as numbers. A negative integer is given unsigned too.
pub fn decimal(bits: u128, ty: Type) -> String {
    let lanes = |unsigned: bool| {
        let lane = |lane: i64| match ty.lane() {
            Type::F32 => format!("{:?}", f32::from_bits(lane as u32)),
            Type::F64 => format!("{:?}", f64::from_bits(lane as u64)),
            int if unsigned => int.unsigned(lane).to_string(),
            _ => lane.to_string(),
        };
        let lanes = ty.to_lanes(bits).map(lane).collect::<Vec<_>>().join(", ");
        if ty.is_vector() { format!("[{lanes}]") } else { lanes }
    };
    match (lanes(true), lanes(false)) {
        (unsigned, signed) if unsigned == signed => signed,
        (unsigned, signed) => format!("{unsigned} or {signed}"),
    }
}

/// A name, perhaps a value, and a remark.
pub type Row = (String, Option<(Type, u128)>, String);

/// The rows, in columns.
pub fn table(rows: &[Row]) -> String {
    let cells = |(name, value, remark): &Row| {
        let (ty, bits, number) = value
            .map(|(ty, bits)| (ty.to_string(), hex(bits, ty), decimal(bits, ty)))
            .unwrap_or_default();
        [name.clone(), ty, bits, format!("{number}  {remark}").trim().into()]
    };
    let rows: Vec<[String; 4]> = rows.iter().map(cells).collect();
    let [name, ty, bits] =
        [0, 1, 2].map(|at| rows.iter().map(|it| it[at].chars().count()).max().unwrap_or(0));
    let line = |[a, b, c, d]: &[String; 4]| {
        format!("{}\n", format!("{a:name$}  {b:ty$}  {c:bits$}  {d}").trim_end())
    };
    rows.iter().map(line).collect()
}
