//! Runs the steps of AutoSelect on one function.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Cfg, Effects, Function, Line, Module, Value};
use tdcc_tables::InstructionId;

use super::apply::{Backups, apply};
use super::candidate::Candidate;
use super::cover::BlockGraph;
use super::cuts::Cone;
use super::flatten::Region;
use super::goal::Goal;
use super::matcher::{Matcher, Scan};
use super::pack::{PACKED_TYPES, Packer};
use super::placement::Placement;
use super::prices::Prices;
use super::regroup::Regrouper;
use super::remarks::{self, Remark};
use super::table_reads::TableReads;
use crate::codegen::Codegen;
use crate::optimize::{self, Settings};
use crate::options::Options;
use crate::{Machine, timing::time};

/// The search for a machine's AutoSelect records in one module.
pub struct AutoSelect<'m> {
    codegen: Codegen<'m>,
    matcher: Matcher<'m>,
    latencies: FxHashMap<InstructionId, u32>,
    /// The records that it cannot look for.
    pub refusals: Vec<Remark>,
}

/// The uses that a block is to get, and the instructions that they should save.
#[derive(Default)]
struct Plan<'m> {
    chosen: Vec<Candidate<'m>>,
    gain: i64,
}

impl<'m> AutoSelect<'m> {
    /// Declares in `module` what selecting its functions needs.
    pub fn new(machine: &'m Machine, module: &mut Module, options: Options) -> Self {
        let (mut goals, mut refusals) = (Vec::new(), Vec::new());
        for extension in machine.auto_selected() {
            // The optimiser has turned the program's divisions by constants into products.
            let mut meaning = extension.function().clone();
            if extension.custom.is_pure()
                && meaning.nodes.values().any(|it| it.op.effects() == Effects::MAY_TRAP)
            {
                optimize::simplify_late(module, &Settings::default(), &mut meaning);
            }
            match Goal::all(extension, &meaning) {
                Ok(own) => goals.extend(own),
                Err(reason) => refusals.push(Remark {
                    line: Line::default(),
                    record: extension.record_name(),
                    text: format!("is never selected: {reason}"),
                }),
            }
        }
        let codegen = Codegen::new(machine, module, options);
        let ids = goals.iter().map(|goal| goal.extension.custom.instruction);
        let latencies = ids.map(|id| (id, machine.latency(id))).collect();
        AutoSelect { codegen, latencies, matcher: Matcher::new(goals), refusals }
    }

    /// What the parts of a function cost.
    pub fn prices(&self, module: &Module, function: &Function) -> Option<Prices> {
        time("AutoSelect prices", || Prices::of(&self.codegen, module, function.clone()))
    }

    /// Selects instructions in a function, and tells where.
    pub fn run(&self, module: &Module, function: &mut Function) -> Vec<Remark> {
        // After a long jump, only what the source put in memory can be trusted.
        if self.matcher.goals.is_empty() || function.calls_returns_twice() {
            return Vec::new();
        }
        let Some(before) = self.prices(module, function) else { return Vec::new() };
        let tables = TableReads::new(module, self.codegen.options.pic);
        let mut pass = Pass {
            select: self,
            module,
            scan: self.matcher.scan(&tables),
            packer: Packer::new(module),
            backups: Backups::default(),
            plans: FxHashMap::default(),
            budgets: SecondaryMap::new(),
        };
        let cfg = Cfg::new(function);
        for &block in &cfg.order {
            pass.budgets[block] = before.blocks[block] as f32;
            let plan = pass.plan(function, block, &before);
            pass.plans.extend((!plan.chosen.is_empty()).then_some((block, plan)));
        }
        pass.reshape(function, &cfg, &before);
        pass.commit(function)
    }

    /// Why the code of a finished function that comes close to a meaning did not get its instruction.
    pub fn misses(&self, module: &Module, function: &Function) -> Vec<Remark> {
        remarks::misses(&self.matcher, &TableReads::new(module, self.codegen.options.pic), function)
    }
}

struct Pass<'a, 'm> {
    select: &'a AutoSelect<'m>,
    module: &'a Module,
    scan: Scan<'a>,
    packer: Packer<'a>,
    backups: Backups,
    plans: FxHashMap<Block, Plan<'m>>,
    /// What each block cost at first, with the blocks whose work it has taken over.
    budgets: SecondaryMap<Block, f32>,
}

impl<'m> Pass<'_, 'm> {
    fn plan(&mut self, function: &Function, block: Block, prices: &Prices) -> Plan<'m> {
        let (machine, goals) = (self.select.codegen.machine, &self.select.matcher.goals);
        let latency = |&node: &Value| match prices.nodes[node] {
            0 => 0,
            _ => machine.operation_latency(function.op(node)),
        };
        // One cheap instruction cannot be bettered, unless it comes free with another result.
        let has_siblings = goals.iter().any(|goal| goal.siblings > 1);
        let is_worth_it = |cone: &Cone| {
            has_siblings
                || cone.nodes.iter().map(|&node| prices.nodes[node]).sum::<u32>() > 1
                || cone.nodes.iter().any(|node| latency(node) > 1)
        };
        let body = &function.blocks[block].body;
        self.scan.begin_block();
        let matches: Vec<_> =
            body.iter().flat_map(|&it| self.scan.add(function, it, is_worth_it)).collect();
        if matches.is_empty() {
            return Plan::default();
        }
        let graph = BlockGraph::new(function, body, prices);
        let mut placement = Placement::new(function, &graph, body);
        let mut candidates = Candidate::all(goals, &matches, &placement);
        let way = |it: &Candidate| {
            let own = self.select.latencies[&it.extension.custom.instruction];
            it.way(function, &graph, it.roots.len() == 1 && 2 * own <= latency(&it.anchor))
        };
        loop {
            let ways: Vec<_> = candidates.iter().map(way).collect();
            let cover = graph.cover(&ways);
            let unproved: Vec<usize> =
                cover.chosen().filter(|&at| !candidates[at].is_proved()).collect();
            if unproved.is_empty() {
                let chosen = cover
                    .chosen()
                    .map(|at| &candidates[at])
                    .filter(|it| placement.admit(&it.roots, it.anchor, &it.nodes, it.leaves()));
                return Plan { chosen: chosen.cloned().collect(), gain: cover.gain };
            }
            unproved.into_iter().rev().for_each(|at| _ = candidates.remove(at));
        }
    }

    /// Joins accesses, regroups chains and flattens branches, and keeps the blocks whose plans that improves.
    fn reshape(&mut self, function: &mut Function, cfg: &Cfg, before: &Prices) {
        let mut planned = Prices { blocks: before.blocks.clone(), ..Prices::default() };
        for (&block, plan) in &self.plans {
            planned.blocks[block] = planned.blocks[block].saturating_sub(plan.gain as u32);
        }
        // For each block that changes, its budget, and what it costs with the plans so far.
        let mut rivals = FxHashMap::<Block, [f32; 2]>::default();
        let mut is_bypassed = SecondaryMap::<Block, bool>::new();
        for &block in &cfg.order {
            if is_bypassed[block] {
                continue;
            }
            let region = Region::at(function, cfg, block);
            let rival = [before, &planned].map(|prices| match &region {
                Some(region) => [region.mean_price(function, prices), prices.blocks[block] as f32],
                None => [prices.blocks[block] as f32; 2],
            });
            let has_changed = self.pack(function, block) || self.regroup(function, block, before);
            if let Some(region) = region.filter(|region| self.flatten(function, region)) {
                region.interior.iter().for_each(|&it| is_bypassed[it] = true);
                rivals.insert(block, rival.map(|it| it[0]));
            } else if has_changed {
                rivals.insert(block, rival.map(|it| it[1]));
            }
        }
        if rivals.is_empty() {
            return;
        }
        let prices = self.select.prices(self.module, function).unwrap_or_default();
        for block in self.backups.blocks() {
            let (plan, [budget, rival]) = (self.plan(function, block, &prices), rivals[&block]);
            if !plan.chosen.is_empty()
                && ((i64::from(prices.blocks[block]) - plan.gain) as f32) < rival
            {
                self.plans.insert(block, plan);
                self.budgets[block] = budget;
            } else {
                self.backups.restore(function, block);
            }
        }
    }

    /// Joins the accesses of one type of lanes, if some match then takes whole words.
    fn pack(&mut self, function: &mut Function, block: Block) -> bool {
        self.select.matcher.goals.iter().any(Goal::has_lanes)
            && PACKED_TYPES.into_iter().any(|ty| {
                let Some(packed) = self.packer.pack(function, block, ty) else { return false };
                self.backups.save(function, block);
                let lanes = packed.install(function, block);
                let has_word = |cone: &Cone| {
                    cone.nodes.iter().filter(|it| lanes.contains(it)).count() >= ty.lanes() as usize
                };
                self.scan.begin_block();
                let is_found = function.blocks[block]
                    .body
                    .iter()
                    .any(|&it| !self.scan.add(function, it, has_word).is_empty());
                if !is_found {
                    self.backups.restore(function, block);
                }
                is_found
            })
    }

    fn regroup(&mut self, function: &mut Function, block: Block, prices: &Prices) -> bool {
        let body = function.blocks[block].body.clone();
        let matcher = &self.select.matcher;
        let regrouped = Regrouper { function, matcher, scan: &mut self.scan, prices }.run(&body);
        let Some((body, roots)) = regrouped else { return false };
        self.backups.save(function, block);
        function.blocks[block].body = body;
        roots.into_iter().for_each(|(root, op, args)| function.rewrite(root, op, &args));
        true
    }

    /// Flattens a region if each of its branches is then a part of some match.
    fn flatten(&mut self, function: &mut Function, region: &Region) -> bool {
        let flat = region.flatten(function);
        let mut left = flat.selects.clone();
        if left.is_empty() {
            return false;
        }
        self.scan.begin_block();
        for &value in function.blocks[region.head].body.iter().chain(&flat.nodes) {
            let has_branch = |cone: &Cone| cone.nodes.iter().any(|it| flat.selects.contains(it));
            for found in self.scan.add(function, value, has_branch) {
                left.retain(|select| !found.cone.nodes.contains(select));
            }
        }
        if left.is_empty() {
            self.backups.save(function, region.head);
            flat.install(function, region.head);
        }
        left.is_empty()
    }

    /// Carries out the plans, and takes back those that the selector does not bear out.
    fn commit(mut self, function: &mut Function) -> Vec<Remark> {
        let blocks =
            function.reverse_postorder().into_iter().filter(|it| self.plans.contains_key(it));
        let blocks: Vec<Block> = blocks.collect();
        if blocks.is_empty() {
            return Vec::new();
        }
        for &block in &blocks {
            self.backups.save(function, block);
            apply(self.module, function, block, &self.plans[&block].chosen);
        }
        let mut finished = function.clone();
        optimize::remove_dead_code(&mut finished);
        let after = self.select.prices(self.module, &finished);
        let is_kept = |block: &Block| {
            after.as_ref().is_some_and(|after| after.blocks[*block] as f32 <= self.budgets[*block])
        };
        let (kept, worse): (Vec<Block>, Vec<Block>) = blocks.into_iter().partition(is_kept);
        let remark = |candidate: &Candidate| Remark {
            line: function.nodes[candidate.anchor].line,
            record: candidate.extension.record_name(),
            text: "is used here".to_owned(),
        };
        let remarks = kept.iter().flat_map(|block| &self.plans[block].chosen).map(remark).collect();
        if worse.is_empty() {
            *function = finished;
        } else {
            worse.into_iter().for_each(|block| self.backups.restore(function, block));
            if !kept.is_empty() {
                optimize::remove_dead_code(function);
            }
        }
        remarks
    }
}
