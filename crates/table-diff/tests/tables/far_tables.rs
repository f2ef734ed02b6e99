//! Tables across a link or in a digest must give what they give at hand.

use std::assert_matches;
use std::io::{self, Read};
use std::time::Duration;

use proptest::prelude::*;
use table_diff::*;

use crate::support::*;

fn table(rows: impl IntoIterator<Item = impl AsRef<str>>) -> MemoryTable {
    MemoryTable::from_json("table", rows).unwrap()
}

/// A link to a thread that serves `table`, whose answers pass through `line`.
fn link_through<R: Read + Send + 'static>(
    table: impl Table + 'static,
    line: impl FnOnce(io::PipeReader) -> R,
) -> Link {
    let ((questions, ask), (answers, answer)) = (io::pipe().unwrap(), io::pipe().unwrap());
    // So little memory that the index spills.
    let context = Context::new().with_threads(2).with_memory(64 << 10);
    std::thread::spawn(move || serve(&table, questions, answer, &context));
    Link::new("pipe", line(answers), ask)
}

pub(crate) fn link(table: impl Table + 'static) -> Link {
    link_through(table, |answers| answers)
}

/// The summary, and the operations for the destination.
fn repair<'a>(
    src: impl Into<Source<'a>>,
    dst: impl Into<Source<'a>>,
    options: &CompareOptions,
) -> Result<(Summary, Vec<String>)> {
    let (site, mut lines) = (Site::empty(), Vec::new());
    let written = write_repair(src, dst, &site.at("out"), &src_is_master(options), &site.context);
    assert_eq!(site.path("out").exists(), written.is_ok());
    let summary = written?.comparison;
    Repair::open(&site.at("out/opsForDst"), &site.context)?.for_each(
        |operation| {
            lines.push(format!("{operation:?}"));
            Ok(())
        },
        &site.context,
    )?;
    Ok((summary, lines))
}

fn digest(table: &dyn Table, options: &CompareOptions, site: &Site) -> Result<Digest> {
    write_digest(table, &site.at("digest"), options, &site.context)?;
    Digest::open(&site.at("digest"))
}

/// Gives the counts on which all ways of comparing agree, or `None` if all fail.
fn agreed(src: &MemoryTable, dst: &MemoryTable, options: &CompareOptions) -> Option<[u64; 4]> {
    let local = repair(src, dst, options).ok();
    assert_eq!(repair(src, &mut link(dst.clone()), options).ok(), local);
    assert_eq!(repair(&mut link(src.clone()), &mut link(dst.clone()), options).ok(), local);
    let site = Site::empty();
    let digested = digest(dst, options, &site).and_then(|it| repair(src, &it, options)).ok();
    let brief = |(summary, lines): (Summary, _)| (counts(&summary), summary.not_compared, lines);
    assert_eq!(digested.map(brief), local.clone().map(brief));
    local.map(|(summary, _)| counts(&summary))
}

/// Rows that compress so badly that narrowing pays.
fn bulky(count: u64, seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = || (0..100).map(|_| random.alphanumeric()).collect::<String>();
    (0..count).map(|n| format!(r#"{{"_id":"m{n}","a":{n},"text":"{}"}}"#, text())).collect()
}

#[test]
fn the_classic_traps_of_checksums_are_seen() {
    assert_eq!(crc32fast::hash(b"plumless"), crc32fast::hash(b"buckeroo"));
    let row = |id: &str, a: &str, b: &str| format!(r#"{{"_id":"{id}","a":"{a}","b":"{b}"}}"#);
    let pair = |first, second| vec![row("1", first, ""), row("2", second, "")];
    for (src, dst, expected) in [
        (pair("x", "x"), pair("y", "y"), [2, 0, 0]),
        (pair("x", "y"), pair("y", "x"), [2, 0, 0]),
        (pair("plumless", ""), pair("buckeroo", ""), [1, 0, 0]),
        (vec![row("1", "ab", "c")], vec![row("1", "a", "bc")], [1, 0, 0]),
        (vec![row("1a", "b", "")], vec![row("1", "ab", "")], [0, 1, 1]),
        (vec![row("", "", ""), row("~", "", "")], vec![], [0, 2, 0]),
    ] {
        for (rest, options) in [(0, CompareOptions::new()), (300, columns("a,text,b"))] {
            let [src, dst] = [&src, &dst].map(|rows| table(rows.iter().chain(&bulky(rest, 1))));
            assert_eq!(agreed(&src, &dst, &options).unwrap()[1..], expected);
        }
    }
    let (none, some) = (table([""; 0]), table(bulky(50, 1)));
    assert_eq!(agreed(&none, &some, &CompareOptions::new()), Some([0, 0, 0, 50]));
    assert_eq!(agreed(&none, &none, &CompareOptions::new()), Some([0; 4]));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn local_link_and_digest_runs_agree(
        rows in 0..1200_u64,
        edits in prop::collection::vec((0..2_usize, any::<prop::sample::Index>(), 0..4), 0..40),
        list in prop::sample::select(vec!["", "a", "text,_id", "text,rare"]),
    ) {
        let mut sides = [bulky(rows, 1), bulky(rows, 1)];
        for (side, at, edit) in edits {
            let rows = &mut sides[side];
            let Some(at) = (!rows.is_empty()).then(|| at.index(rows.len())) else { continue };
            match edit {
                0 => drop(rows.swap_remove(at)),
                1 => rows[at] = rows[at].replace(r#""a":"#, r#""rare":"#),
                2 => rows[at] = rows[at].replace(r#""text":""#, r#""text":"!"#),
                _ => rows[at] = rows[at].replace(r#","text"#, r#" , "text"#),
            }
        }
        let found = agreed(&table(&sides[0]), &table(&sides[1]), &columns(list));
        prop_assert!(found.is_some() || list.contains("rare"));
    }
}

#[test]
fn a_repeated_key_or_an_unknown_field_is_an_error_everywhere() {
    let twice = table([r#"{"_id":1}"#, r#"{"_id":1}"#]);
    assert_eq!(agreed(&twice, &twice, &CompareOptions::new()), None);
    let rows = table(bulky(9, 1));
    assert_eq!(agreed(&rows, &rows, &columns("typo")), None);
}

#[test]
fn bytes_follow_the_differences_and_never_exceed_the_table_by_much() {
    let (rows, options) = (bulky(10_000, 1), CompareOptions::new());
    let far = table(&rows);
    let cost = |near: &[String]| {
        let mut link = link(far.clone());
        repair(&table(near), &mut link, &options).unwrap();
        assert!(link.traffic().round_trips <= 7, "{:?}", link.traffic());
        link.traffic().bytes_sent + link.traffic().bytes_received
    };
    assert!(cost(&rows) < 1000);
    assert!(cost(&rows[10..]) < 15_000);
    assert!(cost(&bulky(10_000, 2)) < cost(&[]) * 11 / 10);
}

#[test]
fn metadata_differs_across_a_link_as_at_hand() {
    let with = |value| table([""; 0]).with_metadata(Metadata::new("k").with_setting("s", value));
    for (dst, differences) in [("1", 0), ("2", 1)] {
        let (summary, _) =
            repair(&with("1"), &mut link(with(dst)), &CompareOptions::new()).unwrap();
        assert_eq!(summary.metadata.len(), differences);
    }
}

#[test]
fn a_link_that_is_cut_noisy_or_silent_gives_no_verdict() {
    let (near, far) = (table(bulky(200, 1)), table(bulky(200, 2)));
    let fail = |mut link: Link| repair(&near, &mut link, &CompareOptions::new()).unwrap_err();
    for length in [0, 5, 100, 400, 10_000] {
        let error = fail(link_through(far.clone(), |answers| answers.take(length)));
        assert_matches!(error, Error::Link { .. });
    }
    let error = fail(link_through(far, |answers| b"Welcome to backup\n".chain(answers)));
    assert!(error.to_string().contains("Welcome to"), "{error}");
    let (silent, _open) = io::pipe().unwrap();
    let error = fail(Link::new("pipe", silent, io::sink()).with_timeout(Duration::from_millis(1)));
    assert!(error.to_string().contains("no answer within"), "{error}");
}

#[test]
fn a_cut_or_changed_digest_is_refused() {
    let (site, rows, options) = (Site::empty(), table(bulky(2, 1)), CompareOptions::new());
    let whole = digest(&rows, &options, &site).unwrap();
    assert!(
        repair(&rows, &whole, &columns("a")).unwrap_err().to_string().contains("other columns")
    );
    let bytes = std::fs::read(site.path("digest")).unwrap();
    for at in (0..bytes.len()).step_by(3) {
        let mut changed = bytes.clone();
        changed[at] ^= 4;
        for bad in [&changed[..], &bytes[..at]] {
            site.write("bad", bad);
            assert!(
                Digest::open(&site.at("bad")).and_then(|it| repair(&rows, &it, &options)).is_err()
            );
        }
    }
}

#[test]
fn a_digest_of_version_1_still_opens() {
    let open = |name| Location::local(fixture(name));
    let orders = FileTable::open(&open("orders.json"), &Context::new()).unwrap();
    let digest = Digest::open(&open("replica-v1.digest")).unwrap();
    assert_eq!(counts(&repair(&orders, &digest, &CompareOptions::new()).unwrap().0), [35, 3, 2, 1]);
}
