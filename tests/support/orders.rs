//! Random allocation orders.

/// The general registers that an order may name.
pub const GENERAL: [&str; 15] = [
    "rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
    "r15",
];

/// An `--alloc-order` flag with registers of both banks. It is often as short as an order can be.
pub fn random_order(random: &mut fastrand::Rng) -> String {
    let mut pick = |mut bank: Vec<String>| {
        random.shuffle(&mut bank);
        let fewest = 3 + usize::from(bank[..3].iter().any(|name| name == "rbp"));
        let count = if random.bool() { fewest } else { random.usize(fewest..=bank.len()) };
        bank[..count].join(",")
    };
    let general = pick(GENERAL.map(String::from).into());
    format!(
        "--alloc-order={general},{}",
        pick((0..16).map(|number| format!("xmm{number}")).collect())
    )
}
