//! Checks of generated incidents, against what really happened.

use std::fs;

use fastrand::Rng;
use seqstats::Diagnosis::{self, *};
use seqstats::{
    CheckOptions, ComputeOptions, Context, HourCheck, Location, RawState, StatusOptions,
    read_hosts, status,
};

use crate::incidents::Fault::{self, *};
use crate::incidents::{Incident, partition};

const FAULTS: [(Fault, Diagnosis); 14] = [
    (Restart, Fine),
    (TwoRestarts, Fine),
    (RestartBetweenHours, Fine),
    (Reload, Fine),
    (Repeats, Fine),
    (LateIntoNextHour, NeighbouringHour),
    (LateFromHourBefore, NeighbouringHour),
    (SlowRequest, NeighbouringHour),
    (Untimed, NeighbouringHour),
    (Loss, RealLoss),
    (LostNumbers, RealLoss),
    (LossAtStart, RealLoss),
    (LossAtEnd, RealLoss),
    (Silence, SilentHosts),
];

fn diagnoses(hour: &HourCheck) -> Vec<Diagnosis> {
    hour.findings.iter().map(|finding| finding.diagnosis).collect()
}

fn lost(hour: &HourCheck) -> Vec<u64> {
    hour.hosts.iter().map(|host| host.figures.lost()).collect()
}

#[test]
fn each_fault_alone_gets_its_verdict_from_raw_hours_and_from_statistics() {
    for (seed, (fault, diagnosis)) in (0..).zip(FAULTS) {
        let incident = Incident::new(&[&[], &[fault], &[]], seed);
        let assert_verdict = || {
            let hour = incident.check();
            assert_eq!(diagnoses(&hour), [diagnosis], "{fault:?}: {hour:#?}");
            let hosts: Vec<_> = hour.hosts.iter().map(|host| host.diagnosis).collect();
            assert_eq!((hosts, lost(&hour)), (vec![Fine, diagnosis, Fine], incident.lost.clone()));
            assert_eq!(hour.findings[0].evidence.contains("cp1"), diagnosis != Fine);
        };
        assert_verdict();
        (-1..=1).for_each(|offset| incident.save_statistics(offset));
        [-1, 1].into_iter().for_each(|offset| fs::remove_dir_all(incident.hour(offset)).unwrap());
        assert_verdict();
    }
}

/// Whether the two faults together leave a loss that belongs to no single hour, or none that shows.
fn is_unknowable(faults: &[Fault]) -> bool {
    let pairs = [
        (LossAtStart, RestartBetweenHours),
        (LossAtEnd, LateIntoNextHour),
        (LossAtEnd, Untimed),
        (RestartBetweenHours, LateFromHourBefore),
        (RestartBetweenHours, Untimed),
    ];
    pairs.iter().any(|(one, other)| faults.contains(one) && faults.contains(other))
}

#[test]
fn mixed_faults_give_the_true_loss_or_are_called_unclear() {
    let mut unclear = 0;
    for seed in 0..25 {
        let mut random = Rng::with_seed(seed);
        let mut mix = || -> Vec<_> {
            let faults = FAULTS.iter().map(|case| case.0).filter(|&fault| fault != Silence);
            faults.filter(|_| random.u8(..4) == 0).collect()
        };
        let hosts: Vec<_> =
            std::iter::repeat_with(&mut mix).filter(|mix| !is_unknowable(mix)).take(3).collect();
        let incident = Incident::new(&hosts.iter().map(Vec::as_slice).collect::<Vec<_>>(), seed);
        (-1..=1).filter(|_| random.bool()).for_each(|offset| incident.save_statistics(offset));
        for ((host, faults), &lost) in incident.check().hosts.iter().zip(&hosts).zip(&incident.lost)
        {
            if host.diagnosis == Unclear {
                unclear += 1;
                continue;
            }
            let found = (host.figures.lost(), host.diagnosis.needs_action());
            // A host numbers about 900 records in the hour.
            assert_eq!(found, (lost, lost > 9), "seed {seed}: {faults:?}: {host:?}");
        }
    }
    assert!(unclear <= 1, "{unclear} hosts are unclear");
}

#[test]
fn a_lagging_partition_is_an_unfinished_import_and_then_stale_statistics() {
    let incident = Incident::new(&[&[], &[Restart], &[]], 1);
    incident.set_lagging(0, true);
    incident.save_statistics(0);
    let flagged_early = incident.check();
    assert_eq!(diagnoses(&flagged_early), [RealLoss]);
    assert!(flagged_early.findings[0].evidence.contains("Kafka partition"));

    fs::remove_file(incident.hour(0).join("_IMPORTED")).unwrap();
    assert_eq!(diagnoses(&incident.check()), [ImportUnfinished]);
    assert_eq!(incident.check_at(2, &CheckOptions::new()).unwrap().diagnosis(), ImportUnfinished);

    incident.set_lagging(0, false);
    let hour = incident.check_at(0, &CheckOptions::new().with_import_flag(false)).unwrap();
    assert_eq!(diagnoses(&hour), [StaleStatistics]);
    let late = fs::read_to_string(incident.hour(0).join("part-0")).unwrap().lines().count();
    assert_eq!((hour.figures.arrived_since, hour.figures.lost()), (late as u64, 0));
}

#[test]
fn a_loss_that_shrank_but_remains_needs_both_steps() {
    let incident = Incident::new(&[&[Loss], &[Silence], &[]], 1);
    incident.set_lagging(0, true);
    incident.save_statistics(0);
    incident.set_lagging(0, false);
    assert_eq!(diagnoses(&incident.check()), [RealLoss, SilentHosts, StaleStatistics]);
}

#[test]
fn stale_statistics_of_a_neighbour_prove_no_loss() {
    let incident = Incident::new(&[&[SlowRequest]], 1);
    incident.set_lagging(1, true);
    incident.save_statistics(1);
    incident.set_lagging(1, false);
    assert_eq!(diagnoses(&incident.check()), [NeighbouringHour]);
}

#[test]
fn gaps_that_the_next_hour_may_fill_are_no_loss_yet() {
    let incident = Incident::new(&[&[SlowRequest], &[]], 1);
    incident.set_lagging(1, true);
    fs::remove_file(incident.hour(1).join("_IMPORTED")).unwrap();
    let hour = incident.check();
    assert_eq!((diagnoses(&hour), hour.figures.lost()), (vec![ImportUnfinished], 0));
    assert_eq!(hour.figures.awaited + hour.figures.in_neighbour_hours, 200);

    let incident = Incident::new(&[&[SlowRequest, Loss], &[SlowRequest]], 1);
    fs::remove_dir_all(incident.hour(1)).unwrap();
    let hour = incident.check();
    assert_eq!((diagnoses(&hour), lost(&hour)), (vec![RealLoss], incident.lost));
}

#[test]
fn statistics_by_other_fields_hide_no_loss_between_hours() {
    let incident = Incident::new(&[&[LossAtStart]], 1);
    incident.save_statistics(-1);
    let options =
        CheckOptions::new().with_compute_options(ComputeOptions::new().with_process_field(None));
    assert_eq!(lost(&incident.check_at(0, &options).unwrap()), incident.lost);
}

#[test]
fn two_stories_are_unclear_to_check_and_status() {
    let incident = Incident::new(&[&[]], 1);
    let line =
        r#"{"hostname":"cp0","sequence":5000000910,"dt":"2026-03-01T10:50:00Z","server_pid":0}"#;
    fs::write(incident.hour(0).join("again"), line).unwrap();
    incident.save_statistics(0);
    assert_eq!(diagnoses(&incident.check()), [Unclear]);
    let options = StatusOptions::new(partition(0).hour()..=partition(0).hour());
    let (raw, stats) = (incident.archive("raw"), incident.archive("stats"));
    let hours = status(&raw, &stats, None, &options, &Context::new()).unwrap();
    assert_eq!(hours[0].raw, RawState::Unclear);
}

#[test]
fn records_that_went_from_the_raw_data_are_loss() {
    let incident = Incident::new(&[&[]], 1);
    incident.save_statistics(0);
    fs::remove_dir_all(incident.hour(0)).unwrap();
    let message = incident.check_at(0, &CheckOptions::new()).unwrap_err().to_string();
    assert!(message.contains("no directory for text 2026-03-01T10"), "{message}");

    fs::create_dir(incident.hour(0)).unwrap();
    fs::write(incident.hour(0).join("_SUCCESS"), "").unwrap();
    let hour = incident.check();
    assert_eq!((hour.diagnosis(), hour.figures.vanished_since), (RealLoss, 900));
}

#[test]
fn a_threshold_is_exceeded_only_by_more() {
    // 50 of 900 records, on one of two hosts.
    let incident = Incident::new(&[&[LossAtStart], &[]], 1);
    let with = |hour: f64, host: f64| {
        let options = CheckOptions::new().with_threshold(hour).with_host_threshold(host);
        incident.check_at(0, &options).unwrap().diagnosis()
    };
    assert_eq!(
        [with(5000.0 / 1800.0, 5000.0 / 900.0), with(2.7, 6.0), with(3.0, 5.5)],
        [Fine, RealLoss, RealLoss]
    );
}

#[test]
fn a_host_that_comes_back_is_not_blamed_for_its_silent_hour() {
    let incident = Incident::new(&[&[Silence], &[]], 1);
    assert_eq!(incident.check_at(1, &CheckOptions::new()).unwrap().diagnosis(), Fine);
}

#[test]
fn a_list_of_hosts_replaces_the_earlier_hours() {
    let incident = Incident::new(&[&[Silence], &[]], 1);
    let silent = |list: &str| -> Vec<_> {
        fs::write(incident.path("hosts"), list).unwrap();
        let hosts = read_hosts(&Location::local(incident.path("hosts"))).unwrap();
        let hour = incident.check_at(0, &CheckOptions::new().with_hosts(hosts)).unwrap();
        hour.hosts.into_iter().filter(|host| host.diagnosis != Fine).map(|host| host.host).collect()
    };
    assert!(silent("cp1\n").is_empty());
    assert_eq!(silent("\u{feff}CP1 # cp0 is retired\r\n\r\ncp7, cp8"), ["cp7", "cp8"]);
}

#[test]
fn what_cannot_be_read_is_never_fine() {
    let incident = Incident::new(&[&[]], 1);
    let line = "{\"hostname\":null,\"sequence\":null,\"dt\":null}\n";
    fs::write(incident.hour(0).join("nulls"), line).unwrap();
    assert_eq!(incident.check().diagnosis(), Fine);
    fs::write(incident.hour(0).join("nulls"), format!("{line}{}", "oops\n".repeat(10))).unwrap();
    assert_eq!(incident.check().diagnosis(), Unclear);
    fs::remove_file(incident.hour(0).join("nulls")).unwrap();

    fs::write(incident.hour(1).join("cut"), "{\"hostname\":").unwrap();
    assert!(incident.check_at(0, &CheckOptions::new()).is_err());
    fs::remove_file(incident.hour(1).join("_IMPORTED")).unwrap();
    assert!(incident.check().notes.iter().any(|note| note.contains("cut short")));
}

#[test]
fn status_tells_how_far_each_hour_has_come() {
    let incident = Incident::new(&[&[Loss], &[Restart], &[], &[], &[], &[], &[], &[]], 1);
    let survey = || -> Vec<_> {
        let options = StatusOptions::new(partition(-1).hour()..=partition(2).hour());
        let (raw, stats) = (incident.archive("raw"), incident.archive("stats"));
        let hours = status(&raw, &stats, Some(&stats), &options, &Context::new()).unwrap();
        hours.into_iter().map(|hour| (hour.raw, hour.is_refined.unwrap())).collect()
    };
    assert_eq!(survey()[0], (RawState::Unchecked, false));
    (-1..=0).for_each(|offset| incident.save_statistics(offset));
    fs::remove_file(incident.hour(1).join("_IMPORTED")).unwrap();
    let states = [RawState::Fine, RawState::Loss, RawState::Importing, RawState::Missing];
    assert_eq!(survey(), states.into_iter().zip([true, true, false, false]).collect::<Vec<_>>());
}

#[test]
fn too_many_bad_records_need_action_although_nothing_is_lost() {
    let verdict = |fields: &dyn Fn(i64) -> &'static str| {
        let incident = Incident::new(&[&[]], 1);
        let line =
            |number| format!("{{\"hostname\":\"cp9\",\"sequence\":{number},{}}}\n", fields(number));
        fs::write(incident.hour(0).join("more"), String::from_iter((0..100).map(line))).unwrap();
        let hour = incident.check();
        (hour.diagnosis(), hour.figures.bad_records)
    };
    let good = r#""dt":"2026-03-01T10:30:00Z","http_method":"GET","uri":"<BADREQ>","a":{"http_method":"<BADREQ>"}"#;
    for bad in [
        r#""dt":"-""#,
        r#""dt":"2026-03-01T10:30:00Z","http_method":"<BADREQ>","uri":"<BADREQ>""#,
        r#""dt":"2026-03-01T10:30:00Z", "http_method": "\u003cBADREQ\u003e""#,
    ] {
        // The hour has 1,000 records.
        for (count, diagnosis) in [(10, Fine), (11, BadRecords)] {
            let fields = |number| if (50..50 + count).contains(&number) { bad } else { good };
            assert_eq!(verdict(&fields), (diagnosis, count as u64), "{bad}");
        }
    }
}

#[test]
fn a_log_without_times_has_no_bad_records() {
    let incident = Incident::new(&[], 1);
    fs::write(incident.hour(0).join("only"), "{\"hostname\":\"cp0\",\"sequence\":1}\n").unwrap();
    let hour = incident.check();
    assert_eq!((hour.figures.untimed, hour.figures.bad_records), (1, 0));
}
