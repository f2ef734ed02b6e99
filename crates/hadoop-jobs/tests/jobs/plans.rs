use std::collections::BTreeSet;

use hadoop_jobs::{Graph, Location, Plan, Start, Timestamp, format_time, parse_times};
use jiff::ToSpan;
use jiff::tz::TimeZone;
use proptest::prelude::*;

use crate::{assert_fails, fixture};

fn plan(graph: &Graph, source: &str, hours: &[&str]) -> hadoop_jobs::Result<Plan> {
    let hours: Vec<_> = hours.iter().map(|hours| parse_times(hours).unwrap()).collect();
    graph.plan(&[Start::Source(source.into())], &hours)
}

fn outline(source: &str, hours: &[&str]) -> Vec<String> {
    let graph = Graph::load(&Location::local(fixture("webrequest.toml"))).unwrap();
    let plan = plan(&graph, source, hours).unwrap();
    plan.steps().iter().map(|step| format!("{} {}", step.job, step.periods().join(" "))).collect()
}

#[test]
fn a_trailing_window_reaches_into_the_next_day_and_month() {
    let expected = [
        "load-text 2024-02-29T10",
        "actor-features 2024-02-29T10",
        "actor-rollup 2024-02-29T10..2024-03-01T09",
        "pageviews 2024-02-29T10..2024-03-01T09",
        "devices-daily 2024-02-29..2024-03-01",
        "devices-monthly 2024-02..2024-03",
        "samples-daily 2024-02-29",
    ];
    assert_eq!(outline("text", &["2024-02-29T10"]), expected);
    assert_eq!(outline("text", &["2024-02-29T00"])[4], "devices-daily 2024-02-29");
}

#[test]
fn only_the_given_source_and_hours_are_planned_and_each_once() {
    let hours = "2026-03-01T10..2026-03-01T11 2026-03-03T00";
    let expected = [
        format!("load-upload {hours}"),
        format!("mediacounts {hours}"),
        "samples-daily 2026-03-01 2026-03-03".into(),
    ];
    let typed = ["2026-03-03T00", "2026-03-01T10:30..2026-03-01T11", "2026-03-01T10"];
    assert_eq!(outline("upload", &typed), expected);
}

#[test]
fn a_reader_comes_after_its_input_and_names_stay_text_in_graphviz() {
    let toml = r#"job = [{ name = 'b"\N', reads = ["a"] }, { name = "a", source = "s" }]"#;
    let plan = plan(&Graph::parse("g", toml).unwrap(), "s", &["2026-03-01T10"]).unwrap();
    let expected = r#"digraph rerun {
  node [shape=box];
  step1 [label="1. a\n2026-03-01T10"];
  step2 [label="2. b\"\\N\n2026-03-01T10"];
  step1 -> step2;
}
"#;
    assert_eq!(plan.to_graphviz(), expected);
}

#[test]
fn mistakes_in_a_graph_are_named() {
    let cases = [
        ("", "g: it has no [[job]]"),
        ("version = 2\nnew = 1", "graph version 2 is not supported"),
        ("[[job]]\nname = 'a'\nraeds = []", "g: line 3: unknown field `raeds`"),
        ("job = [{ name = 'a' }, { name = 'a' }]", "two jobs are called a"),
        ("job = [{ name = 'a', reads = ['b'] }]", "a reads b, which is not among the jobs"),
        (
            "job = [{ name = 'a', reads = ['b'] }, { name = 'b', reads = ['a'] }]",
            "circle, among a, b",
        ),
        ("job = [{ name = 'a', every = 'year' }]", "unknown variant `year`"),
        (
            "job = [{ name = 'a', reads = [{ job = 'b', window = '1h' }] }]",
            "unknown field `window`",
        ),
        ("job = [{ name = 'a', reads = [{ job = 'b', trailing = '3m' }] }]", "3m is not a length"),
        ("job = [{ name = 'a', reads = [{ job = 'b', trailing = '3M' }] }]", "3M is not a length"),
        ("job = [{ name = 'a', reads = [{ job = 'b', trailing = '0h' }] }]", "0h is not a length"),
    ];
    for (toml, expected) in cases {
        assert_fails(Graph::parse("g", toml), expected);
    }
    let graph = Graph::parse("g", "\u{feff}[[job]]\r\nname = 'a'\r\nsource = 'text'\r\n").unwrap();
    assert_fails(plan(&graph, "txet", &["2026-03-01T10"]), "g has no source txet; it has text");
}

#[test]
fn times_are_read_in_their_usual_spellings() {
    for text in ["2026-03-01T10", "2026-03-01 10", "2026-03-01T10:00Z", "2026-03-01T11:00+01:00"] {
        assert_eq!(format_time(*parse_times(text).unwrap().start()), "2026-03-01T10:00Z");
    }
    assert_fails(parse_times("2026-03-01"), "write 2026-03-01T00..2026-03-01T23");
    assert_fails(parse_times("2026-02-30T10"), "is not a time");
    assert_fails(parse_times("2026-03-01T10..2026-03-01T09"), "ends before it starts");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    /// Each period of the reader is asked whether its window holds any changed moment.
    #[test]
    fn a_plan_holds_exactly_the_runs_that_read_a_change(
        hour in 0..24 * 62_i64,
        every in [0..3_usize, 0..3],
        window in prop::option::of((1..30_i64, 0..3_usize)),
    ) {
        let units = [("hour", 1.hour()), ("day", 1.day()), ("month", 1.month())];
        let window = window.map(|(count, unit)| (if unit == 2 { 1 } else { count }, units[unit]));
        let trailing = window.map(|(count, (unit, _))| format!(", trailing = '{count} {unit}'"));
        let [input, reader] = every.map(|unit| units[unit]);
        let toml = format!(
            "job = [{{ name = 'a', source = 's', every = '{}' }},
                    {{ name = 'b', every = '{}', reads = [{{ job = 'a'{} }}] }}]",
            input.0, reader.0, trailing.unwrap_or_default()
        );
        let origin = jiff::civil::date(2024, 1, 1).at(0, 0, 0, 0);
        let utc = |time| TimeZone::UTC.to_timestamp(time).unwrap();
        let changed = origin + hour.hours();
        let planned = plan(&Graph::parse("g", &toml).unwrap(), "s", &[&changed.to_string()]).unwrap();

        let start = origin.series(input.1).take_while(|&start| start <= changed).last().unwrap();
        let window = window.map_or(reader.1, |(count, (_, unit))| unit * count);
        let candidates = origin.series(reader.1).take_while(|it| it.month() < 6);
        let reads_it = |run: &_| *run + reader.1 > start && *run + reader.1 - window < start + input.1;
        let expected: BTreeSet<Timestamp> = candidates.filter(reads_it).map(utc).collect();
        let stretches = planned.steps()[1..].iter().flat_map(|step| &step.stretches);
        let found = stretches.flat_map(|stretch| stretch.periods());
        prop_assert_eq!(found.collect::<BTreeSet<_>>(), expected);
    }
}
