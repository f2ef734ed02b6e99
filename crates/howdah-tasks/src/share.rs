//! Dividing work.

/// Cuts `items` into `count` runs of about equal weight, in their order. A run can be empty.
///
/// ```
/// let runs = howdah_tasks::share_out(vec![1, 2, 3, 6], 2, |&size| size);
/// assert_eq!(runs, [vec![1, 2, 3], vec![6]]);
/// ```
pub fn share_out<T>(items: Vec<T>, count: usize, weight: impl Fn(&T) -> u64) -> Vec<Vec<T>> {
    let mut runs: Vec<Vec<T>> = (0..count.max(1)).map(|_| Vec::new()).collect();
    let weight = |item: &T| u128::from(weight(item).max(1));
    let (total, mut before) = (items.iter().map(weight).sum::<u128>(), 0);
    for item in items {
        let middle = before + weight(&item) / 2;
        before += weight(&item);
        let run = middle * runs.len() as u128 / total;
        runs[run as usize].push(item);
    }
    runs
}

/// Which of so many `shards` the key made of these `parts` belongs to, the same on every machine.
pub fn shard_of<'a>(parts: impl IntoIterator<Item = &'a [u8]>, shards: usize) -> usize {
    let mut hasher = crc32fast::Hasher::new();
    parts.into_iter().for_each(|part| hasher.update(part));
    // A CRC is linear, so names that differ in a digit would otherwise fall into a pattern.
    let mixed = u64::from(hasher.finalize()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    ((mixed * shards as u64) >> 32) as usize
}
