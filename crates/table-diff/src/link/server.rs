//! The end of a link that has the table.

use std::io::{Read, Write};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use howdah_core::{Context, lock};

use super::index::Index;
use super::remainder::RowPacker;
use super::sets::{Division, place_of, read_divisions, write_parts};
use super::{End, Greeting, VERSION, from_json, garbled, kind};
use crate::frame::Frame;
use crate::hashing::{Scope, fold_batches};
use crate::{Error, Metadata, Result, Table};

/// How often a server that is at work says so.
pub(super) const PULSE: Duration = Duration::from_secs(30);

/// Answers the questions of one comparison about one table.
pub(crate) struct Server<'a> {
    table: &'a dyn Table,
    hashed: Option<(Scope, Index)>,
}

/// Answers a [`Link`](crate::Link) about `table`, until `input` ends. The table is only read.
///
/// # Errors
///
/// If either stream fails, a question is garbled, or the table cannot be read.
pub fn serve(
    table: &dyn Table,
    mut input: impl Read,
    output: impl Write + Send,
    context: &Context,
) -> Result<()> {
    let output = Mutex::new(output);
    let send = |frame: &Frame| {
        let mut output = lock(&output);
        output.write_all(&frame.0).and_then(|()| output.flush()).map_err(Error::writing("the link"))
    };
    let mut server = Server::new(table);
    while let Some(question) = Frame::read(&mut input).map_err(garbled)? {
        let answer = std::thread::scope(|scope| {
            let (_at_work, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                while done.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout)
                    && send(&Frame::new(kind::BUSY, &[])).is_ok()
                {}
            });
            server.ask(&question, &mut |frame| send(frame), context)
        });
        send(&answer?)?;
    }
    Ok(())
}

impl<'a> Server<'a> {
    pub(crate) fn new(table: &'a dyn Table) -> Self {
        Self { table, hashed: None }
    }

    fn greet(&self, version: &[u8]) -> Result<Frame> {
        if version != [VERSION] {
            let reason = "its ends speak different versions; use one release of table-diff on both";
            return Err(Error::bad_input("the link", reason));
        }
        let metadata = self.table.metadata()?;
        let whole = serde_json::to_vec(&metadata).map_err(garbled)?;
        let greeting = Greeting {
            name: self.table.name(),
            metadata: metadata.map(Metadata::in_outline),
            settings: xxhash_rust::xxh3::xxh3_128(&whole),
        };
        Frame::of_json(kind::HELLO, &greeting)
    }

    fn fetch(
        &self,
        scope: &Scope,
        sets: &[Division],
        deliver: &mut (dyn FnMut(&Frame) -> Result<()> + Send),
        context: &Context,
    ) -> Result<()> {
        let is_wanted = |place| {
            let next = sets.partition_point(|(set, _)| set.places().end <= place);
            sets.get(next).is_some_and(|(set, _)| set.places().contains(&place))
        };
        let (selection, deliver) = (scope.selection(), Mutex::new(deliver));
        let flush = |packer: &mut RowPacker| match packer.take() {
            Some(frame) => lock(&deliver)(&frame),
            None => Ok(()),
        };
        let visit = |packer: &mut RowPacker, batch: &crate::Batch| {
            for row in (0..batch.len()).filter(|&row| is_wanted(place_of(batch.key_of(row)))) {
                if packer.is_full_for(batch) {
                    flush(packer)?;
                }
                packer.add(batch, row, &selection)?;
            }
            Ok(())
        };
        let stage = "fetching rows";
        fold_batches(self.table, &scope.key, stage, context, visit)?.iter_mut().try_for_each(flush)
    }
}

impl End for Server<'_> {
    fn ask(
        &mut self,
        question: &Frame,
        deliver: &mut (dyn FnMut(&Frame) -> Result<()> + Send),
        context: &Context,
    ) -> Result<Frame> {
        let payload = question.payload().map_err(garbled)?;
        let divisions = || read_divisions(&payload).map_err(garbled);
        match (question.kind(), &self.hashed) {
            (kind::HELLO, _) => self.greet(&payload),
            (kind::METADATA, _) => Frame::of_json(kind::METADATA, &self.table.metadata()?),
            (kind::HASH, _) => {
                let scope = from_json(&payload)?;
                let (index, survey) = Index::build(self.table, &scope, context)?;
                self.hashed = Some((scope, index));
                Frame::of_json(kind::HASH, &survey)
            }
            (kind::DIVIDE, Some((_, index))) => {
                let mut answer = Vec::new();
                index.divide(&divisions()?, |parts| write_parts(parts, &mut answer))?;
                Ok(Frame::new(kind::DIVIDE, &answer))
            }
            (kind::FETCH, Some((scope, _))) => {
                self.fetch(scope, &divisions()?, deliver, context)?;
                Ok(Frame::new(kind::FETCH, &[]))
            }
            _ => Err(garbled("it is out of turn")),
        }
    }
}
