use std::fmt;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use howdah_core::{Context, Unit};

use super::{Census, Directories, Entry, Links, Place, Standing};
use crate::error::Decoded;
use crate::image::{Chunk, Position, Section, Shelf, records};
use crate::inode::peek;
use crate::{Image, Inode, Result, lock};

/// The live tree of an image: all that the root reaches, with paths.
///
/// It holds about 20 bytes an inode, and reads the inodes again for each pass. Those of a
/// compressed image are unpacked once, into a spill file.
///
/// ```
/// use fsimage::Namespace;
///
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let namespace = Namespace::load(&image, &context)?;
/// let open_files = namespace.fold(Vec::new, |paths, entry| {
///     paths.extend(entry.is_open().then(|| entry.path()));
///     Ok(())
/// }, &context)?;
/// assert_eq!(open_files.concat(), ["/logs/current.log"]);
/// # Ok::<(), fsimage::Error>(())
/// ```
pub struct Namespace {
    image: Image,
    pub(crate) links: Links,
    pub(crate) directories: Directories,
    shelf: Shelf,
    splits: Vec<Split>,
    unreachable: u64,
    /// Buffers that [`work`](Self::work) is done with.
    buffers: Mutex<Vec<Vec<u8>>>,
}

/// A few thousand inodes of a [`Namespace`], which one thread reads at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    position: Position,
    range: Range<u64>,
    pub(crate) count: u64,
}

impl Namespace {
    /// Reads the directories, and checks that every inode that they list is there.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`](crate::Error::Damaged) if the image is cut short or contradicts itself.
    pub fn load(image: &Image, context: &Context) -> Result<Self> {
        let (links, hierarchy) = Links::read(image, context)?;
        let directories = Mutex::new(Directories::unnamed(hierarchy));
        let shelf = Shelf::new(image, context)?;
        let work = |(census, splits): &mut (Census, Vec<Split>), chunk: &Chunk, position| {
            splits.push(Split { position, range: shelf.keep(chunk)?, count: chunk.count });
            name_directories(image, chunk, &links, census, &directories)
        };
        let parts = image.fold_chunks("reading names", Default::default, work, context)?;
        let census = Census::checked(parts.iter().map(|(census, _)| *census), &links, image)?;
        let mut splits: Vec<_> = parts.into_iter().flat_map(|(_, splits)| splits).collect();
        splits.sort_unstable_by_key(|split| split.position);
        let mut directories = directories.into_inner().unwrap_or_else(PoisonError::into_inner);
        directories.finish(image)?;
        let (image, unreachable) = (image.clone(), census.unreachable);
        Ok(Self {
            image,
            links,
            directories,
            shelf,
            splits,
            unreachable,
            buffers: Mutex::default(),
        })
    }

    /// The image that it was loaded from.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// How many stored inodes neither the root nor a snapshot leads to. A NameNode does not show
    /// them either; they mean damage or a leak, which users should be told.
    pub fn unreachable_inodes(&self) -> u64 {
        self.unreachable
    }

    /// The splits, in the order of the image, for callers that bring their own threads.
    pub fn plan(&self) -> &[Split] {
        &self.splits
    }

    /// Visits the live inodes of one split of its [`plan`](Self::plan).
    ///
    /// # Errors
    ///
    /// The first error of `visit`, or [`Error::Damaged`](crate::Error::Damaged).
    #[inline]
    pub fn work(
        &self,
        split: &Split,
        mut visit: impl FnMut(&Entry<'_>) -> Result<()>,
    ) -> Result<()> {
        self.decode(split, |bytes| {
            self.image.for_each_inode(bytes, |inode| {
                Ok(self.entry(inode).map_or(Ok(()), |entry| visit(&entry))?)
            })
        })
    }

    /// Hands the records of a split to `read`.
    #[inline(always)]
    pub(crate) fn decode(
        &self,
        split: &Split,
        read: impl FnOnce(&[u8]) -> Decoded<()>,
    ) -> Result<()> {
        let mut buffer = lock(&self.buffers).pop().unwrap_or_default();
        self.shelf.read(split.range.clone(), &mut buffer)?;
        let outcome = read(&buffer);
        lock(&self.buffers).push(buffer);
        outcome.map_err(|fault| fault.locate(self.image.name(), Section::INODES))
    }

    /// `None` unless the inode is live.
    #[inline(always)]
    pub(crate) fn entry<'a>(&'a self, inode: &'a Inode<'a>) -> Option<Entry<'a>> {
        let (slot, parent) = self.links.find_live(inode.id())?;
        Some(Entry { inode, place: Place::Scanned { namespace: self, slot, parent } })
    }

    /// Visits every live inode with one state a thread, and returns the states to be merged.
    ///
    /// # Errors
    ///
    /// The first error of `visit`, or [`Error::Damaged`](crate::Error::Damaged).
    pub fn fold<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Entry<'_>) -> Result<()> + Sync,
        context: &Context,
    ) -> Result<Vec<S>> {
        self.begin("reading inodes", context);
        context.fold(&self.splits, new_state, |state, split| {
            self.work(split, |entry| visit(state, entry))?;
            Ok(context.advance(split.count)?)
        })
    }

    /// As [`fold`](Self::fold), but after each split hands the thread's state to `deliver`, in the
    /// order of the image. This writes one stream from many threads.
    ///
    /// # Errors
    ///
    /// The first error of `visit` or `deliver`, or [`Error::Damaged`](crate::Error::Damaged).
    pub fn fold_in_order<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Entry<'_>) -> Result<()> + Sync,
        deliver: impl FnMut(&mut S) -> Result<()> + Send,
        context: &Context,
    ) -> Result<()> {
        self.begin("listing inodes", context);
        let work = |state: &mut S, split: &Split| {
            self.work(split, |entry| visit(state, entry))?;
            Ok(context.advance(split.count)?)
        };
        context.fold_in_order(&self.splits, new_state, work, deliver).map(drop)
    }

    pub(crate) fn begin(&self, stage: &str, context: &Context) {
        context.begin(stage, Some(self.image.inode_count()), Unit::Items);
    }
}

/// Counts the inodes of a chunk, and decodes only its live directories.
fn name_directories(
    image: &Image,
    chunk: &Chunk,
    links: &Links,
    census: &mut Census,
    directories: &Mutex<Directories>,
) -> Decoded<()> {
    let mut named = Vec::new();
    for record in records(chunk.bytes()) {
        let (is_directory, id) = peek(record)?;
        if let (Standing::Live, Some(number)) = census.count(links, id, is_directory) {
            let mut inode = Inode::blank(&image.tables);
            inode.decode(record)?;
            named.push((number, inode.name(), inode.own_storage_policy()));
        }
    }
    let mut directories = lock(directories);
    named.into_iter().for_each(|(number, name, policy)| directories.name(number, name, policy));
    Ok(())
}

impl fmt::Debug for Namespace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Namespace").field(&self.image.name()).finish()
    }
}
