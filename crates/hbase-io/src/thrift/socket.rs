//! A TCP connection that gives up after a time, and soon after a cancellation.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use howdah_core::Context;

/// How often a wait for the gateway looks at the cancel token.
const POLL: Duration = Duration::from_millis(100);
const LONGEST_CONNECT: Duration = Duration::from_secs(10);

pub(super) struct Socket {
    stream: TcpStream,
    timeout: Duration,
    context: Context,
}

impl Socket {
    pub(super) fn connect(address: &str, timeout: Duration, context: &Context) -> io::Result<Self> {
        let mut outcome = Err(io::Error::other("the host has no address"));
        for address in address.to_socket_addrs()? {
            let connect = |_| TcpStream::connect_timeout(&address, timeout.min(LONGEST_CONNECT));
            outcome = outcome.or_else(connect);
        }
        let stream = outcome?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(POLL))?;
        stream.set_write_timeout(Some(POLL))?;
        Ok(Self { stream, timeout, context: context.clone() })
    }

    fn patiently(
        &mut self,
        mut transfer: impl FnMut(&mut TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let start = Instant::now();
        while start.elapsed() < self.timeout {
            self.context.check_cancelled()?;
            match transfer(&mut self.stream) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                other => return other,
            }
        }
        Err(io::Error::new(ErrorKind::TimedOut, format!("no answer within {:?}", self.timeout)))
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.patiently(|stream| stream.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.patiently(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
