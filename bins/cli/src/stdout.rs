use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};

static WAS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Standard output without a buffer. If its reader goes away, writes fail and the binary ends
/// quietly, however the error was wrapped on its way up.
#[derive(Debug)]
pub struct Stdout {
    file: File,
    /// Whether what nobody reads is dropped instead, so that the command reaches its verdict.
    outlives_reader: bool,
}

impl Stdout {
    /// What errors call it.
    pub(crate) const NAME: &str = "standard output";

    pub(crate) fn open() -> io::Result<Self> {
        // The standard library's own handle searches every write for a line feed.
        Ok(Self { file: io::stdout().as_fd().try_clone_to_owned()?.into(), outlives_reader: false })
    }

    /// For findings: the command goes on if the reader leaves, and its exit code tells the verdict.
    #[must_use]
    pub fn outliving_its_reader(self) -> Self {
        Self { outlives_reader: true, ..self }
    }

    pub(crate) fn was_closed() -> bool {
        WAS_CLOSED.load(Ordering::Relaxed)
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).or_else(|cause| {
            let is_closed = cause.kind() == ErrorKind::BrokenPipe;
            if is_closed && self.outlives_reader {
                return Ok(bytes.len());
            }
            WAS_CLOSED.fetch_or(is_closed, Ordering::Relaxed);
            Err(howdah_core::Error::io("write", Self::NAME, cause).into())
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
