//! An unreliable network between our binary and a server, on loopback.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Result;

/// What happens to a connection once the server has sent a certain number of bytes on it.
#[derive(Clone, Copy)]
pub(crate) enum Fault {
    Drop,
    Pause(Duration),
}

/// Bytes on their way.
pub(crate) struct Passage<'a> {
    /// Counts from 0 for each relay.
    pub(crate) connection: usize,
    pub(crate) is_from_server: bool,
    /// How many went before them in this direction.
    pub(crate) offset: u64,
    pub(crate) bytes: &'a [u8],
}

/// What a watcher does with a [`Passage`], which it holds up for as long as it takes to say.
pub(crate) enum Flow {
    /// Lets so many bytes through. It is asked again about the rest.
    Pass(usize),
    Cut,
}

/// It listens until the process ends.
pub(crate) struct Relay {
    pub(crate) address: String,
    connections: Arc<AtomicUsize>,
}

impl Relay {
    /// Lets `fault` strike each connection to `server` after so many bytes, `times` times in all.
    pub(crate) fn start(server: String, fault: Fault, after: u64, times: usize) -> Result<Self> {
        let struck = AtomicUsize::new(0);
        Self::watch((Ipv4Addr::LOCALHOST, 0), server, move |passage| {
            match after.checked_sub(passage.offset).filter(|_| passage.is_from_server) {
                Some(0) if struck.fetch_add(1, Ordering::Relaxed) < times => match fault {
                    Fault::Drop => return Flow::Cut,
                    Fault::Pause(time) => thread::sleep(time),
                },
                Some(before @ 1..) => return Flow::Pass(before as usize),
                _ => {}
            }
            Flow::Pass(passage.bytes.len())
        })
    }

    /// Shows `watcher` all that goes between the clients of `address` and `server`.
    pub(crate) fn watch(
        address: impl ToSocketAddrs,
        server: String,
        watcher: impl Fn(&Passage<'_>) -> Flow + Send + Sync + 'static,
    ) -> Result<Self> {
        let listener = TcpListener::bind(address)?;
        let relay =
            Self { address: listener.local_addr()?.to_string(), connections: Arc::default() };
        let (connections, shared) = (Arc::clone(&relay.connections), Arc::new((server, watcher)));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let connection = connections.fetch_add(1, Ordering::Relaxed);
                let shared = Arc::clone(&shared);
                thread::spawn(move || connect(&client, &shared.0, connection, &shared.1));
            }
        });
        Ok(relay)
    }

    pub(crate) fn connections(&self) -> usize {
        self.connections.load(Ordering::Relaxed)
    }
}

fn connect(
    client: &TcpStream,
    server: &str,
    connection: usize,
    watcher: &(impl Fn(&Passage<'_>) -> Flow + Sync),
) -> io::Result<()> {
    let server = &TcpStream::connect(server)?;
    let one_way = |from: &TcpStream, to: &TcpStream, is_from_server| {
        let watch =
            |offset, bytes: &[u8]| watcher(&Passage { connection, is_from_server, offset, bytes });
        // One that has said all may still be listening.
        if carry(from, to, watch).and_then(|()| to.shutdown(Shutdown::Write)).is_err() {
            let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| one_way(client, server, false));
        one_way(server, client, true);
    });
    Ok(())
}

fn carry(
    mut from: &TcpStream,
    mut to: &TcpStream,
    watch: impl Fn(u64, &[u8]) -> Flow,
) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (mut buffer, mut offset) = (vec![0; 1 << 16], 0);
    while let length @ 1.. = from.read(&mut buffer)? {
        let mut rest = &buffer[..length];
        while !rest.is_empty() {
            let Flow::Pass(most) = watch(offset, rest) else { return Err(io::Error::other("cut")) };
            let passed;
            (passed, rest) = rest.split_at(most.min(rest.len()));
            to.write_all(passed)?;
            offset += passed.len() as u64;
        }
    }
    Ok(())
}
