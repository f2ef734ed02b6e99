//! A file of certificate authorities: JKS, PEM or DER.

#![no_main]

use hadoop_io::http::{Client, Request, Trust, Url};
use howdah_core::{CancelToken, Error};
use howdah_fuzz::{Outcome, context, read_fixtures};

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    Ok([read_fixtures("trust", ".jks")?, read_fixtures("trust", ".pem")?].concat())
}

/// A request reads the file first, and then ends without connecting, as it is cancelled.
fn read(input: &[u8]) -> Outcome {
    let (file, token) = (tempfile::NamedTempFile::new()?, CancelToken::new());
    std::fs::write(&file, input)?;
    token.cancel();
    let request = Request::get(Url::parse("https://127.0.0.1:0")?);
    let client = Client::new().with_trust(Trust::file(file.path()));
    match client.send(&request, &context().with_cancel_token(token)) {
        Err(Error::Cancelled) => Ok(()),
        other => Ok(other.map(drop)?),
    }
}

howdah_fuzz::target!(seeds, read);
