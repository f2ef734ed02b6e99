//! A relay before each server. At a chosen moment all traffic stands still, so that a fault strikes
//! in the middle of a run however fast or slow the machine is.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::servers::{ALL, NAME_NODES, Server, Servers};
use crate::relay::{Flow, Passage, Relay};

/// Each relay has its server's port at this other loopback address, which is also the host name
/// that the DataNodes give out.
pub(super) const HOST: &str = "127.0.0.2";

/// What every request to a NameNode holds.
pub(super) const ANY_REQUEST: &str = "ClientProtocol";

/// The third byte that a writer sends to a DataNode.
const WRITE_BLOCK: u8 = 80;

#[derive(Clone, Copy, Debug)]
pub(super) enum Moment {
    /// The DataNodes have sent so many bytes.
    Read(u64),
    /// The DataNodes are being sent more than so many bytes of data.
    Written(u64),
    /// The NameNode has carried out so many requests that hold this text, and the last answer is
    /// on its way.
    Answer(&'static str, u64),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    pub(super) read: u64,
    pub(super) written: u64,
    /// Only those that the moment names, if it names some.
    pub(super) requests: u64,
}

pub(super) struct Network {
    shared: Arc<Shared>,
    relays: Vec<Relay>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Counts the runs. What an earlier one left waiting is dropped.
    run: u64,
    moment: Option<Moment>,
    traffic: Traffic,
    /// The connection whose next answer is the moment.
    awaited: Option<(Server, usize)>,
    /// The connection on which the moment came.
    struck: Option<(Server, usize)>,
    is_struck_cut: bool,
    /// The connections that write a block, and whether the DataNode has agreed to that yet.
    pipelines: BTreeMap<Option<(Server, usize)>, bool>,
    stalled: Range<Server>,
    unreachable: Range<Server>,
}

impl Network {
    pub(super) fn before(servers: &Servers) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        let relay = |server| {
            let (port, shared) = (servers.port(server), Arc::clone(&shared));
            let watcher = move |passage: &Passage<'_>| shared.watch(server, passage);
            Relay::watch(format!("{HOST}:{port}"), format!("127.0.0.1:{port}"), watcher)
        };
        Ok(Self { relays: ALL.map(relay).collect::<Result<_>>()?, shared })
    }

    /// How often anyone has connected to `server`, or tried to.
    pub(super) fn connections(&self, server: Server) -> usize {
        self.relays[usize::from(server)].connections()
    }

    /// Makes the network sound for a new run, until `moment`.
    pub(super) fn reset(&self, moment: Option<Moment>) {
        self.change(|state| *state = State { run: state.run + 1, moment, ..State::default() });
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.shared.state().traffic
    }

    /// The server whose traffic brought the moment, once it has come.
    pub(super) fn struck(&self) -> Option<Server> {
        self.shared.state().struck.map(|(server, _)| server)
    }

    /// Lets traffic go on, but for that of `stalled`.
    pub(super) fn resume_without(&self, stalled: Range<Server>) {
        self.change(|state| state.stalled = stalled);
    }

    pub(super) fn resume(&self) {
        self.resume_without(0..0);
    }

    pub(super) fn resume_until(&self, moment: Moment) {
        self.change(|state| {
            *state = State { run: state.run, moment: Some(moment), ..State::default() }
        });
    }

    /// Loses what was on its way at the moment, along with its connection, and resumes.
    pub(super) fn cut_and_resume(&self) {
        self.change(|state| state.is_struck_cut = true);
        self.resume();
    }

    /// Cuts every connection to `servers` from now on, and resumes.
    pub(super) fn cut_off(&self, servers: Range<Server>) {
        self.change(|state| state.unreachable = servers);
        self.resume();
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.shared.state());
        self.shared.changed.notify_all();
    }
}

impl Shared {
    fn watch(&self, server: Server, passage: &Passage<'_>) -> Flow {
        let mut state = self.state();
        let (run, connection) = (state.run, Some((server, passage.connection)));
        if state.count(server, passage) && state.struck.is_none() {
            (state.struck, state.stalled) = (connection, ALL);
        }
        let waits = |state: &mut State| state.run == run && state.stalled.contains(&server);
        let state = self.changed.wait_while(state, waits).unwrap_or_else(PoisonError::into_inner);
        let is_lost = state.run != run
            || state.unreachable.contains(&server)
            || state.is_struck_cut && state.struck == connection;
        if is_lost { Flow::Cut } else { Flow::Pass(passage.bytes.len()) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Says whether the moment has come.
    fn count(&mut self, server: Server, passage: &Passage<'_>) -> bool {
        let (traffic, length) = (&mut self.traffic, passage.bytes.len() as u64);
        let connection = Some((server, passage.connection));
        match (NAME_NODES.contains(&server), passage.is_from_server, self.moment) {
            (false, true, moment) => {
                match self.pipelines.get_mut(&connection) {
                    Some(is_set_up) => *is_set_up = true,
                    None => traffic.read += length,
                }
                matches!(moment, Some(Moment::Read(bytes)) if traffic.read >= bytes)
            }
            (false, false, moment) => {
                if passage.offset <= 2
                    && passage.bytes.get(2 - passage.offset as usize) == Some(&WRITE_BLOCK)
                {
                    self.pipelines.insert(connection, false);
                }
                let is_data = self.pipelines.get(&connection) == Some(&true);
                traffic.written += if is_data { length } else { 0 };
                matches!(moment, Some(Moment::Written(bytes)) if traffic.written > bytes)
            }
            (true, true, _) => {
                self.awaited == connection && occurrences(passage.bytes, "StandbyException") == 0
            }
            (true, false, Some(Moment::Answer(text, count))) => {
                let requests = occurrences(passage.bytes, text);
                traffic.requests += requests;
                if requests > 0 && traffic.requests >= count {
                    self.awaited = connection;
                }
                false
            }
            (true, false, _) => {
                traffic.requests += occurrences(passage.bytes, ANY_REQUEST);
                false
            }
        }
    }
}

pub(super) fn occurrences(bytes: &[u8], text: &str) -> u64 {
    bytes.windows(text.len()).filter(|window| *window == text.as_bytes()).count() as u64
}
