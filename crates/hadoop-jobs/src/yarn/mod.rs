//! The REST API of YARN's ResourceManager, and the logs of its applications.

mod aggregated;
mod indexed;
mod java_objects;
mod live;
mod logs;
mod node_file;
mod tfile;

use std::cmp::Reverse;

use hadoop_io::conf::Configuration;
use hadoop_io::http::{Request, Scheme, Url};
use howdah_core::Context;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::client::{Reply, persisting, poll, text};
use crate::{ClientOptions, Error, Filter, Job, JobId, Kind, Late, Listing, Result};

pub use aggregated::AggregatedLogs;
pub use logs::{LogFile, LogOptions, LogSink, LogSummary};

const HTTP_PORT: u16 = 8088;
const HTTPS_PORT: u16 = 8090;

const UNFINISHED: [&str; 5] = ["NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING"];

/// A client for a ResourceManager, or for several of which one is active.
///
/// ```no_run
/// use hadoop_jobs::{ClientOptions, Context, Filter, Yarn};
///
/// let yarn = Yarn::new(["rm1:8088", "rm2:8088"], &ClientOptions::new())?;
/// let running = yarn.list(&Filter::new().with_statuses(["running"]), &Context::new())?;
/// println!("{} are running", running.total);
/// # Ok::<(), hadoop_jobs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Yarn {
    servers: Vec<Url>,
    options: ClientOptions,
}

impl Yarn {
    /// A client for these web addresses, each `http[s]://HOST:PORT`, `HOST:PORT` or `HOST`. A
    /// request goes to the first that answers, and follows it if it points to the active one. With
    /// Kerberos, the active one's host must be among them.
    pub fn new(
        addresses: impl IntoIterator<Item = impl AsRef<str>>,
        options: &ClientOptions,
    ) -> Result<Self> {
        Self::in_site(addresses, &Configuration::default(), options)
    }

    /// As [`new`](Self::new), where an address without a scheme has that of `yarn.http.policy`.
    pub fn in_site(
        addresses: impl IntoIterator<Item = impl AsRef<str>>,
        site: &Configuration,
        options: &ClientOptions,
    ) -> Result<Self> {
        let scheme = Scheme::of_policy(site, "yarn.http.policy")?;
        let parse = |address: &str| {
            let url = Url::parse_with(scheme, address)?;
            Ok(url.server(if url.scheme() == Scheme::Https { HTTPS_PORT } else { HTTP_PORT }))
        };
        let servers = addresses.into_iter().map(|address| parse(address.as_ref()));
        let servers: Vec<_> = servers.collect::<Result<_>>()?;
        if servers.is_empty() {
            return Err(Error::BadArgument("no ResourceManager was named".into()));
        }
        Ok(Self { options: options.clone().with_peers(&servers), servers })
    }

    /// A client for the ResourceManagers that the settings of `yarn-site.xml` name, if any.
    pub fn from_site(site: &Configuration, options: &ClientOptions) -> Result<Option<Self>> {
        let get = |name: &str| site.get(&format!("yarn.resourcemanager.{name}"));
        let is_ha = get("ha.enabled").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let suffixes = match get("ha.rm-ids").filter(|_| is_ha) {
            Some(ids) => ids.split(',').map(|id| format!(".{}", id.trim())).collect(),
            None => vec![String::new()],
        };
        let setting = match Scheme::of_policy(site, "yarn.http.policy")? {
            Scheme::Https => "webapp.https.address",
            Scheme::Http => "webapp.address",
        };
        let address = |suffix: &String| {
            let host = get(&format!("hostname{suffix}")).filter(|host| host != "0.0.0.0");
            let Some(address) = get(&format!("{setting}{suffix}")) else { return host };
            // The server listens on every interface, which tells a client nothing.
            match address.strip_prefix("0.0.0.0") {
                Some(port) => Some(host? + port),
                None => Some(address),
            }
        };
        let urls: Vec<_> = suffixes.iter().filter_map(address).collect();
        (!urls.is_empty()).then(|| Self::in_site(urls, site, options)).transpose()
    }

    /// Lists applications.
    pub fn list(&self, filter: &Filter, context: &Context) -> Result<Listing> {
        let states = filter.statuses.iter().map(|status| match status.as_str() {
            "SUCCEEDED" => "FINISHED",
            "FAILED" => "FAILED,FINISHED",
            "KILLED" => "KILLED,FINISHED",
            state => state,
        });
        let states = states.collect::<Vec<_>>().join(",");
        // YARN's own limit keeps arbitrary applications and not the newest, so all are fetched.
        let request = |cluster: Url| {
            let url = cluster.join("apps").query("deSelects", "resourceRequests");
            let user = filter.user.as_deref().unwrap_or_default();
            Request::get(url.query("states", &states).query("user", user))
        };
        let has_status = |json: &&Value| {
            let statuses = [text(json, "state"), status(json)];
            states.is_empty() || statuses.iter().flatten().any(|it| filter.statuses.contains(it))
        };
        let mut jobs: Vec<_> = self.ask(request, context)?.read("applications", |json| {
            items(&json.get("apps")?["app"]).iter().filter(has_status).map(application).collect()
        })?;
        jobs.retain(|job| filter.name.is_none() || job.name == filter.name);
        jobs.sort_by_key(|job| Reverse((job.started, job.id.application_number())));
        let total = jobs.len();
        jobs.truncate(filter.limit());
        Ok(Listing { jobs, total })
    }

    /// Asks for the present state of an application.
    pub fn application(&self, id: &JobId, context: &Context) -> Result<Job> {
        self.get(id, |url| url, context)?.read("an application", |json| application(&json["app"]))
    }

    /// The unfinished applications that started more than `grace` before `now`, oldest first.
    pub fn late(
        &self,
        filter: &Filter,
        now: Timestamp,
        grace: SignedDuration,
        context: &Context,
    ) -> Result<Vec<Late>> {
        let unfinished = Filter { limit: None, ..filter.clone() }.with_statuses(UNFINISHED);
        let jobs = self.list(&unfinished, context)?.jobs.into_iter().rev();
        let ages = jobs.filter_map(|job| Some(Late { by: now.duration_since(job.started?), job }));
        Ok(ages.filter(|late| late.by > grace).collect())
    }

    /// Kills an application, waits until it has ended, and gives it as it then is. One that had
    /// already ended keeps its status.
    pub fn kill(&self, id: &JobId, context: &Context) -> Result<Job> {
        check_application(id)?;
        let request = |cluster: Url| {
            let url = cluster.join("apps").segment(id).join("state");
            Request::put(url, "application/json", r#"{"state":"KILLED"}"#)
        };
        poll(context, || {
            self.ask(request, context)?;
            Ok(Some(self.application(id, context)?).filter(Job::has_ended))
        })
    }

    /// Asks for something at or `below` an application's address.
    fn get(&self, id: &JobId, below: impl Fn(Url) -> Url, context: &Context) -> Result<Reply> {
        check_application(id)?;
        self.ask(|cluster| Request::get(below(cluster.join("apps").segment(id))), context)
    }

    fn ask(&self, request: impl Fn(Url) -> Request, context: &Context) -> Result<Reply> {
        let requests = self.servers.iter().map(|server| request(server.join("ws/v1/cluster")));
        let requests: Vec<_> = requests.collect();
        persisting(&requests[0], context, || self.ask_each(&requests, context))
    }

    fn ask_each(&self, requests: &[Request], context: &Context) -> Result<Reply> {
        let mut failures = Vec::new();
        for request in requests {
            match self.options.ask_once(request.clone(), context) {
                Err(error @ Error::Refused { status: 400..500, .. }) => return Err(error),
                Err(error) if self.servers.len() > 1 => failures.push(error),
                answer => return answer,
            }
            context.check_cancelled()?;
        }
        Err(Error::NoActiveServer(failures))
    }
}

fn check_application(id: &JobId) -> Result<()> {
    match id.kind() {
        Kind::Application => Ok(()),
        _ => Err(Error::BadArgument(format!("{id} belongs to Oozie, not to YARN"))),
    }
}

fn application(json: &Value) -> Option<Job> {
    let time = |field: &str| {
        Timestamp::from_millisecond(json[field].as_i64().filter(|&time| time > 0)?).ok()
    };
    Some(Job {
        name: text(json, "name"),
        user: text(json, "user"),
        started: time("startedTime"),
        ended: time("finishedTime"),
        message: text(json, "diagnostics"),
        ..Job::new(text(json, "id")?.parse().ok()?, status(json)?)
    })
}

fn status(json: &Value) -> Option<String> {
    let state = text(json, "state")?;
    let is_result = |it: &String| matches!(it.as_str(), "SUCCEEDED" | "FAILED" | "KILLED");
    text(json, "finalStatus").filter(|it| state == "FINISHED" && is_result(it)).or(Some(state))
}

/// A list, which YARN leaves out if it is empty and may write as a bare object if it has one item.
fn items(json: &Value) -> &[Value] {
    match json {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}
