//! Prints the tables as Rust, one row to a line.

use std::fmt::Debug;

use super::{List, Target};

impl Target {
    /// The tables as a Rust expression of type `Target`.
    pub fn to_rust(&self) -> String {
        let Target {
            features,
            architectures,
            registers,
            classes,
            homes,
            orders,
            conditions,
            nodes,
            intrinsics,
            instructions,
            patterns,
            pattern_files,
            customs,
            aliases,
            convention,
            roles,
            schedule,
        } = self;
        let fields = [
            table("features", features),
            table("architectures", architectures),
            table("registers", registers),
            table("classes", classes),
            table("homes", homes),
            table("orders", orders),
            table("conditions", conditions),
            table("nodes", nodes),
            table("intrinsics", intrinsics),
            table("instructions", instructions),
            table("patterns", patterns),
            table("pattern_files", pattern_files),
            table("customs", customs),
            table("aliases", aliases),
            format!("        convention: {convention:?},\n"),
            format!("        roles: {roles:?},\n"),
            format!("        schedule: {schedule:?},\n"),
        ];
        let imports = "use tdcc_tables::{Bank::*, Check::*, Form::*, Implied::*, Input::*, OperandKind::*, OrderCondition::*, TermKind::*, *};";
        format!(
            "{{\n    #[allow(unused_imports)]\n    {imports}\n    Target {{\n{}    }}\n}}\n",
            fields.concat()
        )
    }
}

fn table<T: Debug>(name: &str, rows: &List<T>) -> String {
    let rows: String = rows
        .iter()
        .enumerate()
        .map(|(index, row)| format!("            /* {index} */ {row:?},\n"))
        .collect();
    format!("        {name}: List(&[\n{rows}        ]),\n")
}
