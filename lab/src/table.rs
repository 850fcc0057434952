//! Tables of figures, as text.

/// Rows of cells, of which the first is the heading. The first and last columns hold words.
pub type Table = Vec<Vec<String>>;

/// How much more `value` is than `base`, or zero if there is no base.
pub fn percent(value: f64, base: f64) -> f64 {
    if base == 0.0 { 0.0 } else { 100.0 * (value / base - 1.0) }
}

/// A number with commas between its thousands.
pub fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    let sign = if number < 0 { "-" } else { "" };
    format!("{sign}{}", indicatif::HumanCount(number.unsigned_abs() as u64))
}

pub fn aligned(table: &Table) -> String {
    let width =
        |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..table[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(column, (cell, &width))| match column == 0 || column + 1 == row.len() {
            true => format!("{cell:<width$}  "),
            false => format!("{cell:>width$}  "),
        };
        row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end().to_owned()
            + "\n"
    };
    table.iter().map(line).collect()
}
