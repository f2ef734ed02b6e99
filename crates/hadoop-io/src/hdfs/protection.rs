//! Holding `dfs.data.transfer.protection` against what the DataNodes offer.
//!
//! hdfs-native takes the best that a DataNode offers, however little that is, and does not tell. So
//! each DataNode is asked for its offer on a connection of its own, which takes no credentials.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::inquiry::{Holder, field};
use super::lock;
use super::service::NameService;
use super::tries::{Failure, Tries};
use crate::wire::Cursor;

const SETTING: &str = "dfs.data.transfer.protection";

/// SASL's magic number, and a message that has the status "success" and an empty payload.
const GREETING: [u8; 9] = [0xde, 0xad, 0xbe, 0xef, 4, 0x08, 0, 0x12, 0];

/// A challenge has a few hundred bytes.
const MOST_REPLY: u64 = 16 << 10;

/// For how long a DataNode that gave no offer is not asked again.
const SILENCE: Duration = Duration::from_secs(60);

/// Repeats while no DataNode at all has given its offer.
const SILENT_REPEATS: u32 = 3;

/// The names of the levels, weakest first: Hadoop's and SASL's.
const LEVELS: [(&str, &str); 3] =
    [("authentication", "auth"), ("integrity", "auth-int"), ("privacy", "auth-conf")];

/// A position in [`LEVELS`].
type Level = usize;

/// A demand that blocks be signed or encrypted.
pub(super) struct Protection {
    least: Level,
    has_kerberos: bool,
    uses_host_names: bool,
    /// By address.
    known: Mutex<HashMap<String, Known>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Enough,
    SilentAt(Instant),
}

impl Protection {
    /// `None` if the client's settings accept blocks as they are.
    pub(super) fn demanded_by(settings: &HashMap<String, String>) -> io::Result<Option<Self>> {
        let get = |name| settings.get(name).map_or("", String::as_str);
        let names = get(SETTING).split(',').map(str::trim).filter(|name| !name.is_empty());
        let levels = names.map(|name| {
            LEVELS.iter().position(|level| level.0.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let known = "authentication, integrity or privacy";
                io::Error::other(format!("{SETTING} has {name}, which is not {known}"))
            })
        });
        let least = levels.collect::<io::Result<Vec<_>>>()?.into_iter().min();
        Ok(least.filter(|&least| least > 0).map(|least| Self {
            least,
            has_kerberos: !matches!(get("hadoop.security.authentication"), "" | "simple"),
            uses_host_names: get("dfs.client.use.datanode.hostname").eq_ignore_ascii_case("true"),
            known: Mutex::default(),
        }))
    }

    /// Whether any DataNode has been found to offer enough.
    pub(super) fn is_met_anywhere(&self) -> bool {
        lock(&self.known).values().any(|&known| known == Known::Enough)
    }

    /// Fails if one of `holders` would send its blocks with too little protection.
    pub(super) fn require_of(
        &self,
        holders: &[Holder],
        service: &NameService,
        tries: &Tries<'_>,
    ) -> Result<(), Failure> {
        let unknown = self.unknown(holders);
        if unknown.is_empty() {
            return Ok(());
        }
        let unprotected = unknown
            .iter()
            .find_map(|(address, holder)| Some((address, self.why_there_is_no_handshake(holder)?)));
        if let Some((address, why)) = unprotected
            && !tries.wait(service.encrypts_blocks())?
        {
            return Err(self.refusal(address, &format!("gives none, as {why}")).into());
        }
        let patience = service.timing.socket();
        let asked = unknown.keys().map(|address| async move {
            let offer = tokio::time::timeout(patience, ask_for_offer(address)).await;
            (address, offer.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into())))
        });
        let offers = tries.wait(async { Ok(join_all(asked).await) })?;
        self.judge(offers)
    }

    /// The holders that are to be asked, by address.
    fn unknown<'a>(&self, holders: &'a [Holder]) -> HashMap<String, &'a Holder> {
        let known = lock(&self.known);
        let addressed = holders.iter().map(|holder| {
            let host = if self.uses_host_names { &holder.host_name } else { &holder.ip_address };
            (format!("{host}:{}", holder.port), holder)
        });
        let is_due = |(address, _): &(String, _)| match known.get(address) {
            Some(Known::Enough) => false,
            Some(Known::SilentAt(time)) => time.elapsed() > SILENCE,
            None => true,
        };
        addressed.filter(is_due).collect()
    }

    /// Unless the NameNode hands out keys, the client skips SASL in these cases.
    fn why_there_is_no_handshake(&self, holder: &Holder) -> Option<&'static str> {
        if !self.has_kerberos {
            Some("hadoop.security.authentication is not kerberos")
        } else if !holder.has_token {
            Some("the NameNode hands out no block tokens")
        } else {
            (holder.port < 1024).then_some("it is on a privileged port")
        }
    }

    /// A DataNode that is down must not keep a file from being read from the others.
    fn judge(&self, offers: Vec<(&String, io::Result<Level>)>) -> Result<(), Failure> {
        let mut silent = Vec::new();
        for (address, offer) in offers {
            match offer {
                Ok(level) if level < self.least => {
                    let offer = format!("offers only {}", LEVELS[level].0);
                    return Err(self.refusal(address, &offer).into());
                }
                Ok(_) => drop(lock(&self.known).insert(address.clone(), Known::Enough)),
                Err(error) => silent.push((address, error)),
            }
        }
        if let Some((address, error)) = silent.first().filter(|_| !self.is_met_anywhere()) {
            let error = self.refusal(address, &format!("does not say what it offers: {error}"));
            return Err(Failure { error, repeats: SILENT_REPEATS });
        }
        let now = Known::SilentAt(Instant::now());
        lock(&self.known).extend(silent.into_iter().map(|(address, _)| (address.clone(), now)));
        Ok(())
    }

    fn refusal(&self, address: &str, fault: &str) -> io::Error {
        let least = LEVELS[self.least].0;
        io::Error::other(format!("{SETTING} asks for {least}, but the DataNode {address} {fault}"))
    }
}

/// Begins a handshake, and leaves it at the DataNode's challenge.
async fn ask_for_offer(address: &str) -> io::Result<Level> {
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(&GREETING).await?;
    let (mut stream, mut reply) = (stream.take(MOST_REPLY), Vec::new());
    while stream.read_buf(&mut reply).await? > 0 {
        if let Ok(message) = Cursor::new(&reply).delimited() {
            if let Some(level) = best_offer(message) {
                return Ok(level);
            }
            break;
        }
    }
    Err(io::Error::other("it does not take part in SASL"))
}

/// Reads the DIGEST-MD5 challenge in a `DataTransferEncryptorMessageProto`.
fn best_offer(message: &[u8]) -> Option<Level> {
    let challenge = str::from_utf8(field(message, &[2]).ok()??.bytes().ok()?).ok()?;
    let Some((_, rest)) = challenge.split_once("qop=\"") else {
        return challenge.contains("nonce=").then_some(0);
    };
    let offered = rest.split_once('"')?.0.split(',');
    offered.filter_map(|name| LEVELS.iter().position(|level| level.1 == name.trim())).max()
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;
    use crate::wire::write_delimited;

    fn demand(levels: &str) -> io::Result<Option<Protection>> {
        let settings = [(SETTING, levels), ("hadoop.security.authentication", "kerberos")];
        Protection::demanded_by(&settings.map(|(name, value)| (name.into(), value.into())).into())
    }

    fn holder(port: u64) -> Holder {
        let (ip_address, host_name) = ("127.0.0.1".into(), "localhost".into());
        Holder { ip_address, host_name, port, has_token: true }
    }

    /// What is made of a server that answers the greeting with `reply`.
    fn offer_in(reply: Vec<u8>) -> Option<Level> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = std::thread::spawn(move || {
            let mut stream = listener.accept().unwrap().0;
            stream.read_exact(&mut [0; GREETING.len()]).unwrap();
            stream.write_all(&reply).unwrap();
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let offer = runtime.block_on(ask_for_offer(&address));
        server.join().unwrap();
        offer.ok()
    }

    #[test]
    fn the_weakest_level_of_the_setting_is_demanded() {
        let least = |levels| demand(levels).unwrap().map(|it| LEVELS[it.least].0);
        assert_eq!(least("PRIVACY"), Some("privacy"));
        assert_eq!(least("privacy, integrity"), Some("integrity"));
        assert_eq!((least("privacy,authentication"), least("")), (None, None));
        assert!(demand("private").err().unwrap().to_string().contains("has private, which is not"));
    }

    #[test]
    fn the_best_level_of_a_challenge_is_the_offer() {
        let challenge = |qop: &str| {
            let (mut message, mut reply) = (vec![0x08, 0, 0x12], Vec::new());
            write_delimited(&mut message, format!(r#"realm="0",nonce="n"{qop}"#).as_bytes());
            write_delimited(&mut reply, &message);
            reply
        };
        assert_eq!(offer_in(challenge(r#",qop="auth-conf,auth""#)), Some(2));
        assert_eq!(offer_in(challenge(r#",qop="auth-int""#)), Some(1));
        assert_eq!(offer_in(challenge("")), Some(0));
        assert_eq!(offer_in(challenge(r#",qop="auth-conf""#)[..20].to_vec()), None);
        assert_eq!((offer_in(vec![2, 0x08, 2]), offer_in(Vec::new())), (None, None));
    }

    #[test]
    fn a_silent_data_node_is_borne_only_beside_one_that_offers_enough() {
        let protection = demand("privacy").unwrap().unwrap();
        let [good, silent, weak] = [2001, 2002, 2003].map(|port| format!("127.0.0.1:{port}"));
        let silence = || (&silent, Err(io::ErrorKind::TimedOut.into()));
        assert!(!protection.judge(vec![silence()]).err().unwrap().is_final());
        assert!(protection.judge(vec![silence(), (&good, Ok(2))]).is_ok());
        let holders = [2001, 2002, 2003].map(holder);
        assert_eq!(protection.unknown(&holders).keys().collect::<Vec<_>>(), [&weak]);

        let refusal = protection.judge(vec![(&weak, Ok(1))]).err().unwrap();
        assert!(refusal.is_final());
        assert!(refusal.error.to_string().ends_with("127.0.0.1:2003 offers only integrity"));
    }

    #[test]
    fn a_privileged_port_or_a_missing_token_means_no_handshake() {
        let protection = demand("integrity").unwrap().unwrap();
        let why = |holder| protection.why_there_is_no_handshake(&holder);
        assert_eq!(why(holder(1024)), None);
        assert_eq!(why(holder(1004)), Some("it is on a privileged port"));
        assert!(why(Holder { has_token: false, ..holder(9866) }).unwrap().contains("tokens"));
    }
}
