use hadoop_jobs::{ClientOptions, Configuration, Context, Filter, Yarn};

use crate::server::{Server, ok, reply};
use crate::{assert_fails, recorded};

fn names(yarn: &Yarn, filter: &Filter) -> Vec<String> {
    let jobs = yarn.list(filter, &Context::new()).unwrap().jobs.into_iter();
    jobs.map(|job| format!("{} {}", job.name.unwrap(), job.status)).collect()
}

fn serving(body: &str) -> Yarn {
    Yarn::new([Server::always(ok(body)).url], &ClientOptions::new()).unwrap()
}

#[test]
fn recorded_applications_come_newest_first() {
    let yarn = serving(&recorded("applications.json"));
    assert_eq!(
        names(&yarn, &Filter::new()),
        ["stuck ACCEPTED", "broken FAILED", "refine SUCCEEDED"]
    );
    assert_eq!(names(&yarn, &Filter::new().with_statuses(["finished"])), ["refine SUCCEEDED"]);
}

#[test]
fn finishing_is_not_succeeding() {
    let yarn = serving(&recorded("applications.json").replace("SUCCEEDED", "FAILED"));
    let failed = Filter::new().with_statuses(["failed"]);
    assert_eq!(names(&yarn, &failed), ["broken FAILED", "refine FAILED"]);
}

#[test]
fn each_spelling_of_no_applications_is_an_empty_list() {
    for body in [r#"{"apps":null}"#, r#"{"apps":{}}"#, r#"{"apps":{"app":[]}}"#] {
        assert!(names(&serving(body), &Filter::new()).is_empty());
    }
}

#[test]
fn a_kill_is_repeated_at_the_active_server_until_it_has_worked() {
    let mut states = ["RUNNING", "RUNNING", "KILLED", "KILLED"].into_iter();
    let active = Server::start(move |_| {
        ok(&format!(
            r#"{{"app":{{"id":"application_1_0001","state":"{}"}}}}"#,
            states.next().unwrap()
        ))
    });
    let target = active.url.clone();
    let standby = Server::start(move |request| {
        reply(&format!("307 Go\r\nLocation: {target}{}", request.split(' ').nth(1).unwrap()), "")
    });
    let broken = Server::always(ok("Can not find any active RM."));
    let yarn = Yarn::new([&broken.url, &standby.url], &ClientOptions::new().with_user("etl"));
    let killed = yarn.unwrap().kill(&"job_1_1".parse().unwrap(), &Context::new()).unwrap();
    assert_eq!(killed.status, "KILLED");
    let put =
        r#"PUT /ws/v1/cluster/apps/application_1_0001/state?user.name=etl {"state":"KILLED"}"#;
    assert_eq!(active.requests().iter().filter(|request| *request == put).count(), 2);

    let yarn = Yarn::new([&broken.url, &broken.url], &ClientOptions::new()).unwrap();
    assert_fails(yarn.list(&Filter::new(), &Context::new()), "no ResourceManager answered");
}

#[test]
fn the_site_files_give_an_address_only_if_they_name_a_host() {
    let server = Server::always(ok(&recorded("applications.json")));
    let port = server.url.rsplit(':').next().unwrap();
    let from_site = |settings: &str| {
        let property = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap();
            format!("<property name='yarn.{name}' value='{}'/>", value.replace("PORT", port))
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let xml = settings
            .replace("rm.", "resourcemanager.")
            .split(' ')
            .map(property)
            .collect::<String>();
        std::fs::write(&file, xml).unwrap();
        Yarn::from_site(&Configuration::load([&file]).unwrap(), &ClientOptions::new())
    };
    for settings in [
        "rm.webapp.address=127.0.0.1:PORT",
        "rm.hostname=127.0.0.1 rm.webapp.address=0.0.0.0:PORT",
        "rm.ha.enabled=true rm.ha.rm-ids=a,b rm.webapp.address.b=127.0.0.1:PORT",
    ] {
        assert_eq!(names(&from_site(settings).unwrap().unwrap(), &Filter::new()).len(), 3);
    }
    for settings in ["other=1", "rm.hostname=0.0.0.0", "rm.webapp.address=0.0.0.0:PORT"] {
        assert!(from_site(settings).unwrap().is_none());
    }
    let encrypted = "http.policy=HTTPS_ONLY rm.webapp.https.address=127.0.0.1:PORT";
    let yarn = format!("{:?}", from_site(encrypted).unwrap().unwrap());
    assert!(yarn.contains(&format!("scheme: Https, authority: 127.0.0.1:{port}")), "{yarn}");
}
