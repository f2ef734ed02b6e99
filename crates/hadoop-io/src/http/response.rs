use std::io::{self, BufRead, ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use howdah_core::{Context, Error, Result};
use ureq::http::{self, response::Parts};

use super::Url;

const CHUNK_SIZE: usize = 128 << 10;

/// A server's reply. Reading it gives the body; one that breaks off is an error.
///
/// Another thread does the waiting, so that a silent server cannot hold up a cancellation. Errors
/// from reading carry an [`Error`], which [`Error::io`] takes out again.
#[derive(Debug)]
pub struct Response {
    head: Parts,
    wait: Wait,
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

#[derive(Debug)]
struct Wait {
    url: Url,
    timeout: Duration,
    context: Context,
}

impl Response {
    pub(super) fn receive(
        call: impl FnOnce() -> io::Result<http::Response<ureq::Body>> + Send + 'static,
        url: &Url,
        timeout: Duration,
        context: &Context,
    ) -> Result<Self> {
        context.check_cancelled()?;
        let (head_sender, heads) = mpsc::sync_channel(1);
        let (chunk_sender, chunks) = mpsc::sync_channel(4);
        let work = move || match call().map(http::Response::into_parts) {
            Ok((head, body)) => {
                let _ = head_sender.send(Ok(head));
                forward(body.into_reader(), &chunk_sender);
            }
            Err(cause) => drop(head_sender.send(Err(cause))),
        };
        std::thread::Builder::new().spawn(work).map_err(|cause| Error::io("reach", url, cause))?;
        let wait = Wait { url: url.clone(), timeout, context: context.clone() };
        let head = wait.next(&heads, "reach")?;
        Ok(Self { head, wait, chunks, chunk: io::Cursor::default(), has_ended: false })
    }

    /// The address that answered, which after a redirect is not the one that was asked.
    pub fn url(&self) -> &Url {
        &self.wait.url
    }

    /// The HTTP status.
    pub fn status(&self) -> u16 {
        self.head.status.as_u16()
    }

    /// The first header of this name, in any letter case, if it is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers(name).next()
    }

    /// The whole body, refusing one of more than `limit` bytes.
    pub fn bytes(mut self, limit: u64) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        let read = self.by_ref().take(limit.saturating_add(1)).read_to_end(&mut body);
        if read.map_err(|cause| Error::io("read", self.url(), cause))? as u64 > limit {
            return Err(Error::bad_input(self.url(), format!("a reply of over {limit} bytes")));
        }
        Ok(body)
    }

    pub(super) fn headers(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let values = self.head.headers.get_all(name).into_iter();
        values.filter_map(|value| std::str::from_utf8(value.as_bytes()).ok())
    }
}

impl BufRead for Response {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.chunk.fill_buf()?.is_empty() && !self.has_ended {
            self.chunk = io::Cursor::new(self.wait.next(&self.chunks, "read")?);
            self.has_ended = self.chunk.get_ref().is_empty();
        }
        self.chunk.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.chunk.consume(amount);
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.chunk.read(buffer)
    }
}

impl Wait {
    fn next<T>(&self, from: &Receiver<io::Result<T>>, action: &'static str) -> Result<T> {
        let start = Instant::now();
        let received = loop {
            let received = from.recv_timeout(Duration::from_millis(50));
            self.context.check_cancelled()?;
            match received {
                Ok(received) => break received,
                Err(RecvTimeoutError::Disconnected) => break Err(ErrorKind::UnexpectedEof.into()),
                Err(RecvTimeoutError::Timeout) if start.elapsed() < self.timeout => {}
                Err(RecvTimeoutError::Timeout) => {
                    let reason = format!("it sent nothing for {} s", self.timeout.as_secs_f64());
                    break Err(io::Error::new(ErrorKind::TimedOut, reason));
                }
            }
        };
        received.map_err(|cause| Error::io(action, &self.url, cause))
    }
}

/// Passes the body on for as long as it is wanted. An empty chunk marks its end.
fn forward(mut body: impl Read, chunks: &SyncSender<io::Result<Vec<u8>>>) {
    let mut buffer = vec![0; CHUNK_SIZE];
    loop {
        let chunk = match body.read(&mut buffer) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            read => read.map(|length| buffer[..length].to_vec()),
        };
        let is_last = !chunk.as_ref().is_ok_and(|bytes| !bytes.is_empty());
        if chunks.send(chunk).is_err() || is_last {
            return;
        }
    }
}
