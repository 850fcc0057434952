//! Prints results side by side, as Markdown.

/// What a table's numbers count.
#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Bytes,
    Count,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Unit::Seconds if value < 1.0 => format!("{:.1} ms", value * 1e3),
            Unit::Seconds => format!("{value:.2} s"),
            Unit::Bytes if value < 4e6 => format!("{:.0} kB", value / 1e3),
            Unit::Bytes => format!("{:.0} MB", value / 1e6),
            Unit::Count => format!("{:.2} M", value / 1e6),
        }
    }
}

/// One measure. The first column is ours, and each other is also shown as a multiple of it.
pub struct Table {
    title: String,
    unit: Unit,
    columns: Vec<String>,
    rows: Vec<(String, Vec<f64>)>,
}

impl Table {
    pub fn new(title: impl Into<String>, unit: Unit, columns: &[impl ToString]) -> Table {
        Table {
            title: title.into(),
            unit,
            columns: columns.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
        }
    }

    pub fn add(&mut self, name: &str, values: impl IntoIterator<Item = f64>) {
        self.rows.push((name.to_owned(), values.into_iter().collect()));
    }

    /// Prints it, unless it has no rows.
    pub fn print(&self) {
        let line = |first: &str, cells: Vec<String>| {
            let cells: String = cells.iter().map(|cell| format!(" {cell:>20} |")).collect();
            println!("| {first:<34} |{cells}");
        };
        if self.rows.is_empty() {
            return;
        }
        println!();
        line(&self.title, self.columns.clone());
        line(&"-".repeat(34), vec!["-".repeat(19) + ":"; self.columns.len()]);
        for (name, values) in &self.rows {
            let cell = |(column, &value)| match column {
                0 => self.unit.show(value),
                _ => format!("{} ({:.2}x)", self.unit.show(value), value / values[0]),
            };
            line(name, values.iter().enumerate().map(cell).collect());
        }
        if self.rows.len() > 1 {
            let mean = |column: usize| {
                let logs: f64 =
                    self.rows.iter().map(|(_, values)| (values[column] / values[0]).ln()).sum();
                format!("{:.2}x", (logs / self.rows.len() as f64).exp())
            };
            line("geometric mean", (0..self.columns.len()).map(mean).collect());
        }
    }
}
