//! A Tokio service that runs Howdah's four tools, on HDFS or local files.
//!
//! A client sends one line, and gets `progress ...` lines and then `done ...` or `failed ...`. It
//! cancels by sending another line. It can read whatever the service can: there is no login.
//!
//! ```text
//! fsimage IMAGE
//! mob-ref HBASE_ROOT
//! table-diff SRC DST
//! seqstats LOGS
//! ```

mod audit;
mod job;

use std::io;

use fsimage::Locator;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use job::Job;

/// The most that a client may send.
const MAX_REQUEST: u64 = 16 << 10;

/// Answers each client of `listener`. Their jobs share the connections of `locator`.
pub async fn serve(listener: TcpListener, locator: Locator) -> io::Result<()> {
    loop {
        let (client, _) = listener.accept().await?;
        tokio::spawn(answer(client, locator.clone()));
    }
}

async fn answer(mut client: TcpStream, locator: Locator) -> io::Result<()> {
    let (input, mut output) = client.split();
    let mut lines = BufReader::new(input.take(MAX_REQUEST)).lines();
    let Some(request) = lines.next_line().await? else { return Ok(()) };

    // Leaving this function early, as when the client has gone, drops the job and so cancels it.
    let mut job =
        Job::start(locator, move |locator, context| audit::run(&request, locator, context));
    let mut is_listening = true;
    loop {
        tokio::select! {
            line = lines.next_line(), if is_listening => {
                is_listening = false;
                if line?.is_some() {
                    job.cancel.cancel();
                }
            }
            changed = job.progress.changed() => {
                if changed.is_err() {
                    // The job has ended, and dropped its context.
                    break;
                }
                let line = format!("progress {}\n", *job.progress.borrow_and_update());
                output.write_all(line.as_bytes()).await?;
            }
        }
    }
    let line = match (&mut job.outcome).await? {
        Ok(answer) => format!("done {answer}\n"),
        Err(error) => format!("failed {}\n", error.to_string().replace('\n', " ")),
    };
    output.write_all(line.as_bytes()).await
}
