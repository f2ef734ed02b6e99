//! A dump as it is read: on all threads, with progress, and with errors that say where they are.

use std::io::BufRead;

use howdah_core::Context;

use super::BUFFER_SIZE;
use super::element::Element;
use super::inodes::{InodeEncoder, StringTable};
use super::parser::{Parser, Piece};
use crate::Error;
use crate::error::{Decoded, Fault};

pub(super) struct Input<'a, R> {
    name: &'a str,
    pub(super) parser: Parser<R>,
    context: &'a Context,
    reported: u64,
}

impl<'a, R: BufRead + Send> Input<'a, R> {
    pub(super) fn new(name: &'a str, parser: Parser<R>, context: &'a Context) -> Self {
        Self { name, parser, context, reported: 0 }
    }

    /// Folds each piece of the `section` that was just entered, on all threads, and delivers the
    /// results in order.
    pub(super) fn fold_pieces<S: Default + Send>(
        &mut self,
        (section, strings): (&str, &StringTable),
        add: impl Fn(&mut S, Element<'_>, &mut InodeEncoder<'_>) -> Decoded<()> + Sync,
        mut deliver: impl FnMut(S) -> Decoded<()> + Send,
    ) -> Decoded<()> {
        let (name, context, mut has_failed) = (self.name, self.context, false);
        let pieces = std::iter::from_fn(|| {
            let piece = (!has_failed).then(|| self.next_piece(section))?;
            has_failed = piece.is_err();
            piece.transpose()
        });
        let work = |(state, encoder): &mut (S, InodeEncoder<'_>), piece: Decoded<Piece>| {
            let mut piece = piece?;
            let added = piece.for_each_child(|child| add(state, child, encoder));
            added.map_err(|fault| Fault::from(locate(fault, name, piece.position)))
        };
        let new_state = || (S::default(), strings.encoder());
        context
            .fold_in_order(pieces, new_state, work, |(state, _)| deliver(std::mem::take(state)))?;
        Ok(())
    }

    fn next_piece(&mut self, section: &str) -> Decoded<Option<Piece>> {
        self.report_progress()?;
        self.parser.next_piece(section)
    }

    pub(super) fn report_progress(&mut self) -> Decoded<()> {
        let unreported = self.parser.position() - self.reported;
        if unreported >= BUFFER_SIZE as u64 {
            self.reported += unreported;
            self.context.advance(unreported)?;
        }
        Ok(())
    }
}

pub(super) fn locate(fault: Fault, dump: &str, position: u64) -> Error {
    fault.locate(dump, format!("the XML before byte {position}"))
}
