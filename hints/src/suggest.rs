//! Finds the name that a misspelt one was meant to be.

/// The candidate closest to `name`, if any is close enough to be a slip of the keyboard.
///
/// ```
/// assert_eq!(tdcc_hints::did_you_mean("umaxx", ["umin", "umax"]), Some("umax"));
/// assert_eq!(tdcc_hints::did_you_mean("rotate", ["umin", "umax"]), None);
/// ```
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_TYPED_NAME: usize = 200;
    if name.len() > LONGEST_TYPED_NAME {
        return None;
    }
    let allowed = if name.len() == 2 { 1 } else { (name.len() / 3).min(4) };
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, candidate)| {
            (distance, strsim::osa_distance(name, candidate), candidate)
        })
        .map(|(_, candidate)| candidate)
}
