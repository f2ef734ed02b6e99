//! Serves audits on loopback, from an executor of one thread.
//!
//! ```text
//! cargo run -p audit-service -- 7070
//! echo seqstats fixtures/seqstats/gzip | nc 127.0.0.1 7070
//! ```

use std::net::Ipv4Addr;

use fsimage::Locator;
use tokio::net::TcpListener;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port = std::env::args().nth(1).ok_or("usage: audit-service PORT")?.parse()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    Ok(audit_service::serve(listener, Locator::new()).await?)
}
