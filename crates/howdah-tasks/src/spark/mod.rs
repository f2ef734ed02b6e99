//! Apache Spark as an [`Executor`], through the PySpark driver in `driver.py`.

mod assignment;
mod connection;
mod site;
mod submit;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Mutex;

use hadoop_io::conf::Directories;
use howdah_core::{Context, Error, Result, lock};
use serde::Serialize;

use crate::Executor;
pub use assignment::Assignment;
use connection::{Connection, Finished};

/// That of the lines which pass between this module and the driver.
const VERSION: u32 = 1;

/// Runs each task on Spark as a copy of this very program, with the same arguments.
///
/// The copy learns that it is a task from [`Assignment::of_this_process`], and prints the receipt on
/// its standard output. It is in the same directory if its machine has that, and has this machine's
/// settings for HDFS and HBase, without passwords. Spark starts with the first request, and stops
/// when this is dropped. What it logs goes to the `log` crate.
///
/// ```no_run
/// use hadoop_io::Locator;
/// use howdah_core::Context;
/// use howdah_tasks::{Assignment, Dispatcher, Done, Spark, Task};
///
/// let (locator, context) = (Locator::new(), Context::new());
/// if let Some(assignment) = Assignment::of_this_process() {
///     let task = Task::open(assignment.ticket(), &locator)?;
///     let number: u64 = task.order()?;
///     println!("{}", task.finish(&(number * number))?);
/// } else {
///     let spark = Spark::new("yarn").with_setting("spark.yarn.queue", "batch");
///     let dispatcher = Dispatcher::new(spark, &locator.locate("hdfs:///tmp")?)?;
///     let squares: Vec<Done<u64>> = dispatcher.run("squaring", &(), &[1, 2, 3], &context)?;
/// }
/// # Ok::<(), howdah_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Spark {
    /// `None` if the driver started this program.
    master: Option<String>,
    settings: Vec<(String, String)>,
    connection: Mutex<Option<Connection>>,
}

/// How the driver is to run a task.
#[derive(Serialize)]
struct Job {
    version: u32,
    program: Vec<u8>,
    arguments: Vec<Vec<u8>>,
    directory: Vec<u8>,
    environment: BTreeMap<&'static str, String>,
    configuration: site::Files,
}

impl Spark {
    /// The source of the PySpark driver, for those who call `spark-submit` themselves.
    pub const DRIVER: &str = include_str!("driver.py");

    /// Submits the driver to `master`, such as `yarn` or `spark://HOST:7077`, with the
    /// `spark-submit` of `SPARK_HOME`, else that on the `PATH`.
    pub fn new(master: impl Into<String>) -> Self {
        Self { master: Some(master.into()), ..Self::of_parent() }
    }

    /// Uses the driver that started this program, which is then its standard input.
    pub fn of_parent() -> Self {
        Self { master: None, settings: Vec::new(), connection: Mutex::default() }
    }

    /// Gives `spark-submit` a `--conf`. The last for a name wins.
    #[must_use]
    pub fn with_setting(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    fn request(&self, stage: &str, tickets: &[String], context: &Context) -> Result<Finished> {
        let mut known = lock(&self.connection);
        let mut connection = known.take().map_or_else(|| self.connect(context), Ok)?;
        // A failure drops the connection, and so stops the tasks that are still running.
        let finished = connection.run(stage, tickets, context)?;
        *known = Some(connection);
        Ok(finished)
    }

    fn connect(&self, context: &Context) -> Result<Connection> {
        let job = Job::of_this_process()?;
        let mut connection = match &self.master {
            Some(master) => Connection::submit(master, &self.settings, context)?,
            None => Connection::of_parent()?,
        };
        connection.send(&job, "starting")?;
        Ok(connection)
    }
}

impl Executor for Spark {
    fn slots(&self, context: &Context) -> Result<usize> {
        Ok(self.request("starting", &[], context)?.slots)
    }

    fn run(&self, stage: &str, tickets: &[String], context: &Context) -> Result<Vec<String>> {
        Ok(self.request(stage, tickets, context)?.receipts)
    }
}

impl Job {
    fn of_this_process() -> Result<Self> {
        let bytes = |path: PathBuf| path.into_os_string().into_vec();
        let program =
            std::env::current_exe().map_err(|it| Error::io("find", "this program", it))?;
        // Without Kerberos, HDFS would take the tasks for whoever runs the executors.
        let user = std::env::var("HADOOP_USER_NAME").ok().or_else(|| whoami::username().ok());
        Ok(Self {
            version: VERSION,
            program: bytes(program),
            arguments: std::env::args_os().skip(1).map(OsString::into_vec).collect(),
            directory: std::env::current_dir().map(bytes).unwrap_or_default(),
            environment: user.map(|user| ("HADOOP_USER_NAME", user)).into_iter().collect(),
            configuration: site::for_tasks(&Directories::from_environment())?,
        })
    }
}
