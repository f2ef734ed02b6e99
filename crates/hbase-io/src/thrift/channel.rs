//! Carrying Thrift's messages, whichever transport a gateway has.

use std::io::{self, BufReader, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use hbase_thrift::hbase::HbaseSyncClient;
use howdah_core::{Context, lock};
use thrift::protocol::{TBinaryOutputProtocol, TCompactOutputProtocol, TOutputProtocol};

use super::http::Posts;
use super::input::BoundedInput;
use super::socket::Socket;
use super::{Protocol, ThriftOptions, Transport, sasl};

const BUFFER_SIZE: usize = 64 << 10;

/// Thrift1's client. Thrift2's calls go through its two protocols.
pub(super) type Client =
    HbaseSyncClient<BoundedInput<BufReader<Shared>>, Box<dyn TOutputProtocol + Send>>;

/// Takes whole calls. Reading it gives the replies, without the transport's own bytes.
pub(super) trait Channel: Read + Send {
    fn send(&mut self, call: Vec<u8>) -> io::Result<()>;
}

/// The `thrift` crate wants a reader and a writer, which here are one channel.
#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<Box<dyn Channel>>>);

struct Outgoing {
    call: Vec<u8>,
    channel: Shared,
}

/// Each message follows its length. No frame is held whole, so none can be too large.
pub(super) struct Framed<S> {
    stream: S,
    left_in_frame: usize,
}

pub(super) fn connect(options: &ThriftOptions, context: &Context) -> io::Result<Client> {
    let socket = || Socket::connect(&options.address(), options.timeout, context);
    let channel: Box<dyn Channel> = match (options.transport, options.protection) {
        (Transport::Http | Transport::Https, _) => Box::new(Posts::new(options, context)?),
        (_, Some(least)) => sasl::negotiate(socket()?, options, least)?,
        (Transport::Framed, None) => Box::new(Framed::new(socket()?)),
        (Transport::Buffered, None) => Box::new(socket()?),
    };
    let channel = Shared(Arc::new(Mutex::new(channel)));
    let outgoing = Outgoing { call: Vec::new(), channel: channel.clone() };
    let protocol = if options.is_http() { Protocol::Binary } else { options.protocol };
    let output: Box<dyn TOutputProtocol + Send> = match protocol {
        Protocol::Binary => Box::new(TBinaryOutputProtocol::new(outgoing, true)),
        Protocol::Compact => Box::new(TCompactOutputProtocol::new(outgoing)),
    };
    let input = BoundedInput::new(BufReader::with_capacity(BUFFER_SIZE, channel), protocol);
    Ok(Client::new(input, output))
}

/// Writes `head`, the length of `body` and `body`, in one piece.
pub(super) fn write_frame(stream: &mut impl Write, head: &[u8], body: &[u8]) -> io::Result<()> {
    let length = i32::try_from(body.len()).map_err(|_| lasting("a call of over 2 GiB"))?;
    stream.write_all(&[head, &length.to_be_bytes(), body].concat())
}

pub(super) fn read_length(stream: &mut impl Read) -> io::Result<usize> {
    let mut header = [0; 4];
    stream.read_exact(&mut header)?;
    Ok(u32::from_be_bytes(header) as usize)
}

/// An error that another try will not mend. It is the one kind that the `thrift` crate keeps apart
/// from those of the network.
pub(super) fn lasting(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::AlreadyExists, reason.to_string())
}

impl Channel for Socket {
    fn send(&mut self, call: Vec<u8>) -> io::Result<()> {
        self.write_all(&call)
    }
}

impl<S> Framed<S> {
    pub(super) fn new(stream: S) -> Self {
        Self { stream, left_in_frame: 0 }
    }
}

impl<S: Read + Write + Send> Channel for Framed<S> {
    fn send(&mut self, call: Vec<u8>) -> io::Result<()> {
        write_frame(&mut self.stream, &[], &call)
    }
}

impl<S: Read> Read for Framed<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left_in_frame == 0 {
            self.left_in_frame = read_length(&mut self.stream)?;
        }
        let wanted = buffer.len().min(self.left_in_frame);
        self.stream.read(&mut buffer[..wanted]).inspect(|length| self.left_in_frame -= length)
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Box<dyn Channel>> {
        lock(&self.0)
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.lock().read(buffer)
    }
}

impl Write for Outgoing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.call.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.channel.lock().send(std::mem::take(&mut self.call))
    }
}
