//! Downloading the last checkpoint from a NameNode's web port.

mod namenodes;

use std::io::{BufRead, Write};
use std::time::Duration;

use hadoop_io::http::{Client, Request, Response, Trust, Url, is_broken_connection, retrying};
use howdah_core::{Context, Existing, Location, OutputFile, Unit};
use md5::{Digest, Md5};

use crate::image::{MAGIC, transaction_of};
use crate::text::hex;
use crate::{Error, Result, checksum};
pub use namenodes::namenode_urls;
use namenodes::usual_port;

/// How [`fetch`] downloads.
#[derive(Clone, Debug)]
pub struct FetchOptions {
    client: Client,
}

impl FetchOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self { client: Client::new() }
    }

    /// Gives up on a NameNode that sends nothing for this long; a minute unless told.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { client: self.client.with_timeout(timeout) }
    }

    /// For `https://`, accepts certificates from these authorities; the system's unless told.
    #[must_use]
    pub fn with_trust(self, trust: Trust) -> Self {
        Self { client: self.client.with_trust(trust) }
    }
}

impl Default for FetchOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// What [`fetch`] saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fetched {
    /// The image. Its `.md5` file is beside it.
    pub location: Location,
    /// The NameNode that gave it.
    pub namenode: String,
    /// Its length.
    pub bytes: u64,
    /// Its MD5, in hex.
    pub md5: String,
    /// Whether the NameNode sent an MD5 to compare with. It does unless its own side file is lost.
    pub is_verified: bool,
    /// `false` if the very same image was already there.
    pub is_new: bool,
    /// Why each NameNode before this one was passed over.
    pub failures: Vec<String>,
}

/// Saves the newest image of the first of `namenodes` that gives a whole one, readable only by
/// its owner. Each is the address of a web port: `http[s]://HOST:PORT`, `HOST:PORT` or
/// `HOST`; [`namenode_urls`] finds them in the site files. After a broken connection a NameNode
/// gets two more tries.
///
/// ```no_run
/// use fsimage::{Context, FetchOptions, Location};
///
/// let pair = ["http://nn1:9870", "http://nn2:9870"];
/// let fetched = fsimage::fetch(&pair, &Location::local("images"), &FetchOptions::new(), &Context::new())?;
/// println!("saved {}", fetched.location);
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Fetch`], with what each NameNode did, if none gave a whole image; or if an address is
/// malformed or `directory` cannot be written.
pub fn fetch(
    namenodes: &[impl AsRef<str>],
    directory: &Location,
    options: &FetchOptions,
    context: &Context,
) -> Result<Fetched> {
    let urls = namenodes.iter().map(|address| Ok(Url::parse(address.as_ref())?));
    let urls: Vec<_> = urls.collect::<Result<_>>()?;
    let (client, mut failures) = (options.client.clone().with_peers(&urls), Vec::new());
    for url in urls.iter().map(|url| url.server(usual_port(url.scheme()))) {
        let is_broken = |failure: &_| matches!(failure, Failure::Broken(_));
        match retrying(context, is_broken, || download(&url, directory, &client, context)) {
            Ok(fetched) => return Ok(Fetched { failures, ..fetched }),
            Err(Failure::Broken(reason) | Failure::Other(Error::Fetch(reason))) => {
                failures.push(format!("{url}: {reason}"));
            }
            Err(Failure::Other(error)) => return Err(error),
        }
    }
    Err(Error::Fetch(if failures.is_empty() {
        "no NameNode was named".into()
    } else {
        failures.join("; ")
    }))
}

/// Why one try at a download failed.
enum Failure {
    /// The connection was refused or cut.
    Broken(String),
    Other(Error),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

fn download(
    url: &Url,
    directory: &Location,
    client: &Client,
    context: &Context,
) -> Result<Fetched, Failure> {
    let request =
        Request::get(url.join("imagetransfer").query("getimage", 1).query("txid", "latest"));
    let reply = client.send(&request, context).map_err(|error| of_namenode("", error))?;
    let head = Head::of(&reply).map_err(Error::Fetch)?;
    let location = directory.join(&head.name);
    let is_there = location.status_if_exists()?.is_some_and(|status| status.size == head.length)
        && head.md5 == Some(checksum::of_file(&location, context)?);
    let md5 = match &head.md5 {
        Some(md5) if is_there => md5.clone(),
        _ => save(reply, &head, &location, context)?,
    };
    let mut side_file = OutputFile::create(&checksum::side_file(&location), Existing::Replace)?;
    side_file.write_all(format!("{md5} *{}\n", head.name).as_bytes())?;
    side_file.commit()?;
    let (namenode, is_verified) = (url.to_string(), head.md5.is_some());
    Ok(Fetched {
        location,
        namenode,
        bytes: head.length,
        md5,
        is_verified,
        is_new: !is_there,
        failures: Vec::new(),
    })
}

/// Writes the body, and gives its MD5.
fn save(
    mut reply: Response,
    head: &Head,
    location: &Location,
    context: &Context,
) -> Result<String, Failure> {
    let mut file = OutputFile::create_private(location, Existing::Refuse)?;
    context.begin("downloading", Some(head.length), Unit::Bytes);
    let (mut md5, mut length, mut start) = (Md5::new(), 0, Vec::<u8>::new());
    loop {
        let bytes = reply.fill_buf().map_err(|cause| {
            of_namenode(
                "the download broke off: ",
                howdah_core::Error::io("read", &head.name, cause),
            )
        })?;
        if bytes.is_empty() {
            break;
        }
        start.extend(bytes.iter().take(MAGIC.len() - start.len()));
        md5.update(bytes);
        file.write_all(bytes)?;
        let count = bytes.len();
        reply.consume(count);
        length += count as u64;
        context.advance(count as u64)?;
    }
    let md5 = hex(&md5.finalize());
    Err(Error::Fetch(match &head.md5 {
        _ if length != head.length => format!("it sent {length} of {} bytes", head.length),
        Some(promised) if *promised != md5 => {
            format!("what it sent has the MD5 {md5}, not {promised}")
        }
        _ if start != MAGIC => "what it sent is not an image of Hadoop 2.4 or later".into(),
        _ => return Ok(file.commit().map(|()| md5)?),
    })
    .into())
}

struct Head {
    name: String,
    length: u64,
    md5: Option<String>,
}

impl Head {
    fn of(reply: &Response) -> Result<Self, String> {
        match reply.status() {
            200 => {}
            401 => return Err("it asks for a Kerberos ticket that it accepts (HTTP 401)".into()),
            403 => {
                return Err("permission denied (HTTP 403): only dfs.cluster.administrators may fetch, and nobody while it starts".into());
            }
            status => return Err(format!("it answered with HTTP {status}")),
        }
        let name = reply.header("X-Image-Edits-Name").filter(|name| transaction_of(name).is_some());
        let length = reply.header("Content-Length").and_then(|length| length.parse().ok());
        let md5 = reply.header("X-MD5-Digest").map(checksum::normalized);
        Ok(Self {
            name: name.ok_or("it names no fsimage file, so it is probably no NameNode")?.into(),
            length: length.ok_or("it states no length")?,
            md5: md5.map(|md5| md5.ok_or("its MD5 is malformed")).transpose()?,
        })
    }
}

/// A failure of the connection leads on to the next NameNode, which a cancellation must not.
fn of_namenode(prefix: &str, error: howdah_core::Error) -> Failure {
    let is_broken = is_broken_connection(&error);
    match error {
        howdah_core::Error::Io { cause, .. } if is_broken => {
            Failure::Broken(format!("{prefix}{cause}"))
        }
        howdah_core::Error::Io { cause, .. } => Error::Fetch(format!("{prefix}{cause}")).into(),
        other => other.into(),
    }
}
