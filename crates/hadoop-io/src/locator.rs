#![cfg_attr(not(feature = "hdfs"), allow(dead_code, reason = "only HDFS reads the options"))]

use std::ffi::OsStr;
use std::fmt;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use howdah_core::{CancelToken, Error, Location, Result, Storage};

use crate::conf::{Configuration, Directories};

/// Turns what users type into [`Location`]s. Its clones share their connections to HDFS.
///
/// It takes local paths, `file:`, `hdfs://` and `viewfs://`. As in Hadoop, the path of a URI is
/// taken literally, and `hdfs:///path` means the `fs.defaultFS` of `HADOOP_CONF_DIR`.
///
/// HDFS calls block, and so does [`locate`](Self::locate), which reads the site files. From async
/// code, make them inside `spawn_blocking`.
///
/// ```
/// use std::time::Duration;
///
/// use hadoop_io::Locator;
///
/// let locator = Locator::new().with_timeout(Duration::from_secs(60));
/// assert_eq!(locator.locate("file:///var/log")?.to_string(), "/var/log");
/// assert!(locator.locate("s3a://bucket/key").is_err());
/// # Ok::<(), howdah_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Locator {
    pub(crate) options: Options,
    pub(crate) cancellation: Arc<Cancellation>,
    connections: Arc<Connections>,
}

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) directories: Directories,
    pub(crate) timeout: Duration,
    pub(crate) request_limit: usize,
}

#[derive(Default)]
pub(crate) struct Cancellation {
    pub(crate) token: CancelToken,
    /// Whether a change has waited in vain since the cancellation, so that no other need.
    pub(crate) is_grace_over: AtomicBool,
}

impl Locator {
    /// The default for [`with_timeout`](Self::with_timeout). It leaves room for a failover.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(180);

    /// The default for [`with_request_limit`](Self::with_request_limit).
    pub const DEFAULT_REQUEST_LIMIT: usize = 16;

    /// A locator for the site files that the environment names, with no connections yet.
    pub fn new() -> Self {
        let options = Options {
            directories: Directories::from_environment(),
            timeout: Self::DEFAULT_TIMEOUT,
            request_limit: Self::DEFAULT_REQUEST_LIMIT,
        };
        Self { options, cancellation: Arc::default(), connections: Arc::default() }
    }

    /// Reads the site files in these directories.
    #[must_use]
    pub fn with_directories(self, directories: Directories) -> Self {
        self.with_options(|options| options.directories = directories)
    }

    /// Gives up on a request to HDFS, with all its retries, after this long without progress.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        self.with_options(|options| options.timeout = timeout)
    }

    /// Has at most so many requests in flight to each name service; 0 counts as 1.
    #[must_use]
    pub fn with_request_limit(self, requests: usize) -> Self {
        self.with_options(|options| options.request_limit = requests.max(1))
    }

    /// Stops waiting for HDFS once `token` is cancelled. Give it the token of the job's `Context`,
    /// which by itself is noticed only between requests. The connections stay shared.
    ///
    /// ```
    /// use hadoop_io::Locator;
    /// use howdah_core::Context;
    ///
    /// let (for_all_jobs, context) = (Locator::new(), Context::new());
    /// let for_this_job = for_all_jobs.clone().with_cancel_token(context.cancel_token().clone());
    /// ```
    #[must_use]
    pub fn with_cancel_token(self, token: CancelToken) -> Self {
        Self { cancellation: Arc::new(Cancellation { token, ..Cancellation::default() }), ..self }
    }

    /// The location of a path or URI.
    pub fn locate(&self, path_or_uri: impl AsRef<OsStr>) -> Result<Location> {
        let typed = path_or_uri.as_ref();
        let Some(uri) = typed.to_str().and_then(Uri::parse) else {
            return Ok(Location::local(typed));
        };
        let storage: io::Result<Arc<dyn Storage>> = match uri.scheme.as_str() {
            "file" if matches!(uri.authority, "" | "localhost") => {
                return Ok(Location::local(uri.path));
            }
            "file" => Err(io::Error::other("a file: URI cannot name a host; write file:///PATH")),
            #[cfg(feature = "hdfs")]
            "hdfs" | "viewfs" => self.connections.storage(&uri, self),
            #[cfg(not(feature = "hdfs"))]
            "hdfs" | "viewfs" => {
                Err(io::Error::other("this program was built without the `hdfs` feature"))
            }
            scheme => Err(io::Error::other(format!(
                "{scheme}:// is not supported; give a local path, hdfs:// or viewfs://"
            ))),
        };
        let storage = storage.map_err(|cause| Error::io("reach", typed.display(), cause))?;
        Ok(Location::new(storage, uri.path))
    }

    /// The directory that a setting such as `hbase.rootdir` names, if it is set. As in Hadoop, a
    /// bare path is in the default file system.
    pub fn locate_setting(&self, site: &Configuration, name: &str) -> Result<Option<Location>> {
        let Some(directory) = site.get(name) else { return Ok(None) };
        self.locate_in_site(site, &directory)?.map_or_else(|| self.locate(&directory), Ok).map(Some)
    }

    /// What `path` means in the settings of `site`, unless it is a bare absolute path and they name
    /// no default file system.
    pub fn locate_in_site(&self, site: &Configuration, path: &str) -> Result<Option<Location>> {
        if !path.starts_with('/') {
            return self.locate(path).map(Some);
        }
        site.get("fs.defaultFS").map(|uri| Ok(self.locate(uri)?.with_path(path))).transpose()
    }

    /// Connections keep the options that they were made with, so it starts without any.
    fn with_options(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        Self { connections: Arc::default(), ..self }
    }
}

impl Default for Locator {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Locator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Locator").field(&self.options).finish()
    }
}

#[cfg(feature = "hdfs")]
type Connections = crate::hdfs::Connections;

#[cfg(not(feature = "hdfs"))]
type Connections = ();

pub(crate) struct Uri<'a> {
    pub(crate) scheme: String,
    pub(crate) authority: &'a str,
    path: &'a str,
}

impl<'a> Uri<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (scheme, rest) = text.split_once(':')?;
        let scheme = scheme.to_ascii_lowercase();
        let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) if is_scheme => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            // Hadoop prints a URI without an authority with one slash.
            None if rest.starts_with('/') && matches!(&*scheme, "file" | "hdfs" | "viewfs") => {
                ("", rest)
            }
            _ => return None,
        };
        Some(Self { scheme, authority, path: if path.is_empty() { "/" } else { path } })
    }
}
