use std::io::{self, BufRead, ErrorKind, Read};

use flate2::{Decompress, FlushDecompress, Status};

/// Reads zlib streams back to back, where flate2's own reader stops after the first.
pub(super) struct ZlibReader<R> {
    input: R,
    inflater: Decompress,
}

impl<R> ZlibReader<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, inflater: Decompress::new(true) }
    }
}

impl<R: BufRead> Read for ZlibReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            let packed = self.input.fill_buf()?;
            let is_at_end = packed.is_empty();
            let (read_before, written_before) =
                (self.inflater.total_in(), self.inflater.total_out());
            if is_at_end && read_before == 0 {
                break;
            }
            let status = self.inflater.decompress(packed, buffer, FlushDecompress::None)?;
            let written = (self.inflater.total_out() - written_before) as usize;
            self.input.consume((self.inflater.total_in() - read_before) as usize);
            if status == Status::StreamEnd {
                self.inflater.reset(true);
            } else if is_at_end && written == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
