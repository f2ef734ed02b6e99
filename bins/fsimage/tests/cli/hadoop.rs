//! Our output beside that of oiv and of the NameNode.

use parquet::file::reader::SerializedFileReader;

use crate::{answer, command, finish, fixture, run, run_in};

/// See `xtask/java/fsimage/Answers.java` for the format of `cases.tsv`.
fn run_cases(set: &str) {
    let cases = answer(&format!("{set}/cases.tsv"));
    assert!(cases.lines().count() > 15);
    for (case, threads) in cases.lines().zip(["1", "3"].into_iter().cycle()) {
        let [code, zone, file, ref words @ ..] = case.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let mut command = command(&fixture(set));
        let printed = finish(
            command.env("TZ", zone).args(words).args(["--threads", threads]),
            code.parse().unwrap(),
        );
        assert_eq!(printed.stdout, answer(&format!("{set}/{file}")), "{case}");
    }
}

#[test]
fn equals_hadoop_3_3_on_one_of_everything() {
    run_cases("tour");
}

#[test]
fn equals_hadoop_3_5_after_random_operations() {
    run_cases("random");
}

#[test]
fn reads_the_image_and_the_xml_dialect_of_hadoop_2_7() {
    let old = fixture("hadoop-2.7");
    for image in ["plain.img", "image.xml.gz"] {
        let printed = run_in(&old, &format!("oiv -p Delimited -i {image}"), 0);
        assert_eq!(printed.stdout, answer("hadoop-2.7/delimited.tsv"));
        let summary = &run_in(&old, &format!("report summary {image} --format json"), 0).rows()[0];
        assert_eq!(
            [&summary["files"], &summary["open_files"], &summary["snapshot_only_bytes"]],
            [4, 1, 1300]
        );
    }
    let before = run_in(&old, "find plain.img /project/.snapshot/before -type f", 0).stdout;
    assert_eq!(before, "/project/.snapshot/before/gone\n/project/.snapshot/before/src/draft\n");
    assert!(run_in(&old, "ls image.xml.gz /project/.snapshot", 2).stderr.contains("does not name"));
}

#[test]
fn reads_the_image_of_hadoop_2_4_and_refuses_its_dump() {
    let old = fixture("hadoop-2.4");
    let printed = run_in(&old, "oiv -p Delimited -i plain.img", 0);
    assert_eq!(printed.stdout, answer("hadoop-2.4/delimited.tsv"));
    assert!(run_in(&old, "ls image.xml.gz", 2).stderr.contains("ill-formed XML"));
}

#[test]
fn a_dump_gives_the_same_table_as_its_image() {
    for (set, schema) in [("tour", "typed"), ("tour", "text"), ("random", "typed")] {
        let [from_image, from_dump] = ["plain.img", "image.xml"].map(|image| {
            let table = tempfile::tempdir().unwrap();
            let mut export = command(&fixture(set));
            export.args([
                "export",
                image,
                "--cluster",
                "c",
                "--odate",
                "2026-03-01",
                "--schema",
                schema,
                "-o",
            ]);
            finish(export.arg(table.path()), 0);
            let file = "odate=2026-03-01/cluster=c/part-00000-000.snappy.parquet";
            let rows = SerializedFileReader::try_from(&*table.path().join(file)).unwrap();
            let mut rows: Vec<_> = rows.into_iter().map(|row| row.unwrap().to_string()).collect();
            rows.sort();
            rows
        });
        assert!(from_image == from_dump && !from_dump.is_empty(), "{set}, {schema}");
    }
}

#[test]
fn differs_from_oiv_only_where_a_name_would_break_a_record() {
    let mended = answer("tour/names.tsv")
        .replace("/names/t\tab", "\"/names/t\tab\"")
        .replace("x\ny\"", "x%x0Ay\"");
    assert_ne!(mended, answer("tour/names.tsv"));
    assert_eq!(run("oiv -p Delimited -i names.img", 0).stdout, mended);
}

#[test]
fn a_long_delimiter_starts_no_line_and_splits_no_name() {
    let printed = run("oiv -p Delimited -i plain.img -delimiter ss", 0).stdout;
    assert!(
        printed.contains("\n/ss0ss") && printed.contains("\n\"/warehouse/sales\"ss0ss"),
        "{printed}"
    );
}

#[test]
fn secrets_stay_out_unless_asked_for() {
    let whole = answer("tour/image.xml");
    let between = |start, end| {
        whole.split(start).skip(1).map(move |rest: &str| rest.split(end).next().unwrap())
    };
    let token_keys =
        between("<delegationKey>", "</key>").map(|key| key.rsplit('>').next().unwrap());
    let file_keys: Vec<_> = between("file.encryption.info</name><valHex>", "</valHex>").collect();
    let mut expected = whole.replace(&format!("<valHex>{}</valHex>", file_keys[0]), "<val></val>");
    token_keys.for_each(|key| expected = expected.replace(key, ""));
    assert!(expected.contains("<key></key>"));
    assert_eq!(run("oiv -p XML -i plain.img", 0).stdout, expected);
}
