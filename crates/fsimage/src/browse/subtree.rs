use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use howdah_core::Context;

use super::{SNAPSHOTS, components, no_such_path};
use crate::inode::ROOT_ID;
use crate::tree::{NO_PARENT, Place};
use crate::{Browser, Entry, Image, InodeType, Namespace, Result, Totals};

/// How many entries of a snapshot are visited between deliveries.
const WALKED_AT_A_TIME: usize = 1024;

/// A path and all below it, in the live tree or under a `.snapshot`.
///
/// The live tree is read on all threads and in the order of the image, a snapshot by name.
///
/// ```
/// use fsimage::{Filter, InodeType, Subtree};
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let filter = Filter::new().with_type(InodeType::File).with_size(1 << 20..);
/// let large = Subtree::load(&image, "/warehouse", &context)?.fold(Vec::new, |paths, entry| {
///     paths.extend(filter.matches(entry).then(|| entry.path()));
///     Ok(())
/// }, &context)?;
/// assert!(!large.concat().is_empty());
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Debug)]
pub struct Subtree {
    path: Vec<u8>,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Live(Selection),
    Snapshot(Browser),
}

#[derive(Debug)]
struct Selection {
    namespace: Namespace,
    /// The number of the top's parent, and the top's name.
    top: (u32, Vec<u8>),
    /// For each numbered directory, whether it is the top or below it.
    is_inside: Vec<bool>,
    /// Only a pass can tell whether a top that has no children exists.
    has_seen_top: AtomicBool,
}

impl Subtree {
    /// Loads what it takes to visit `path`.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchPath`](crate::Error::NoSuchPath), here or at the end of a visit; or
    /// [`Error::Damaged`](crate::Error::Damaged).
    pub fn load(image: &Image, path: impl AsRef<[u8]>, context: &Context) -> Result<Self> {
        let names = components(path.as_ref());
        let source = if names.contains(&SNAPSHOTS) {
            Source::Snapshot(Browser::load(image, context)?)
        } else {
            let selection = Selection::new(Namespace::load(image, context)?, &names);
            Source::Live(selection.ok_or_else(|| no_such_path(image, path.as_ref()))?)
        };
        Ok(Self { path: [&b"/"[..], &names.join(&b'/')].concat(), source })
    }

    /// The path of its top, without `.`, `..` or doubled slashes.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// See [`Namespace::unreachable_inodes`].
    pub fn unreachable_inodes(&self) -> u64 {
        match &self.source {
            Source::Live(selection) => selection.namespace.unreachable_inodes(),
            Source::Snapshot(browser) => browser.unreachable_inodes(),
        }
    }

    /// As [`Namespace::fold`].
    ///
    /// # Errors
    ///
    /// As there, and [`Error::NoSuchPath`](crate::Error::NoSuchPath) if nothing is at the path.
    pub fn fold<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Entry<'_>) -> Result<()> + Sync,
        context: &Context,
    ) -> Result<Vec<S>> {
        match &self.source {
            Source::Live(selection) => {
                let states =
                    selection.namespace.fold(new_state, selection.only_inside(visit), context)?;
                selection.check_top(&self.path).map(|()| states)
            }
            Source::Snapshot(browser) => {
                let mut state = new_state();
                browser.walk(
                    &browser.look_up(&self.path)?,
                    |entry| visit(&mut state, entry),
                    context,
                )?;
                Ok(vec![state])
            }
        }
    }

    /// As [`Namespace::fold_in_order`].
    ///
    /// # Errors
    ///
    /// As there, and [`Error::NoSuchPath`](crate::Error::NoSuchPath) if nothing is at the path.
    pub fn fold_in_order<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Entry<'_>) -> Result<()> + Sync,
        mut deliver: impl FnMut(&mut S) -> Result<()> + Send,
        context: &Context,
    ) -> Result<()> {
        match &self.source {
            Source::Live(selection) => {
                selection.namespace.fold_in_order(
                    new_state,
                    selection.only_inside(visit),
                    deliver,
                    context,
                )?;
                selection.check_top(&self.path)
            }
            Source::Snapshot(browser) => {
                let (mut state, mut count) = (new_state(), 0);
                let visit = |entry: &Entry<'_>| {
                    visit(&mut state, entry)?;
                    count += 1;
                    if count % WALKED_AT_A_TIME == 0 { deliver(&mut state) } else { Ok(()) }
                };
                browser.walk(&browser.look_up(&self.path)?, visit, context)?;
                deliver(&mut state)
            }
        }
    }
}

impl Selection {
    /// `None` if the top's parent does not exist.
    fn new(namespace: Namespace, names: &[&[u8]]) -> Option<Self> {
        let directories = &namespace.directories;
        let (mut top, mut number) =
            ((NO_PARENT, &b""[..]), namespace.links.lists.directory_numbers.get(ROOT_ID));
        // Children come after their parents, so the search for each name goes on from the last.
        let mut rest = directories.top_down.iter().copied();
        for &name in names {
            top = (number?, name);
            number =
                rest.find(|&next| (directories.parent(next), directories.name_of(next)) == top);
        }
        let mut is_inside = vec![false; directories.len()];
        for &next in &directories.top_down {
            is_inside[next as usize] = Some(next) == number
                || is_inside.get(directories.parent(next) as usize) == Some(&true);
        }
        Some(Self {
            top: (top.0, top.1.to_vec()),
            is_inside,
            has_seen_top: AtomicBool::new(false),
            namespace,
        })
    }

    fn only_inside<S>(
        &self,
        visit: impl Fn(&mut S, &Entry<'_>) -> Result<()> + Sync,
    ) -> impl Fn(&mut S, &Entry<'_>) -> Result<()> + Sync {
        move |state, entry| {
            let Place::Scanned { parent, .. } = entry.place else { return Ok(()) };
            if parent == self.top.0 && (parent == NO_PARENT || entry.name() == self.top.1) {
                self.has_seen_top.store(true, Relaxed);
            } else if self.is_inside.get(parent as usize) != Some(&true) {
                return Ok(());
            }
            visit(state, entry)
        }
    }

    fn check_top(&self, path: &[u8]) -> Result<()> {
        if self.has_seen_top.load(Relaxed) {
            Ok(())
        } else {
            Err(no_such_path(self.namespace.image(), path))
        }
    }
}

/// What [`disk_usage`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskUsage {
    /// The whole subtree.
    pub total: Totals,
    /// Each child of its top with all below it, by path; or the top alone, if it is no directory.
    pub children: BTreeMap<Vec<u8>, Totals>,
}

/// Adds up a subtree as `hdfs dfs -du -x` does: without what only snapshots keep, unless the
/// subtree lies in one.
///
/// ```
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let usage = fsimage::disk_usage(&fsimage::Subtree::load(&image, "/", &context)?, &context)?;
/// assert!(usage.children[&b"/warehouse"[..]].bytes < usage.total.bytes);
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoSuchPath`](crate::Error::NoSuchPath) if nothing is at its path, or
/// [`Error::Damaged`](crate::Error::Damaged).
pub fn disk_usage(subtree: &Subtree, context: &Context) -> Result<DiskUsage> {
    let top = subtree.path().len();
    let visit = |(usage, path): &mut (DiskUsage, Vec<u8>), entry: &Entry<'_>| {
        let totals = Totals::of(entry);
        usage.total += totals;
        path.clear();
        entry.write_path(path);
        if path.len() > top || entry.kind() != InodeType::Directory {
            let end = path.iter().skip(top + 1).position(|&byte| byte == b'/');
            let child = &path[..end.map_or(path.len(), |end| top + 1 + end)];
            match usage.children.get_mut(child) {
                Some(sum) => *sum += totals,
                None => drop(usage.children.insert(child.to_vec(), totals)),
            }
        }
        Ok(())
    };
    let mut usage = DiskUsage::default();
    for (part, _) in subtree.fold(Default::default, visit, context)? {
        usage.total += part.total;
        part.children
            .into_iter()
            .for_each(|(path, totals)| *usage.children.entry(path).or_default() += totals);
    }
    Ok(usage)
}
