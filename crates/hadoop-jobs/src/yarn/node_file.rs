//! The file with the logs of one application on one node, in either format.

use std::io::{self, Read};

use howdah_core::{Context, InputFile};

use super::indexed::Index;
use super::logs::{damaged, failure, with_next};
use super::{LogFile, LogOptions, LogSink, tfile};
use crate::Result;

/// Passes the wanted logs in the first `end` bytes of `file` to `sink`, and counts them.
pub(super) fn read(
    file: &InputFile,
    end: u64,
    sink: &mut LogSink<'_>,
    options: &LogOptions,
    context: &Context,
) -> Result<usize> {
    let mut reading = Reading { file, sink, options, context, count: 0 };
    let read = if tfile::is_one(file)? { reading.tfile() } else { reading.indexed(end) };
    read.map(|()| reading.count).map_err(|cause| failure(file.name(), cause))
}

struct Reading<'a, 's> {
    file: &'a InputFile,
    sink: &'a mut LogSink<'s>,
    options: &'a LogOptions,
    context: &'a Context,
    count: usize,
}

impl Reading<'_, '_> {
    fn tfile(&mut self) -> io::Result<()> {
        tfile::for_each_record(self.file, |mut key, value| {
            // Other records hold the format's version, the owner and the access lists.
            let container = java_string(&mut key)?;
            if !container.starts_with("container_") || !self.options.wants_container(&container) {
                return Ok(());
            }
            while !value.fill_buf()?.is_empty() {
                let (name, size) = (java_string(value)?, java_string(value)?);
                let size = size.parse().map_err(|_| damaged("a log's length is damaged"))?;
                self.pass_on(container.clone(), name, size, value)?;
            }
            Ok(())
        })
    }

    fn indexed(&mut self, end: u64) -> io::Result<()> {
        let index = Index::read(self.file, end)?;
        for log in &index.logs {
            if self.options.wants_container(&log.container) && self.options.wants_file(&log.name) {
                let mut content = index.open(self.file, log)?;
                self.pass_on(log.container.clone(), log.name.clone(), log.size, &mut content)?;
                // A compressed log ends in its checksum.
                content.read(&mut [0]).map(drop)?;
            }
        }
        Ok(())
    }

    /// Moves past a log in `input`, and gives the sink what is wanted of it.
    fn pass_on(
        &mut self,
        container: String,
        name: String,
        size: u64,
        input: &mut dyn Read,
    ) -> io::Result<()> {
        let node = self.file.name().rsplit('/').next().unwrap_or_default().into();
        let log = LogFile { container, node, name, size };
        let mut input = Cancellable { input, context: self.context };
        let is_wanted = self.options.wants_file(&log.name);
        let length = if is_wanted { self.options.length_of(&log) } else { 0 };
        with_next(&mut input, size - length, |_| Ok(()))?;
        if is_wanted {
            with_next(&mut input, length, |content| (self.sink)(&log, content))?;
            self.count += 1;
        }
        Ok(())
    }
}

/// One log can have gigabytes.
struct Cancellable<'a> {
    input: &'a mut dyn Read,
    context: &'a Context,
}

impl Read for Cancellable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.context.check_cancelled()?;
        self.input.read(buffer)
    }
}

/// What Java's `writeUTF` wrote.
fn java_string(input: &mut dyn Read) -> io::Result<String> {
    let mut bytes = vec![0; u16::from_be_bytes(tfile::array(input)?).into()];
    input.read_exact(&mut bytes)?;
    Ok(String::from_utf8_lossy_owned(bytes))
}
