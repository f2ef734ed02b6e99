use std::io;

use howdah_core::CancelToken;

/// What the driver tells a program that it has started as a task of [`Spark`](crate::Spark).
#[derive(Clone, Debug)]
pub struct Assignment {
    ticket: String,
    threads: usize,
}

impl Assignment {
    /// `None` unless this process is a task.
    pub fn of_this_process() -> Option<Self> {
        let threads = std::env::var("HOWDAH_TASK_THREADS").ok().and_then(|it| it.parse().ok());
        Some(Self { ticket: std::env::var("HOWDAH_TASK").ok()?, threads: threads.unwrap_or(1) })
    }

    /// For [`Task::open`](crate::Task::open).
    pub fn ticket(&self) -> &str {
        &self.ticket
    }

    /// The cores that Spark has set aside for it: `spark.task.cpus`.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Cancels `token` once Spark has given this attempt up, which closes standard input.
    pub fn cancel_when_abandoned(&self, token: CancelToken) -> io::Result<()> {
        let watch = move || {
            // A failed read means the same as the end.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            token.cancel();
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }
}
