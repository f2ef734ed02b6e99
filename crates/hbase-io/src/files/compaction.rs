//! Which of a store's files a scan passes over because of a compaction.
//!
//! Each output of a compaction names all the inputs, which stay in the store for a while after it.
//! A stripe or date-tiered compaction has several outputs. HBase finishes them all in the region's
//! `.tmp`, and then moves them into the store one by one. Until the last is there, the inputs count.

use std::collections::{BTreeSet, HashMap, HashSet};

use howdah_core::Location;

use super::store::{StoreEntry, StorePlace};
use super::tracker::list_directory;
use crate::{Error, HFile, Result};

/// A store's files by name, each with the names that it replaces unless it could not be opened.
pub(super) struct Compactions<'a>(pub(super) HashMap<&'a str, Option<&'a [String]>>);

impl Compactions<'_> {
    /// The inputs of finished compactions, and the outputs of unfinished ones.
    ///
    /// `latecomers` tells what each file replaces that was not in the store when that was listed.
    pub(super) fn passed_over(
        &self,
        latecomers: impl FnOnce() -> Result<Vec<Vec<String>>>,
    ) -> Result<HashSet<String>> {
        let (mut doubtful, mut finished): (Vec<_>, Vec<_>) = (self.0.iter())
            .filter_map(|(&name, &replaces)| Some((name, replaces?)))
            .partition(|(_, replaces)| self.may_have_all_inputs(replaces));
        if !doubtful.is_empty() {
            let latecomers = latecomers()?;
            let waiting: Vec<_> = latecomers.iter().map(|replaces| self.inputs(replaces)).collect();
            let is_complete = |replaces| !waiting.contains(&self.inputs(replaces));
            finished.extend(doubtful.extract_if(.., |(_, replaces)| is_complete(replaces)));
        }
        let mut names: HashSet<_> = finished.iter().flat_map(|file| file.1).cloned().collect();
        // Once a later compaction names the inputs, what waits is the debris of a failed commit.
        let (overtaken, unfinished): (Vec<_>, Vec<_>) =
            doubtful.into_iter().partition(|(_, replaces)| {
                self.inputs(replaces).iter().any(|&input| names.contains(input))
            });
        names.extend(overtaken.into_iter().flat_map(|file| file.1).cloned());
        names.extend(unfinished.into_iter().map(|file| file.0.to_owned()));
        Ok(names)
    }

    /// An output also names what its inputs had replaced, as far as that was not archived yet.
    fn inputs<'b>(&self, replaces: &'b [String]) -> BTreeSet<&'b str> {
        let earlier = replaces.iter().filter_map(|name| *self.0.get(name.as_str())?).flatten();
        let earlier: HashSet<_> = earlier.collect();
        replaces.iter().filter(|name| !earlier.contains(name)).map(String::as_str).collect()
    }

    /// No input is archived before the last output is committed.
    fn may_have_all_inputs(&self, replaces: &[String]) -> bool {
        let inputs = self.inputs(replaces);
        let is_unreadable = |name: &&str| self.0.get(name) == Some(&None);
        inputs.iter().any(is_unreadable)
            || !inputs.is_empty() && inputs.iter().all(|name| self.0.contains_key(name))
    }
}

/// What each finished file replaces that is on its way into the store, or has arrived since `listed`.
pub(super) fn read_latecomers(
    place: StorePlace<'_>,
    listed: &[StoreEntry],
) -> Result<Vec<Vec<String>>> {
    let mut latecomers = Vec::new();
    // Files move from here to the store, so this order misses none.
    for location in list_files(&place.region_directory().join(".tmp").join(&place.family.name))? {
        match location.open().map_err(Error::from).and_then(HFile::open) {
            Ok(file) => latecomers.push(file.info.replaces),
            Err(Error::Core(error)) if error.is_not_found() || error.is_being_written() => {}
            Err(Error::Damaged { .. }) => {}
            Err(other) => return Err(other),
        }
    }
    for entry in list_directory(&place.directory())? {
        if entry.is_own_file() && !listed.contains(&entry) {
            latecomers.push(place.open_file(&entry)?.hfile.info.replaces);
        }
    }
    Ok(latecomers)
}

/// The files that hold anything, also in the directory that each tier's storage policy gets.
fn list_files(directory: &Location) -> Result<Vec<Location>> {
    let mut files = Vec::new();
    for entry in directory.list_if_exists()?.unwrap_or_default() {
        let location = directory.join(&entry.name);
        if !entry.status.is_dir() {
            files.extend((entry.status.size > 0).then_some(location));
        } else if entry.name.as_encoded_bytes().starts_with(b"storage_policy_") {
            files.extend(list_files(&location)?);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `a:x,y` is a file `a` that replaces `x` and `y`. Gives the files that a scan reads.
    fn live(store: &str, waiting: &[&str]) -> String {
        let names = |list: &str| list.split_terminator(',').map(String::from).collect::<Vec<_>>();
        let files = store.split(' ').map(|file| file.split_once(':').unwrap_or((file, "")));
        let files: Vec<_> = files.map(|(name, replaces)| (name, names(replaces))).collect();
        let compactions = Compactions(files.iter().map(|it| (it.0, Some(&it.1[..]))).collect());
        let latecomers = || Ok(waiting.iter().copied().map(names).collect());
        let passed_over = compactions.passed_over(latecomers).unwrap();
        files.iter().map(|file| file.0).filter(|&name| !passed_over.contains(name)).collect()
    }

    #[test]
    fn only_a_waiting_output_of_the_same_compaction_keeps_the_inputs() {
        assert_eq!(live("x y a:x,y", &["y,x"]), "xy");
        assert_eq!(live("x y a:x,y b:x,y", &[]), "ab");
        assert_eq!(live("x y a:x,y b:x,y", &["", "a,x,y"]), "ab");
    }

    #[test]
    fn inputs_of_earlier_compactions_stay_replaced_and_may_be_archived() {
        assert_eq!(live("w x:v,w y a:v,w,x,y", &["w,x,y"]), "xy");
    }

    #[test]
    fn the_debris_of_a_failed_commit_does_not_undo_a_later_one() {
        assert_eq!(live("y a:x,y b:x,y", &["x,y"]), "ab");
        assert_eq!(live("x y a:x,y b:x,y c:a,x,y", &["x,y"]), "bc");
        assert_eq!(live("x y b:x,y c:a,x,y", &["x,y"]), "bc");
    }
}
