//! Unpacking a stream on a second thread, while the first parses what came before.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};

use howdah_core::Background;

const BUFFER_SIZE: usize = 256 << 10;

/// Enough that neither thread waits when the other is held up for a moment.
const BUFFERS: usize = 8;

type Source = Box<dyn Read + Send>;

/// A buffer, and the outcome of one read into it.
type Filled = (Vec<u8>, io::Result<usize>);

/// The bytes of `source`, read by a thread that ends with the reader. If the system refuses a
/// thread, it is `source` itself.
pub(crate) fn read_ahead(source: Source) -> Source {
    let ((hand_over, handed), (spare, spares), (send, filled)) = (channel(), channel(), channel());
    let work = move || handed.iter().for_each(|source| fill(source, &spares, &send));
    let Ok(thread) = Background::start(work) else { return source };
    if let Err(refused) = hand_over.send(source) {
        return refused.0;
    }
    (1..BUFFERS).for_each(|_| _ = spare.send(Vec::new()));
    let (buffer, pending) = (Vec::new(), 0..0);
    Box::new(ReadAhead { buffer, pending, spare, filled, thread })
}

/// Goes on after the end or an error, so that the reader answers just as `source` would.
fn fill(mut source: Source, spares: &Receiver<Vec<u8>>, filled: &Sender<Filled>) {
    for mut buffer in spares {
        buffer.resize(BUFFER_SIZE, 0);
        let outcome = source.read(&mut buffer);
        if filled.send((buffer, outcome)).is_err() {
            break;
        }
    }
}

struct ReadAhead {
    buffer: Vec<u8>,
    pending: Range<usize>,
    spare: Sender<Vec<u8>>,
    filled: Receiver<Filled>,
    /// Dropped after the channels, whose closing ends it.
    thread: Background<()>,
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending.is_empty() {
            self.pending = 0..0;
            _ = self.spare.send(std::mem::take(&mut self.buffer));
            let (next, outcome) = self.filled.recv().map_err(|_| {
                // Only a panic ends the thread early, and that must not look like the stream's end.
                self.thread.finish();
                io::ErrorKind::BrokenPipe
            })?;
            self.buffer = next;
            self.pending = 0..outcome?;
        }
        let length = (&self.buffer[self.pending.clone()]).read(buffer)?;
        self.pending.start += length;
        Ok(length)
    }
}
