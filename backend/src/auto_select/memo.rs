//! What has been found out about each goal, for the whole process.
//!
//! Code repeats itself within and across files, and `isa suggest` compiles it many times with
//! nearly the same records. An answer depends only on its question, never on who asked first.

use std::hash::Hash;
use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::Type;

use super::expression::{Expression, Input};
use super::prove::{Claim, Sources};

/// A function's results so far, shared by all threads.
pub struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Other threads do not wait for `compute`, so two may run it. The first result counts.
    pub fn get(&self, key: K, compute: impl FnOnce(&K) -> V) -> V {
        let all = || self.0.lock().expect("no thread panics");
        let known = all().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = compute(&key);
            all().entry(key).or_insert(value).clone()
        })
    }
}

/// The registers' sources, and the inputs and the type of the code.
type Probe = (Sources, SmallVec<[Input; 4]>, Type);

#[derive(Default)]
pub struct Findings {
    /// The results on the first sample, for each value of the immediates.
    pub enumerations: Memo<Probe, Arc<[u128]>>,
    /// The inputs with which it computes an expression, by the expression's place in memory.
    pub answers: Memo<usize, Vec<Arc<Claim>>>,
}

/// All that the search reads of a goal: its expression, its operands' kinds, and whether it is alone.
pub type Identity = (&'static Expression, Vec<[i64; 3]>, bool);

pub fn findings(goal: Identity) -> Arc<Findings> {
    static ALL: LazyLock<Memo<Identity, Arc<Findings>>> = LazyLock::new(Memo::default);
    ALL.get(goal, |_| Arc::default())
}

/// The one copy of an expression.
pub fn intern(code: Expression) -> &'static Expression {
    static ALL: LazyLock<Memo<Expression, &Expression>> = LazyLock::new(Memo::default);
    ALL.get(code, |code| Box::leak(Box::new(code.clone())))
}
