//! JSON lines as they really come.

use proptest::prelude::*;
use seqstats::{ComputeOptions, Flaw, Report};
use serde_json::{Value, json};

use crate::{HOUR, compute_bytes};

const CLEAN: &str = r#"{"hostname":"a","sequence":1,"dt":"2026-03-01T10:00:01"}
{"hostname":"a","sequence":3,"dt":"2026-03-01T10:00:03"}
"#;

fn read(content: impl AsRef<[u8]>) -> Report {
    compute_bytes(content, &ComputeOptions::new()).unwrap()
}

fn error(content: impl AsRef<[u8]>, options: &ComputeOptions) -> String {
    let error = compute_bytes(content, options).unwrap_err().to_string();
    error.split_once("/log: ").unwrap().1.to_owned()
}

#[test]
fn ways_of_saving_and_spelling_change_nothing() {
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', " \n\n\t\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("\":", "\" : ").replace(',', " , ").replace('{', "{ ").replace('}', " }"),
        CLEAN.replace("hostname", "host\\u006eame").replace("\"a\"", "\"\\u0061\""),
        CLEAN.replace(":3,", ":\"3\","),
        CLEAN.replace(":3,", ":3.0,"),
        CLEAN.replace('}', ",\"server_pid\":\"\"}"),
        CLEAN.replace('T', " "),
        CLEAN.replace("\"}", ".250Z\"}"),
        CLEAN.replace("T10", "T12").replace("\"}", "+02:00\"}"),
        CLEAN.replace("\"2026-03-01T10:00:03\"", &format!("{}", HOUR + 3)),
        CLEAN.replace("\"2026-03-01T10:00:03\"", &format!("{}500", HOUR + 3)),
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(CLEAN), "{variant}");
    }
}

#[test]
fn what_clients_put_in_other_fields_changes_nothing() {
    let others: [&[u8]; 8] = [
        b"\"agent\":\"\xff\xfe\xc3\"",
        br#""agent":"\ud800 \x \\""#,
        br#""agent":"{\"hostname\":\"b\",\"sequence\":2,\"server_pid\":7}""#,
        br#""agent":",\"sequence""#,
        br#""agent":"sequence""#,
        br#""x\"sequence":2"#,
        br#""tls":{"hostname":"b","sequence":2,"dt":"-","server_pid":7}"#,
        br#""list":["hostname","sequence",{"server_pid":7}]"#,
    ];
    for other in others {
        for (place, after) in [("{", ""), ("\"a\",", ""), ("\"}", "}")] {
            let mut text = Vec::new();
            for line in CLEAN.lines() {
                let (head, tail) =
                    line.split_at(line.find(place).unwrap() + place.len() - after.len());
                let [before, behind]: [&[u8]; 2] =
                    if after.is_empty() { [b"", b","] } else { [b",", b""] };
                text.extend(
                    [head.as_bytes(), before, other, behind, tail.as_bytes(), b"\n"].concat(),
                );
            }
            assert_eq!(read(&text), read(CLEAN), "{}", text.escape_ascii());
        }
    }
}

#[test]
fn unreadable_lines_are_counted_and_located_across_splits() {
    let bad = [
        (r#"{"hostname":"a","sequence":2,"dt":"2026"#, Flaw::NotAnObject),
        (r#"{"agent":"torn{"hostname":"a","sequence":2}"#, Flaw::NotAnObject),
        (r#"{"hostname":"a","sequence":2}{"hostname":"a","sequence":4}"#, Flaw::NotAnObject),
        (r#"{"hostname":"a","sequence":9007199254740993.0}"#, Flaw::BadSequence),
        (r#"{"hostname":"a","sequence":2.5}"#, Flaw::BadSequence),
        (r#"{"hostname":"a","sequence":9223372036854775808}"#, Flaw::BadSequence),
        (r#"{"hostname":["a"],"sequence":2}"#, Flaw::BadValue),
        (r#"{"hostname":"a","sequence":2x}"#, Flaw::BadValue),
    ];
    let text: String =
        bad.iter().cycle().take(12).map(|(line, _)| format!("{CLEAN}{line}\n")).collect();
    for split_size in [7, 200, 1 << 20] {
        let report =
            compute_bytes(&text, &ComputeOptions::new().with_split_size(split_size)).unwrap();
        assert_eq!((report.unreadable, report.records(), report.missing()), (12, 24, 1));
        let located = report.unreadable_lines.iter().map(|line| (line.line, line.flaw));
        let expected = (1..=10).map(|nth| 3 * nth).zip(bad.iter().cycle().map(|(_, flaw)| *flaw));
        assert_eq!(located.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_file_cut_inside_its_last_record_is_refused() {
    let last = r#"{"hostname":"a","sequence":4,"dt":"-","agent":"}","tls":{},"x":1}"#;
    for length in 1..last.len() {
        let cut = format!("{CLEAN}{}", &last[..length]);
        assert_eq!(error(cut, &ComputeOptions::new()), "cut short inside its last record");
    }
}

#[test]
fn a_file_without_a_record_is_refused() {
    let options = ComputeOptions::new();
    let lacks = |name| format!("no line is a JSON record with the field \"{name}\"");
    assert_eq!(error("", &options), "the file is empty");
    assert_eq!(error("\n\n", &options), lacks("hostname"));
    assert_eq!(
        error("a,b\n1,2\n", &options),
        lacks("hostname") + " (line 1: not one whole JSON object)"
    );
    assert!(error(CLEAN.replace('\n', "\r"), &options).ends_with("not one whole JSON object)"));
    assert_eq!(error(CLEAN.replace("sequence", "n"), &options), lacks("sequence"));
    assert_eq!(error(CLEAN, &options.clone().with_time_field("at")), lacks("at"));
    assert_eq!(error(CLEAN, &options.with_process_field("pid")), lacks("pid"));
}

#[test]
fn fields_can_have_any_names() {
    let text =
        CLEAN.replace("hostname", "ger\\u00e4t").replace("sequence", "n").replace("dt", "at");
    let options = ComputeOptions::new().with_host_field("gerät").with_sequence_field("n");
    assert_eq!(compute_bytes(text, &options.with_time_field("at")).unwrap(), read(CLEAN));
}

#[test]
fn each_process_is_a_counter_unless_told_otherwise() {
    let text = [json!(7), json!("7"), json!(8)]
        .map(|pid| CLEAN.replace('}', &format!(",\"server_pid\":{pid}}}")));
    let counters = |options| {
        let report = compute_bytes(text.concat(), &options).unwrap();
        let row = |stats: &seqstats::CounterStats| format!("{} {}", stats.counter, stats.repeated);
        report.counters.iter().map(row).collect::<Vec<_>>()
    };
    assert_eq!(counters(ComputeOptions::new()), ["a/7 2", "a/8 0"]);
    assert_eq!(counters(ComputeOptions::new().with_process_field(None)), ["a 4"]);
}

fn tricky_text() -> impl Strategy<Value = String> {
    r#"(hostname|sequence|server_pid|dt|[",:{}\[\]\\ 1é]){0,5}"#
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![tricky_text().prop_map(Value::from), any::<i8>().prop_map(Value::from)];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((tricky_text(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    #[test]
    fn the_wanted_fields_are_found_among_any_others(
        host in tricky_text(),
        number: i64,
        others in prop::collection::vec((tricky_text(), any_json()), 0..5),
        seed: u64,
    ) {
        let mut members: Vec<_> = others.into_iter().map(|(key, value)| (format!("x{key}"), value)).collect();
        members.extend([("hostname".into(), json!(host)), ("sequence".into(), json!(number))]);
        fastrand::Rng::with_seed(seed).shuffle(&mut members);
        let members: Vec<_> = members.iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect();

        let stats = read(format!("{{{}}}", members.join(","))).counters.remove(0);
        prop_assert_eq!((stats.counter.host, stats.counter.process), (Some(host), None));
        prop_assert_eq!((stats.range, stats.runs[0].start), (Some((number, number)), None));
    }
}
