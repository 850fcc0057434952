//! A sweep of allocation orders over Lua, beside one optimised build of it by gcc.

use crate::measure::{interleaved, words};
use crate::support::TDCC;
use crate::support::corpus::{self, Project};
use crate::table::{Table, Unit};
use crate::{Plan, folder};

pub fn race(plan: &Plan) {
    if !plan.wants("orders/lua") {
        return;
    }
    let (lua, folder) = (corpus::lua(), folder("orders"));
    let sweep =
        vec![[words([TDCC, "orders", "-O2"]), words(&lua.flags), words(&lua.sources)].concat()];
    let build = lua
        .sources
        .iter()
        .map(|it| lua.compile_words(&["gcc", "-O2"], it, &Project::product(it, &folder, "o")));
    let costs = interleaved(&[sweep, build.collect()]);
    let mut table = Table::new("orders/lua", Unit::Seconds, &["tdcc, 20 orders", "gcc -O2, once"]);
    table.add("time", costs.iter().map(|cost| cost.seconds));

    table.print();
}
