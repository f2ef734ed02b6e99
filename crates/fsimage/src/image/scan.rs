//! One pass over every stored inode, on all threads.

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use howdah_core::{Context, Unit};

use super::{Chunk, Chunks, Image, Section, records};
use crate::error::{Decoded, Fault};
use crate::{Inode, Result};

/// A chunk's place in the order of the image.
pub(crate) type Position = (usize, u64);

impl Image {
    /// Visits every stored inode with one state a thread, and returns the states to be merged.
    ///
    /// This includes inodes that only snapshots keep, and needs no memory for each inode. For
    /// the live tree and its paths, load a [`Namespace`](crate::Namespace).
    ///
    /// ```
    /// # let context = fsimage::Context::new();
    /// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
    /// # let image = fsimage::Image::open(&location, &context)?;
    /// let with_acls = image.fold_inodes(|| 0, |count, inode| {
    ///     *count += u64::from(inode.acl().next().is_some());
    ///     Ok(())
    /// }, &context)?;
    /// assert!(with_acls.iter().sum::<u64>() > 0);
    /// # Ok::<(), fsimage::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The first error of `visit`, or [`Error::Damaged`](crate::Error::Damaged).
    pub fn fold_inodes<S: Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Inode<'_>) -> Result<()> + Sync,
        context: &Context,
    ) -> Result<Vec<S>> {
        let work = |state: &mut S, chunk: &Chunk, _| {
            self.for_each_inode(chunk.bytes(), |inode| Ok(visit(state, inode)?))
        };
        self.fold_chunks("reading inodes", new_state, work, context)
    }

    /// Decodes the inodes in the bytes of a chunk.
    #[inline]
    pub(crate) fn for_each_inode(
        &self,
        bytes: &[u8],
        mut visit: impl FnMut(&Inode<'_>) -> Decoded<()>,
    ) -> Decoded<()> {
        for record in records(bytes) {
            let mut inode = Inode::blank(&self.tables);
            inode.decode(record)?;
            visit(&inode)?;
        }
        Ok(())
    }

    /// Runs `work` on every chunk of inodes, in any order.
    pub(crate) fn fold_chunks<S: Send>(
        &self,
        stage: &str,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &Chunk, Position) -> Decoded<()> + Sync,
        context: &Context,
    ) -> Result<Vec<S>> {
        let pieces = self.contents.inode_pieces();
        // Threads take a sub-section each, and share one if there are too few to go round.
        let sharing = context.share_of_each(pieces.len());
        let states = self.counting(stage, context, |count| {
            let work = |state: &mut S, piece, chunk: Decoded<Chunk>| {
                let chunk = chunk?;
                work(state, &chunk, (piece, chunk.offset))?;
                count(&chunk)
            };
            context.map(pieces.into_iter().enumerate(), |(piece, range)| {
                let chunks = self.inode_chunks(range, piece == 0)?;
                sharing.fold(chunks, &new_state, |state, chunk| work(state, piece, chunk))
            })
        })?;
        Ok(states.into_iter().flatten().collect())
    }

    /// Writes what `print` makes of each inode, in the order of the image.
    pub(crate) fn print_inodes(
        &self,
        print: impl Fn(&mut Vec<u8>, &Inode<'_>) + Sync,
        output: &mut (impl Write + Send),
        context: &Context,
    ) -> Result<()> {
        self.counting("writing inodes", context, |count| {
            let range = self.contents.range(Section::INODES).unwrap_or_default();
            let work = |text: &mut Vec<u8>, chunk: Decoded<Chunk>| {
                let chunk = chunk?;
                text.clear();
                self.for_each_inode(chunk.bytes(), |inode| {
                    print(text, inode);
                    Ok(())
                })?;
                count(&chunk)
            };
            let deliver = |text: &mut Vec<u8>| Ok(output.write_all(text)?);
            context
                .fold_in_order(self.inode_chunks(range, true)?, Vec::new, work, deliver)
                .map(drop)
        })
    }

    fn inode_chunks(
        &self,
        range: Range<u64>,
        mut has_header: bool,
    ) -> Decoded<impl Iterator<Item = Decoded<Chunk>>> {
        Ok(Chunks::new(self, range)?.map(move |chunk| {
            let mut chunk = chunk?;
            if std::mem::take(&mut has_header) {
                chunk.pop();
            }
            Ok(chunk)
        }))
    }

    /// Runs a pass that counts each chunk it has done, and holds it to the declared number.
    fn counting<T>(
        &self,
        stage: &str,
        context: &Context,
        pass: impl FnOnce(&(dyn Fn(&Chunk) -> Decoded<()> + Sync)) -> Decoded<T>,
    ) -> Result<T> {
        context.begin(stage, Some(self.inode_count), Unit::Items);
        let seen = AtomicU64::new(0);
        let result = pass(&|chunk| {
            seen.fetch_add(chunk.count, Relaxed);
            Ok(context.advance(chunk.count)?)
        });
        let (seen, declared) = (seen.into_inner(), self.inode_count);
        let result = result.and_then(|result| match seen == declared {
            true => Ok(result),
            false => {
                Err(Fault::damage(format!("{declared} inodes are declared but {seen} stored")))
            }
        });
        result.map_err(|fault| fault.locate(self.name(), Section::INODES))
    }
}
