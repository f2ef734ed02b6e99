//! What the clients of Oozie and YARN share.

use std::time::{Duration, Instant};

use hadoop_io::http::{Client, Request, Response, Trust, Url, retrying};
use howdah_core::Context;
use serde_json::Value;

use crate::{Error, Result};

const MAX_REPLY_SIZE: u64 = 512 << 20;
const MAX_ERROR_SIZE: u64 = 1 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// How a client talks to its server.
#[derive(Clone, Debug)]
pub struct ClientOptions {
    http: Client,
    pub(crate) page_size: usize,
}

impl ClientOptions {
    /// The current user, a minute of patience and pages of 500.
    pub fn new() -> Self {
        Self { http: Client::new().with_current_user(), page_size: 500 }
    }

    /// Gives up on a server that sends nothing for this long.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { http: self.http.with_timeout(timeout), ..self }
    }

    /// For `https://`, accepts certificates from these authorities; the system's unless told.
    #[must_use]
    pub fn with_trust(self, trust: Trust) -> Self {
        Self { http: self.http.with_trust(trust), ..self }
    }

    /// Acts under this name on servers without Kerberos.
    #[must_use]
    pub fn with_user(self, user: impl Into<String>) -> Self {
        Self { http: self.http.with_user(user), ..self }
    }

    /// Asks Oozie for this many jobs or actions at a time, between 1 and its own limit of 1,000.
    #[must_use]
    pub fn with_page_size(self, page_size: usize) -> Self {
        Self { page_size: page_size.clamp(1, 1000), ..self }
    }

    pub(crate) fn with_peers(self, servers: &[Url]) -> Self {
        Self { http: self.http.with_peers(servers), ..self }
    }

    /// The reply if it is a success, and else the server's complaint.
    pub(crate) fn send(&self, request: &Request, context: &Context) -> Result<Response> {
        persisting(request, context, || self.send_once(request, context))
    }

    pub(crate) fn ask(&self, request: Request, context: &Context) -> Result<Reply> {
        persisting(&request, context, || self.ask_once(request.clone(), context))
    }

    fn send_once(&self, request: &Request, context: &Context) -> Result<Response> {
        let response = self.http.send(request, context)?;
        match response.status() {
            200..300 => Ok(response),
            status => {
                let url = response.url().to_string();
                let denial = if matches!(status, 401 | 403) { "permission denied: " } else { "" };
                Err(Error::Refused {
                    url,
                    status,
                    reason: denial.to_owned() + &complaint(response),
                })
            }
        }
    }

    pub(crate) fn ask_once(&self, request: Request, context: &Context) -> Result<Reply> {
        let response = self.send_once(&request.accept("application/json"), context)?;
        let url = response.url().clone();
        // An untyped value, since YARN repeats keys and changes a field's type with its length.
        match serde_json::from_slice(&response.bytes(MAX_REPLY_SIZE)?) {
            Ok(json) => Ok(Reply { url, json }),
            Err(cause) => Err(Error::bad_input(url, format!("the reply is not JSON: {cause}"))),
        }
    }
}

impl Default for ClientOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// Tries again after a broken connection, unless the request may already have changed something.
pub(crate) fn persisting<T>(
    request: &Request,
    context: &Context,
    attempt: impl FnMut() -> Result<T>,
) -> Result<T> {
    retrying(context, |error: &Error| request.is_repeatable() && error.may_pass(), attempt)
}

fn complaint(response: Response) -> String {
    if let Some(message) = response.header("oozie-error-message") {
        return message.trim().to_owned();
    }
    let status = response.status();
    let body = response.bytes(MAX_ERROR_SIZE).unwrap_or_default();
    let explained = match serde_json::from_slice::<Value>(&body) {
        Ok(json) => text(&json["RemoteException"], "message"),
        Err(_) => String::from_utf8(body).ok().filter(|it| it.len() < 500 && !it.contains('<')),
    };
    let usual = match status {
        401 | 403 => "this user is not allowed, or could not be identified",
        404 => "there is no such page; is the address right?",
        _ => "it gave no reason",
    };
    explained.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).unwrap_or(usual.into())
}

/// A JSON reply, with its address for the errors.
pub(crate) struct Reply {
    pub(crate) url: Url,
    pub(crate) json: Value,
}

impl Reply {
    /// What `pick` finds in the reply. A reply without it must not pass for an empty one.
    pub(crate) fn read<T>(&self, what: &str, pick: impl FnOnce(&Value) -> Option<T>) -> Result<T> {
        let lacking = || Error::bad_input(&self.url, format!("the reply does not hold {what}"));
        pick(&self.json).ok_or_else(lacking)
    }
}

/// A field that is text, where Oozie writes `-` and YARN nothing for an absent one.
pub(crate) fn text(object: &Value, field: &str) -> Option<String> {
    object[field].as_str().map(str::trim).filter(|it| !matches!(*it, "" | "-")).map(str::to_owned)
}

/// Calls `look` at growing intervals until it finds something.
pub(crate) fn poll<T>(context: &Context, mut look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(found) = look()? {
            return Ok(found);
        }
        let next_look = Instant::now() + (start.elapsed() / 4).min(LONGEST_PAUSE);
        loop {
            std::thread::sleep(Duration::from_millis(100));
            context.advance(0)?;
            if Instant::now() >= next_look {
                break;
            }
        }
    }
}
