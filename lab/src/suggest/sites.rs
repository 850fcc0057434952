//! Finds every piece of a hot function that one instruction within the limits could replace.
//!
//! A piece is one cone, or two that share a value. Cones are convex, and [`Placement`] admits only
//! pairs that can run at one place.

use smallvec::SmallVec;
use tdcc_backend::auto_select::{
    AutoSelect, BlockGraph, Cone, Cuts, Expression, Limits, Need, PACKED_TYPES, Packer, Placement,
    Prices, Region, TableReads, Way, input_cost,
};
use tdcc_ir::{Block, Cfg, Function, Module, Op, Type, Value};

use super::Settings;
use super::record::can_spell;
use super::shape::Piece;

const MAX_NODES: usize = 128;
const MAX_LOADS: usize = 2;
/// Loads and stores together. x86 itself has no instruction with more than two.
const MAX_ACCESSES: usize = 3;
/// The largest table that counts as logic.
const MAX_ENTRIES: usize = 256;
/// How many cones back the partner of a cone is looked for, and how large each of the two may be.
const MAX_PARTNERS: usize = 96;
const MAX_PAIRED_NODES: usize = 12;
/// How deep branches within branches are flattened by themselves.
const REGION_LEVELS: usize = 3;

/// A block, and the pieces of it that would save something.
pub struct Site {
    pub graph: BlockGraph,
    /// How often it runs.
    pub count: i64,
    /// The instructions that are run in addition if it is reshaped as its pieces need.
    pub penalty: i64,
    /// By their last root, each with what it saves alone.
    pub pieces: Vec<(Piece, Way, i64)>,
}

/// Says by its nodes whether a piece counts.
type Filter<'a> = &'a dyn Fn(&[Value]) -> bool;

pub struct Survey<'a> {
    pub settings: &'a Settings,
    pub select: &'a AutoSelect<'a>,
    pub module: &'a Module,
    pub tables: TableReads<'a>,
}

impl Survey<'_> {
    /// The sites among those blocks that run at least `least` instructions.
    pub fn sites(
        &self,
        function: &Function,
        count: impl Fn(Block) -> u64,
        least: u64,
    ) -> Vec<Site> {
        let Some(prices) = self.select.prices(self.module, function) else { return Vec::new() };
        let cfg = Cfg::new(function);
        let executed =
            |prices: &Prices, block: Block| (count(block) * u64::from(prices.blocks[block])) as i64;
        let hot = cfg.order.iter().filter(|&&block| executed(&prices, block) >= least as i64);
        let hot: Vec<Block> = hot.copied().collect();
        let mut sites: Vec<Site> =
            hot.iter().map(|&it| self.site(function, it, &prices, count(it), &|_| true)).collect();

        let mut packed = function.clone();
        for ty in PACKED_TYPES {
            let mut packer = Packer::new(self.module);
            let pack = |&block: &Block| {
                Some((block, packer.pack(&mut packed, block, ty)?.install(&mut packed, block)))
            };
            let changed: Vec<(Block, Vec<Value>)> = hot.iter().filter_map(pack).collect();
            let Some(new_prices) =
                changed.first().and_then(|_| self.select.prices(self.module, &packed))
            else {
                continue;
            };
            for (block, lanes) in changed {
                let has_word = |nodes: &[Value]| {
                    nodes.iter().filter(|it| lanes.contains(it)).count() >= ty.lanes() as usize
                };
                let site = self.site(&packed, block, &new_prices, count(block), &has_word);
                sites.push(Site {
                    penalty: executed(&new_prices, block) - executed(&prices, block),
                    ..site
                });
            }
            packed = function.clone();
        }

        let whole = |region: &Region| -> i64 {
            region.interior.iter().chain([&region.head]).map(|&it| executed(&prices, it)).sum()
        };
        let regions = cfg
            .order
            .iter()
            .filter(|&&it| count(it) > 0)
            .filter_map(|&it| Region::at(function, &cfg, it));
        let mut regions: Vec<Region> = regions.filter(|it| whole(it) >= least as i64).collect();
        for _ in 0..REGION_LEVELS {
            let is_inner =
                |region: &Region| regions.iter().any(|it| it.interior.contains(&region.head));
            let (inner, outer): (Vec<_>, Vec<_>) = regions.iter().cloned().partition(is_inner);
            if outer.is_empty() {
                break;
            }
            let mut flat = function.clone();
            let flatten = |region: &Region| {
                let code = region.flatten(&mut flat);
                let selects = code.selects.clone();
                code.install(&mut flat, region.head);
                selects
            };
            let selects: Vec<Vec<Value>> = outer.iter().map(flatten).collect();
            let Some(prices) = self.select.prices(self.module, &flat) else { break };
            for (region, selects) in outer.iter().zip(selects).filter(|it| !it.1.is_empty()) {
                let has_all = |nodes: &[Value]| selects.iter().all(|it| nodes.contains(it));
                let site = self.site(&flat, region.head, &prices, count(region.head), &has_all);
                sites
                    .push(Site { penalty: executed(&prices, region.head) - whole(region), ..site });
            }
            regions = inner;
        }
        sites.retain(|site| !site.pieces.is_empty());
        sites
    }

    fn site(
        &self,
        function: &Function,
        block: Block,
        prices: &Prices,
        count: u64,
        is_wanted: Filter,
    ) -> Site {
        let (Settings { inputs, outputs, memory, .. }, body) =
            (*self.settings, &function.blocks[block].body);
        let graph = BlockGraph::new(function, body, prices);
        let placement = Placement::new(function, &graph, body);
        let loads = if memory { MAX_LOADS } else { 0 };
        let limits =
            Limits { leaves: inputs, nodes: MAX_NODES, loads, stores: memory, ..Limits::default() };
        let mut found = Vec::new();
        for tables in [false, true] {
            let (mut cuts, mut cones) =
                (Cuts::new(Limits { tables, ..limits }, &self.tables), Vec::new());
            for &value in body {
                let start = cones.len();
                for cone in cuts.add(function, value) {
                    let expression = cuts.expression(function, &cone);
                    let has_table =
                        expression.terms.iter().any(|term| matches!(term.op, Op::Lookup(_)));
                    cones.extend(
                        (has_table == tables && is_hardware(&expression))
                            .then_some((cone, expression)),
                    );
                }
                for cone in &cones[start..] {
                    found.extend(pieces(function, &graph, &placement, &[cone], is_wanted));
                    let partners = cones[..start].iter().rev().take(if outputs > 1 || memory {
                        MAX_PARTNERS
                    } else {
                        0
                    });
                    for partner in partners.filter(|it| self.are_partners(function, &it.0, &cone.0))
                    {
                        found.extend(pieces(
                            function,
                            &graph,
                            &placement,
                            &[partner, cone],
                            is_wanted,
                        ));
                    }
                }
            }
        }
        found.sort_by_key(|(_, way): &(Piece, Way)| way.roots.iter().copied().max());
        let (pieces, ways): (Vec<Piece>, Vec<Way>) = found.into_iter().unzip();
        let mut cover = graph.start(&ways);
        let gains: Vec<i64> = (0..ways.len()).map(|way| cover.gain_of(way)).collect();
        let pieces =
            pieces.into_iter().zip(ways).zip(gains).map(|((piece, way), gain)| (piece, way, gain));
        Site {
            pieces: pieces.filter(|it| it.2 > 0).collect(),
            graph,
            count: count as i64,
            penalty: 0,
        }
    }

    fn are_partners(&self, function: &Function, first: &Cone, second: &Cone) -> bool {
        let outputs =
            [first, second].iter().filter(|it| function.op(it.root()) != Op::Store).count();
        let shared = first.leaves.iter().filter(|it| second.leaves.contains(it)).count();
        // Where one's leaf is the other's node, the two would not be one graph.
        let is_nested = |a: &Cone, b: &Cone| a.leaves.iter().any(|leaf| b.nodes.contains(leaf));
        outputs <= self.settings.outputs
            && shared > 0
            && first.leaves.len() + second.leaves.len() - shared <= self.settings.inputs
            && first.nodes.len().max(second.nodes.len()) <= MAX_PAIRED_NODES
            && !is_nested(first, second)
            && !is_nested(second, first)
    }
}

fn is_hardware(expression: &Expression) -> bool {
    let is_small = |op: Op| !matches!(op, Op::Lookup(table) if table.entries().len() > MAX_ENTRIES);
    !expression.inputs.is_empty()
        && expression.terms.iter().all(|term| is_small(term.op) && can_spell(term))
}

/// The piece that these cones make, once for each input that could be its `mem` operand.
fn pieces(
    function: &Function,
    graph: &BlockGraph,
    placement: &Placement,
    cones: &[&(Cone, Expression)],
    is_wanted: Filter,
) -> Vec<(Piece, Way)> {
    let mut cones: SmallVec<[_; 2]> = cones.into();
    cones.sort_by_key(|it| it.1.root().op == Op::Store);
    let roots: SmallVec<[Value; 2]> = cones.iter().map(|it| it.0.root()).collect();
    let nodes: SmallVec<[Value; 24]> =
        cones.iter().flat_map(|it| it.0.nodes.iter().copied()).collect();
    let anchor =
        placement.anchor(&roots, &nodes, cones.iter().flat_map(|it| it.0.leaves.iter().copied()));
    let Some(anchor) = anchor.filter(|_| is_wanted(&nodes)) else { return Vec::new() };
    let parts: SmallVec<[_; 2]> =
        cones.iter().map(|(cone, expression)| (expression, &cone.leaves[..])).collect();
    let piece = Piece::new(&parts);
    let accesses =
        piece.shape.graph.terms.iter().filter(|it| matches!(it.op, Op::Load | Op::Store)).count();
    if accesses > MAX_ACCESSES {
        return Vec::new();
    }
    let mut addresses: Vec<_> = piece.shape.addresses().map(Some).collect();
    addresses.extend(addresses.is_empty().then_some(None));
    // A `mem` operand can name an array that is indexed, where a register would have to be loaded.
    let arrays =
        (0..).zip(&piece.leaves).filter(|it| accesses > 0 && function.op(*it.1).is_constant());
    let arrays: Vec<_> = arrays.map(|it| Some(it.0)).filter(|it| !addresses.contains(it)).collect();
    addresses.extend(arrays);
    let is_packed = |ty: Type| ty.is_vector() && ty.bits() <= 64;
    let with_address = |address| {
        let (mut way, mut piece) = (Way::new(graph, anchor, &roots, 1), piece.clone());
        way.cost += roots.iter().filter(|&&root| is_packed(function.ty(root))).count() as u32;
        for (id, &leaf) in (0..).zip(&piece.leaves) {
            let need = if address == Some(id) { Need::AsBefore } else { Need::Register };
            way.inputs.extend(graph.position(leaf).map(|position| (position, need)));
            let register = super::record::register_type(function.ty(leaf));
            way.cost += if address == Some(id) { 0 } else { input_cost(function, leaf, register) };
        }
        piece.shape.address = address;
        (piece, way)
    };
    addresses.into_iter().map(with_address).collect()
}
