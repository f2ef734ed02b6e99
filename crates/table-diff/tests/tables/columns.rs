use table_diff::*;

use crate::support::{Site, assert_fails, columns, counts, src_is_master};

#[test]
fn a_repair_of_some_columns_leaves_the_others_alone() {
    let site = Site::new(
        r#"{"_id":1,"a":{"b":1,"c":1},"d":1} {"_id":2,"d":1} {"_id":3,"a":{"b":3,"c":3},"d":3} {"_id":6,"d":6}"#,
        r#"{"d":2.50,"_id":1,"a":{"c":2,"b":2}} {"_id":2,"a":{"b":2}} {"_id":4,"a":{"b":4},"d":4} {"_id":5,"a":{"b":5}}"#,
    );
    let found = site.compare(&columns("a.b")).unwrap();
    assert_eq!((counts(&found), found.not_compared), ([0, 2, 1, 2], 1));
    site.mend(&columns("a.b"));
    let expected =
        r#"{"d":2.50,"_id":1,"a":{"c":2,"b":1}} {"_id":2,"a":{}} {"_id":4,"a":{},"d":4}"#;
    assert_eq!(site.read("dst"), format!("{expected}\n{{\"_id\":3,\"a\":{{\"b\":3}}}}\n"));
}

#[test]
fn listing_the_key_makes_whole_rows_count() {
    let site =
        Site::new(r#"{"_id":1,"a":1} {"_id":2,"a":1}"#, r#"{"_id":1,"a":2} {"_id":3,"a":2}"#);
    site.mend(&columns("_id"));
    assert_eq!(site.read("dst"), "{\"_id\":1,\"a\":2}\n{\"_id\":2}\n");
}

#[test]
fn a_repair_does_not_overwrite_what_was_not_compared() {
    let site = Site::new(r#"{"_id":1,"a":{"b":1}}"#, r#"{"_id":1,"a":"text"}"#);
    site.write_repair(&src_is_master(&columns("a.b"))).unwrap();
    assert_fails(site.import_dst(), "would overwrite a field that was not compared");
}

#[test]
fn a_column_that_no_row_has_is_an_error() {
    let site = Site::new(r#"{"_id":1} {"_id":2,"price":1}"#, r#"{"_id":1} {"_id":2,"price":1}"#);
    assert_eq!(counts(&site.compare(&columns("price")).unwrap()), [2, 0, 0, 0]);
    assert_fails(
        site.compare(&columns("price,Price")),
        "no row of either table has the field `Price`",
    );
}

#[test]
fn families_divide_the_fields() {
    let site = Site::new(
        r#"{"_id":1,"x":1,"a":{"y":1,"b":{"z":1,"c":1}}}"#,
        r#"{"_id":1,"x":2,"a":{"y":2,"b":{"z":2,"c":2}}}"#,
    );
    for side in ["_src_meta.json", "_dst_meta.json"] {
        site.write(side, r#"{"families": {"outer": {"path": "a.b"}, "inner": {"path": "a.b.c"}}}"#);
    }
    let fields = |list, exclude| {
        let found = site.compare(&columns(list).with_exclude_embedded_families(exclude)).unwrap();
        found.differences_by_field.iter().map(|(path, _)| path.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(fields("", false), ["a.y", "x"]);
    assert_eq!(fields("a.b", false), ["a.b.c", "a.b.z"]);
    assert_eq!(fields("a.b", true), ["a.b.z"]);
    assert_eq!(fields(",a.b.c", true), ["a.b.c", "a.y", "x"]);
    site.mend(&columns("a.b").with_exclude_embedded_families(true));
    assert_eq!(site.read("dst"), r#"{"_id":1,"x":2,"a":{"y":2,"b":{"z":1,"c":2}}}"#);
}

#[test]
fn side_files_are_compared_unless_told_not_to() {
    let site = Site::new("[]", "[]");
    site.write("_src_meta.json", r#"{"version": 1, "families": {"default": {"readperm": "p"}}}"#);
    site.write(
        "_dst_meta.json",
        "\u{feff}{\"families\": {\"default\": {\"readperm\": \"u:etl\"}}}\r\n",
    );
    let found = site.compare(&CompareOptions::new()).unwrap();
    let lines: Vec<_> = found.metadata.iter().map(ToString::to_string).collect();
    assert_eq!(lines, [r#"family default: readperm is "p" in src and "u:etl" in dst"#]);
    assert!(!found.is_equal());
    assert!(site.compare(&CompareOptions::new().with_compare_metadata(false)).unwrap().is_equal());
}

#[test]
fn a_side_file_that_says_nothing_is_refused() {
    let site = Site::new("[]", "[]");
    for (text, cause) in [
        ("\r\n", "the file is empty"),
        (r#"{"version": "1", "families": {"a": {"path": ""}}}"#, "needs a `path`"),
    ] {
        site.write("_src_meta.json", text);
        assert_fails(site.compare(&CompareOptions::new()), cause);
    }
}
