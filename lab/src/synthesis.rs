//! What an instruction costs in hardware, as Yosys maps its Verilog to gates.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::process::Command;

use rayon::prelude::*;
use serde::Serialize;
use tdcc_backend::custom::Extension;

use crate::export::verilog;
use crate::{Context, Result, fail};

const MISSING: &str =
    "For each instruction's gates and logic depth, install Yosys (Debian's package yosys).";

/// The part of `synth` that logic without memory needs, and ABC's quick mapping.
const SCRIPT: &str = "read_verilog /dev/stdin; hierarchy -top tdcc_top; proc -norom; flatten; opt -fast; wreduce; \
                      alumacc; opt -fast; techmap; opt_expr -fine; opt_clean; abc -fast; opt_clean; stat; ltp -noff";

/// In gates of up to two inputs, and multiplexers. A State's register is not among them.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cost {
    pub gates: u64,
    /// The gates on the longest path.
    pub depth: u32,
}

/// One for each instruction, or else a sentence that says why there are none. The other figures
/// stand without them, so that is no error.
pub fn costs(extensions: &[&Extension]) -> std::result::Result<Vec<Cost>, String> {
    let costs = extensions.par_iter().with_max_len(1).map(|extension| cost(extension));
    costs.collect::<Vec<_>>().into_iter().collect::<Result<_>>().map_err(|error| match error {
        crate::Error::Message(cause) => cause,
        _ => unreachable!("nothing is compiled"),
    })
}

fn cost(extension: &Extension) -> Result<Cost> {
    // Yosys seeks in its input, so a pipe will not do.
    let write = |mut file: File| {
        file.write_all(verilog::alone(extension, "tdcc_top").as_bytes()).map(|()| file)
    };
    let input = tempfile::tempfile().and_then(write).context("cannot write a temporary file")?;
    let output = match Command::new("yosys").args(["-Q", "-T", "-p", SCRIPT]).stdin(input).output()
    {
        Err(error) if error.kind() == ErrorKind::NotFound => fail!("{MISSING}"),
        output => output.context("cannot run yosys")?,
    };
    let log = String::from_utf8_lossy(&output.stdout);
    let number = |text: &str| {
        text.trim_start().split(|it: char| !it.is_ascii_digit()).next()?.parse::<u64>().ok()
    };
    // Newer versions put the number first, and leave out a zero.
    let cells = |line: &str| {
        line.trim()
            .strip_prefix("Number of cells:")
            .or(line.strip_suffix(" cells"))
            .and_then(number)
    };
    let gates = log
        .rsplit_once("Printing statistics")
        .map(|(_, rest)| rest.lines().find_map(cells).unwrap_or(0));
    match (gates, log.rsplit_once("(length=").and_then(|(_, rest)| number(rest))) {
        (Some(gates), Some(depth)) => Ok(Cost { gates, depth: depth as u32 }),
        _ => fail!(
            "Yosys cannot synthesise `{}`, so gates are left out: {}",
            extension.record_name(),
            String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("it gave no figures"),
        ),
    }
}
