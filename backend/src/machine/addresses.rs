//! What the target's address modes compute for free.

use super::Machine;

impl Machine {
    /// The factors that an address can apply to its index.
    pub fn address_scales(&self) -> &'static [u8] {
        self.target.roles.index_scales.0
    }

    /// Whether a product with `factor` is as quick as a sum, being an address whose base is its index.
    pub fn is_cheap_factor(&self, factor: i64) -> bool {
        self.as_scale(factor.wrapping_sub(1)).is_some()
    }

    /// The scale that multiplies by `factor`.
    #[inline]
    pub(crate) fn as_scale(&self, factor: i64) -> Option<u8> {
        self.address_scales().iter().copied().find(|&scale| i64::from(scale) == factor)
    }

    /// The scale above 1 that does a shift to the left by `count`.
    #[inline]
    pub(crate) fn shift_as_scale(&self, count: i64) -> Option<u8> {
        (1..32).contains(&count).then(|| self.as_scale(1 << count))?
    }
}
