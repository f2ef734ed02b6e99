use std::io::{self, BufRead, Read};
use std::ops::Range;

use sirocco::Format;
use sirocco::inflate::Decoder;

/// Small enough to stay in a core's cache, and large beside the 32 KiB that are kept for matches.
const WINDOW_SIZE: usize = 256 << 10;

/// Reads zlib streams or gzip members back to back, where sirocco's reader stops after the first.
pub(super) struct DeflateReader<R> {
    input: R,
    decoder: Box<Decoder>,
    window: Vec<u8>,
    /// The part of the window that is unpacked but not yet read.
    pending: Range<usize>,
    is_between_streams: bool,
}

impl<R> DeflateReader<R> {
    pub(super) fn new(format: Format, input: R) -> Self {
        Self {
            input,
            decoder: Box::new(Decoder::new(format)),
            window: vec![0; WINDOW_SIZE],
            pending: 0..0,
            // No bytes at all are nothing to Hadoop's zlib codec, but to gzip a file cut short.
            is_between_streams: format == Format::Zlib,
        }
    }
}

impl<R: BufRead> Read for DeflateReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.pending.is_empty() {
            let (packed, mut start) = (self.input.fill_buf()?, self.pending.end);
            if self.is_between_streams && packed.is_empty() {
                break;
            } else if self.is_between_streams {
                start = 0;
            } else if start == WINDOW_SIZE {
                start -= self.decoder.make_room(&mut self.window);
            }
            // After an error, the decoder starts again at the front of the window.
            self.pending = 0..0;
            let step = self.decoder.decompress(packed, &mut self.window, packed.is_empty())?;
            self.pending = start..start + step.output.len();
            self.is_between_streams = step.done;
            self.input.consume(step.consumed);
        }
        let length = (&self.window[self.pending.clone()]).read(buffer)?;
        self.pending.start += length;
        Ok(length)
    }
}
