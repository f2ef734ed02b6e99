//! Kerberos in HTTP's headers: SPNEGO (RFC 4559).

use base64::prelude::{BASE64_STANDARD, Engine};
use howdah_core::{Error, Result};

use super::{Response, Url, unreachable};
use crate::kerberos::{KerberosError, Mechanism, Principal, Session, check_ticket};

/// A token is good for one host and one request, so each request gets its own.
pub(super) struct Negotiation {
    session: Session,
    pub(super) authorization: String,
}

impl Negotiation {
    pub(super) fn start(server: &Principal, url: &Url) -> Result<Self> {
        let started = Session::start(Mechanism::Spnego, server, url.host());
        let (session, token) = started.map_err(|cause| failure(url, cause))?;
        Ok(Self { session, authorization: format!("Negotiate {}", BASE64_STANDARD.encode(token)) })
    }

    /// Fails if the server did not take the token, or answered with a false one. A success must
    /// come with the server's own token if `needs_proof`.
    pub(super) fn finish(mut self, response: &Response, needs_proof: bool) -> Result<()> {
        let (url, token) = (response.url(), challenge(response).filter(|it| !it.is_empty()));
        if asks_for_kerberos(response) && token.is_none() {
            check_ticket().map_err(|cause| failure(url, cause))?;
            let advice = "is its principal another, or is a clock wrong?";
            return Err(unreachable(url, format!("it refused the Kerberos ticket; {advice}")));
        }
        if !(200..300).contains(&response.status()) {
            // Hadoop's filter answers 403 to a ticket that ran out on the way.
            let fault = (response.status() == 403).then(check_ticket).and_then(Result::err);
            return fault.map_or(Ok(()), |cause| Err(failure(url, cause)));
        }
        if let Some(token) = token.and_then(|token| BASE64_STANDARD.decode(token).ok()) {
            self.session.step(&token).map_err(|cause| failure(url, cause))?;
        }
        if needs_proof && !self.session.is_established() {
            let reason = "Kerberos is required, but it answered without proving who it is";
            return Err(unreachable(url, reason));
        }
        Ok(())
    }
}

pub(super) fn asks_for_kerberos(response: &Response) -> bool {
    response.status() == 401 && challenge(response).is_some()
}

/// What follows `Negotiate`, which is nothing in a first challenge.
fn challenge(response: &Response) -> Option<&str> {
    let mut offers = response.headers("WWW-Authenticate").flat_map(|header| header.split(','));
    offers.find_map(|offer| {
        let (scheme, token) = offer.trim().split_once(' ').unwrap_or((offer.trim(), ""));
        scheme.eq_ignore_ascii_case("Negotiate").then(|| token.trim())
    })
}

fn failure(url: &Url, cause: KerberosError) -> Error {
    Error::io("reach", url, cause.into())
}
