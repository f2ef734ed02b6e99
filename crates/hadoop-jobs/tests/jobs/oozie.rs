use hadoop_jobs::{
    ClientOptions, Context, Directories, Filter, Job, JobId, Kind, Oozie, RerunOptions, Selection,
    format_time, parse_duration, parse_times,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::server::{Server, ok};
use crate::{assert_fails, recorded};

const COORDINATOR: &str = "0000001-160501000000000-oozie-oozi-C";

fn client(server: &Server) -> Oozie {
    Oozie::new(&server.url, &ClientOptions::new().with_user("etl").with_page_size(2)).unwrap()
}

fn statuses(jobs: &[Job]) -> String {
    jobs.iter().map(|job| job.status.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_recorded_coordinator_and_workflow_are_understood() {
    let details = |name, id: &str| {
        let server = Server::always(ok(&recorded(name)));
        client(&server).details(&id.parse().unwrap(), &Filter::new(), &Context::new()).unwrap()
    };
    let coordinator = details("coordinator.json", COORDINATOR);
    let actions = &coordinator.parts.jobs;
    assert_eq!(statuses(actions), "WAITING SUCCEEDED KILLED SUCCEEDED SUCCEEDED SUCCEEDED");
    assert_eq!(actions[0].name.as_deref(), Some("load-text"));
    assert_eq!(actions[0].waits_for.as_deref(), Some("file:///data/raw/05"));
    assert_eq!(format_time(actions[2].nominal_time.unwrap()), "2016-05-01T03:00Z");
    assert_eq!(actions[2].launched.as_ref().unwrap().kind(), Kind::Workflow);

    let workflow = details("workflow.json", &COORDINATOR.replace("-C", "-W"));
    assert_eq!(workflow.job.parent.unwrap().action(), Some("4"));
    assert!(
        workflow
            .parts
            .jobs
            .iter()
            .any(|it| it.message.as_deref() == Some("too much data was lost"))
    );
}

#[test]
fn the_address_can_come_from_the_site_file() {
    let server = Server::always(ok(&recorded("coordinators.json")));
    let folder = tempfile::tempdir().unwrap();
    let directories = Directories { oozie: Some(folder.path().into()), ..Directories::default() };
    let from_site = || Oozie::from_site(&directories, &ClientOptions::new()).unwrap();
    assert!(from_site().is_none());
    let xml = format!("<property name='oozie.base.url' value='{}/scheduler/'/>", server.url);
    std::fs::write(folder.path().join("oozie-site.xml"), xml).unwrap();
    let listing = from_site().unwrap().list(Kind::Coordinator, &Filter::new(), &Context::new());
    assert_eq!(listing.unwrap().total, 4);
    assert!(server.requests()[0].starts_with("GET /scheduler/v2/jobs?"));
}

#[test]
fn an_action_is_late_from_the_end_of_its_period() {
    let late = |name: &str, next: Value, now: &str| {
        let mut list: Value = serde_json::from_str(&recorded("coordinators.json")).unwrap();
        let all = list["coordinatorjobs"].as_array().unwrap();
        let mut job = all.iter().find(|job| job["coordJobName"] == name).unwrap().clone();
        (job["status"], job["nextMaterializedTime"]) = (json!("SUSPENDED"), next);
        let action = json!({"id": format!("{COORDINATOR}@1"), "status": "WAITING", "nominalTime": job["startTime"]});
        list = json!({"total": 1, "coordinatorjobs": [job], "actions": [action]});
        let (server, now) =
            (Server::always(ok(&list.to_string())), *parse_times(now).unwrap().start());
        let late = client(&server).late(
            &Filter::new(),
            now,
            parse_duration("2h").unwrap(),
            &Context::new(),
        );
        late.unwrap()
            .iter()
            .map(|late| (late.job.id.kind(), late.by.as_hours()))
            .collect::<Vec<_>>()
    };
    let at = |hour: u8| json!(format!("Sun, 01 May 2016 {hour:02}:00:00 GMT"));
    let action = |hours| (Kind::CoordinatorAction, hours);
    assert_eq!(late("rollup", at(6), "2016-05-01T03"), []);
    assert_eq!(late("rollup", at(6), "2016-05-01T10"), [action(9)]);
    assert_eq!(late("rollup", at(2), "2016-05-01T10"), [action(9), (Kind::Coordinator, 7)]);
    assert_eq!(late("report-daily", at(6), "2016-05-02T01"), []);
    assert_eq!(late("report-daily", at(6), "2016-05-02T03"), [action(3)]);
    assert_eq!(late("report-monthly", at(6), "2016-06-01T05"), [action(5)]);
}

#[test]
fn a_job_that_arrives_between_pages_repeats_none() {
    let mut pages = [[5, 4], [4, 3], [2, 1]].into_iter();
    let server = Server::start(move |_| {
        let job = |number| json!({"id": format!("{number}-1-oozie-W"), "status": "RUNNING"});
        ok(&json!({"total": 6, "workflows": pages.next().unwrap().map(job)}).to_string())
    });
    let (oozie, context) = (client(&server), Context::new());
    let listing = oozie.list(Kind::Workflow, &Filter::new().with_name("a&b c"), &context).unwrap();
    assert_eq!((listing.jobs.len(), listing.total), (5, 5));
    let last =
        "GET /oozie/v2/jobs?jobtype=wf&filter=name%3Da%26b%20c&offset=5&len=2&user.name=etl ";
    assert_eq!(server.requests()[2], last);
    let widened = Filter::new().with_name("a;name=b");
    assert_fails(oozie.list(Kind::Workflow, &widened, &context), "it has ; or =");
}

#[test]
fn a_rerun_keeps_outputs_unless_told_and_notices_what_oozie_left_out() {
    let server = Server::start(|request| {
        let action = |number| json!({"id": format!("{COORDINATOR}@{number}"), "status": "KILLED"});
        ok(&match request.split_once("%40") {
            Some((_, rest)) => action(&rest[..1]),
            None => {
                json!({"coordJobId": COORDINATOR, "status": "RUNNING", "actions": [action("1")]})
            }
        }
        .to_string())
    });
    let (oozie, context) = (client(&server), Context::new());
    let both = Selection::new().with_numbers(1..=2);
    let actions = oozie.select(&COORDINATOR.parse().unwrap(), &both, &context).unwrap();
    let sent = |options: RerunOptions| {
        oozie.rerun(&actions[..1], &options, &context).unwrap();
        server.requests().pop().unwrap()
    };
    assert!(sent(RerunOptions::default()).contains("&scope=1&nocleanup=true&"));
    assert!(sent(RerunOptions::new().with_cleanup(true)).contains("&nocleanup=false&"));
    let left_out = format!("Oozie did not rerun {COORDINATOR}@2");
    assert_fails(oozie.rerun(&actions, &RerunOptions::new(), &context), &left_out);
}

proptest! {
    #[test]
    fn an_id_that_parses_is_spelled_the_same_way_again(
        text in "(job_|application_)?[0-9é]{0,3}[-_][0-9a-]{0,4}(-[BCW](@[0-9a@]{0,2})?)?"
    ) {
        if let Ok(id) = text.parse::<JobId>() {
            prop_assert_eq!(&id.to_string().parse::<JobId>().unwrap(), &id);
            prop_assert_eq!(id.job().action().map(str::to_owned), None);
        }
    }
}
