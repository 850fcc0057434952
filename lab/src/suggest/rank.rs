//! Merges the pieces of all sites into proposals, and estimates what each would save.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_backend::Machine;

use super::Settings;
use super::proposal::{Binding, Proposal, immediate_class};
use super::shape::{Numbers, Shape};
use super::sites::Site;

/// How many shapes get their numbers looked at, and how many proposals a careful estimate.
const MAX_SHAPES: usize = 1_500;
const MAX_PROPOSALS: usize = 300;
/// A shape with more numbers than this gets at most one immediate.
const MAX_NUMBERS_FOR_TWO: usize = 8;
/// Of two proposals, the one with a further operation must save this much more.
const PREMIUM: f64 = 1.015;

/// A saving, less what the proposal's complexity counts against it.
pub fn merit(proposal: &Proposal, saved: i64) -> i64 {
    (saved as f64 / PREMIUM.powi(proposal.complexity() as i32)) as i64
}

pub struct Estimate {
    pub proposal: Proposal,
    pub saved: i64,
}

/// A site, and one of its pieces.
type Use = (usize, usize);

/// The proposals that can be built, from the best down.
pub fn rank(sites: &[Site], machine: &Machine, settings: &Settings) -> Vec<Estimate> {
    let saving = |&(site, piece): &Use| {
        (sites[site].pieces[piece].2 * sites[site].count - sites[site].penalty).max(0)
    };
    let mut shapes = FxHashMap::<&Shape, Vec<Use>>::default();
    for (index, site) in sites.iter().enumerate() {
        for (at, (piece, ..)) in site.pieces.iter().enumerate() {
            shapes.entry(&piece.shape).or_default().push((index, at));
        }
    }
    // The first use breaks ties, so that the order never depends on a hash.
    let mut shapes: Vec<_> = shapes.into_iter().collect();
    shapes.sort_by_cached_key(|(_, uses)| (Reverse(uses.iter().map(saving).sum::<i64>()), uses[0]));
    shapes.truncate(MAX_SHAPES);

    let proposals = shapes.par_iter().flat_map_iter(|(shape, uses)| {
        let numbers = |&(site, piece): &Use| &sites[site].pieces[piece].0.numbers;
        let buildable = move |(proposal, uses): (Proposal, Vec<Use>)| {
            let proposal = proposal.as_one_node().unwrap_or(proposal);
            proposal.is_buildable(machine, settings.latency).then_some((proposal, uses))
        };
        bind(shape, uses, numbers, saving).into_iter().filter_map(buildable).take(2)
    });
    let mut proposals: Vec<(Proposal, Vec<Use>)> = proposals.collect();
    // Different spellings of one node are one proposal.
    let mut first = FxHashMap::default();
    for index in 0..proposals.len() {
        let earlier = *first.entry(proposals[index].0.clone()).or_insert(index);
        let uses = std::mem::take(&mut proposals[index].1);
        proposals[earlier].1.extend(uses);
    }
    proposals.sort_by_cached_key(|(it, uses)| Reverse(merit(it, uses.iter().map(saving).sum())));
    proposals.truncate(MAX_PROPOSALS);
    let estimate = |(proposal, uses): (Proposal, Vec<Use>)| {
        Some(Estimate { proposal, saved: without_overlaps(sites, uses) }).filter(|it| it.saved > 0)
    };
    let mut ranked: Vec<_> = proposals.into_par_iter().filter_map(estimate).collect();
    ranked.sort_by_cached_key(|it| Reverse(merit(&it.proposal, it.saved)));
    ranked
}

/// What these uses save together, where some of them want the same nodes.
fn without_overlaps(sites: &[Site], mut uses: Vec<Use>) -> i64 {
    uses.sort_unstable();
    let saving = |uses: &[Use]| {
        let site = &sites[uses[0].0];
        let ways: Vec<_> = uses.iter().map(|&(_, piece)| site.pieces[piece].1.clone()).collect();
        (site.graph.cover(&ways).gain * site.count - site.penalty).max(0)
    };
    uses.chunk_by(|a, b| a.0 == b.0).map(saving).sum()
}

/// The best ways to bind a shape's numbers with no immediate, with one and with two, from the best down.
fn bind<'a>(
    shape: &Shape,
    uses: &[Use],
    numbers: impl Fn(&Use) -> &'a Numbers,
    saving: impl Fn(&Use) -> i64,
) -> Vec<(Proposal, Vec<Use>)> {
    let types: Vec<_> = shape.number_terms().map(|place| shape.graph.term(place).ty).collect();
    let differs =
        |place: &usize| uses.iter().any(|it| numbers(it)[*place] != numbers(&uses[0])[*place]);
    let open: Vec<usize> = (0..types.len()).filter(differs).collect();
    let mut choices: Vec<SmallVec<[usize; 2]>> = vec![SmallVec::new()];
    for (index, &place) in open.iter().enumerate() {
        choices.push([place].as_slice().into());
        let partners = open[..index].iter().filter(|_| open.len() <= MAX_NUMBERS_FOR_TWO);
        choices.extend(partners.map(|&other| [other, place].into()));
    }
    let best_with = |immediates: &SmallVec<[usize; 2]>| {
        let mut groups = FxHashMap::<Numbers, Vec<Use>>::default();
        for it in uses
            .iter()
            .filter(|it| immediates.iter().all(|&at| i32::try_from(numbers(it)[at]).is_ok()))
        {
            let mut fixed = numbers(it).clone();
            immediates.iter().for_each(|&place| fixed[place] = 0);
            groups.entry(fixed).or_default().push(*it);
        }
        let total = |uses: &[Use]| uses.iter().map(&saving).sum::<i64>();
        let (fixed, uses) =
            groups.into_iter().max_by_key(|(_, uses)| (total(uses), Reverse(uses[0])))?;
        let binding = |(place, &number): (usize, &i64)| match immediates.contains(&place) {
            true => Binding::Immediate(immediate_class(
                types[place],
                uses.iter().map(|it| numbers(it)[place]),
            )),
            false => Binding::Fixed(number),
        };
        let proposal = Proposal {
            shape: shape.clone(),
            bindings: fixed.iter().enumerate().map(binding).collect(),
        };
        Some((merit(&proposal, total(&uses)), immediates.len(), proposal, uses))
    };
    let mut all: Vec<_> = choices.iter().filter_map(best_with).collect();
    all.sort_by_key(|it| Reverse(it.0));
    let mut is_taken = [false; 3];
    all.retain(|it| !std::mem::replace(&mut is_taken[it.1], true));
    all.into_iter().map(|(.., proposal, uses)| (proposal, uses)).collect()
}
