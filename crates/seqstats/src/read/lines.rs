//! Counting the records in JSON lines, and noting the lines that hold none.

use std::ops::Range;

use hadoop_io::lines::LineChunks;
use hadoop_io::sequence_file::{Reader, Writable};
use howdah_core::{Context, Error as CoreError, InputFile};

use super::Field;
use super::bad_requests::BadRequests;
use super::json::FieldFinder;
use super::syntax::{self, Scalar};
use super::time::TimeParser;
use crate::record::stands_for_null;
use crate::tally::SplitNotes;
use crate::{ComputeOptions, Flaw, Record, Result, Tally};

pub(super) struct LineReader {
    finder: FieldFinder,
    times: TimeParser,
    bad_requests: Option<BadRequests>,
}

impl LineReader {
    pub(super) fn new(options: &ComputeOptions) -> Self {
        let bad_requests = options.counts_bad_requests.then(|| BadRequests::new(&options.host));
        Self { finder: FieldFinder::new(options), times: TimeParser::default(), bad_requests }
    }

    /// Makes the searches that take many lines at once.
    fn look_through(&mut self, text: &[u8], notes: &mut SplitNotes) {
        self.finder.prepare_for(text);
        if let Some(bad_requests) = &self.bad_requests {
            bad_requests.count(text, &mut notes.bad_requests);
        }
    }

    pub(super) fn read_text(
        &mut self,
        file: &str,
        mut chunks: LineChunks<'_>,
        tally: &mut Tally,
        context: &Context,
    ) -> Result<SplitNotes> {
        let mut notes = SplitNotes::default();
        while let Some(chunk) = chunks.next_chunk()? {
            self.look_through(chunk.bytes, &mut notes);
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', chunk.bytes) {
                self.read_line(&chunk.bytes[start..end], tally, &mut notes)?;
                start = end + 1;
            }
            let unended = chunk.bytes[start..].trim_ascii();
            if unended.starts_with(b"{") && !syntax::is_closed(unended) {
                return Err(CoreError::bad_input(file, "cut short inside its last record").into());
            } else if !unended.is_empty() {
                self.read_line(unended, tally, &mut notes)?;
            }
            context.check_cancelled()?;
        }
        Ok(notes)
    }

    /// Takes each value for a line, as Camus writes them. The keys are not used.
    pub(super) fn read_sequence_file(
        &mut self,
        file: &InputFile,
        range: Range<u64>,
        tally: &mut Tally,
        context: &Context,
    ) -> Result<SplitNotes> {
        let refuse = |reason: String| CoreError::bad_input(file.name(), reason);
        let mut reader = Reader::open_range(file, range)?;
        let class = &reader.header().value_class;
        let class = Writable::from_class_name(class)
            .ok_or_else(|| refuse(format!("a SequenceFile of {class} values is not supported")))?;
        let mut notes = SplitNotes::default();
        while let Some(record) = reader.next_record()? {
            let line = class.content(record.value);
            let line = line.ok_or_else(|| refuse("damaged: a value has a wrong length".into()))?;
            self.look_through(line, &mut notes);
            self.read_line(line, tally, &mut notes)?;
            context.check_cancelled()?;
        }
        Ok(notes)
    }

    #[inline]
    fn read_line(&mut self, line: &[u8], tally: &mut Tally, notes: &mut SplitNotes) -> Result<()> {
        notes.lines += 1;
        let line = line.trim_ascii();
        if line.is_empty() {
            return Ok(());
        }
        let mut values = [const { None }; Field::COUNT];
        let found = self.finder.find(line, &mut values);
        match found.and_then(|()| to_record(&values, &mut self.times)) {
            Ok(record) => tally.add(record)?,
            Err(flaw) => {
                notes.reject_line(flaw);
                return Ok(());
            }
        }
        for (has_field, value) in notes.has_field.iter_mut().zip(&values) {
            *has_field |= value.is_some();
        }
        Ok(())
    }
}

#[inline]
fn to_record<'a>(
    values: &'a [Option<Scalar<'_>>; Field::COUNT],
    times: &mut TimeParser,
) -> Result<Record<'a>, Flaw> {
    let text = |field: Field| values[field as usize].as_ref().and_then(Scalar::text);
    let sequence = text(Field::Sequence).filter(|digits| !stands_for_null(digits));
    let sequence = sequence.map(|digits| syntax::integer(digits).ok_or(Flaw::BadSequence));
    Ok(Record {
        host: text(Field::Host),
        process: text(Field::Process),
        sequence: sequence.transpose()?,
        time: text(Field::Time).and_then(|time| times.parse(time)),
    })
}
