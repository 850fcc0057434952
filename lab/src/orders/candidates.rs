//! The orders that a sweep compares.

use serde::Serialize;
use tdcc_backend::{Machine, Order};

use crate::{Context, Result};

/// Each shorter order has this many registers fewer than the one before.
const SHORTER_BY: usize = 2;

/// Where an order comes from.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The `.td` files, or `--alloc-order`.
    Named,
    Random,
    /// The start of the default order.
    Fewer,
    /// The result of `--search`.
    Searched,
}

pub struct Candidate {
    pub name: String,
    pub kind: Kind,
    pub order: Order,
    /// Its general registers, as assembly names them.
    pub registers: Vec<&'static str>,
}

impl Candidate {
    /// The order that `--alloc-order=TEXT` gives.
    pub fn parse(machine: &Machine, name: &str, kind: Kind, text: &str) -> Result<Candidate> {
        let order = Order::parse(machine, text).context(format_args!("the order {text}"))?;
        Ok(Candidate {
            name: name.to_owned(),
            kind,
            registers: order.general_registers(machine),
            order,
        })
    }
}

/// The default order first, then the other named ones, random ones, and shorter and shorter ones.
/// `given` is the one that `--alloc-order` names.
pub fn candidates(
    machine: &Machine,
    given: Option<String>,
    random_count: u16,
    seed: u64,
) -> Result<Vec<Candidate>> {
    let mut names = Order::names(machine);
    names.extend(given.filter(|name| !names.contains(name)));
    let named = names.iter().map(|name| Candidate::parse(machine, name, Kind::Named, name));
    let mut candidates = named.collect::<Result<Vec<_>>>()?;

    let default = candidates[0].registers.clone();
    let mut random = fastrand::Rng::with_seed(seed);
    for number in 1..=random_count {
        let mut registers = default.clone();
        random.shuffle(&mut registers);
        candidates.push(Candidate::parse(
            machine,
            &format!("random-{number}"),
            Kind::Random,
            &registers.join(","),
        )?);
    }
    for count in (Order::MIN_REGISTERS + 1..default.len() - 1).step_by(SHORTER_BY).rev() {
        let list = default[..count].join(",");
        candidates.push(Candidate::parse(machine, &format!("first-{count}"), Kind::Fewer, &list)?);
    }
    Ok(candidates)
}
