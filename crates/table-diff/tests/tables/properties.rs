use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value as Json, json};
use table_diff::{CompareOptions, Context, ImportOptions, RepairOptions, Row, Side};

use crate::support::{Site, columns};

type Model = BTreeMap<u8, Json>;

fn value() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        (0..3).prop_map(Json::from),
        Just(json!(-0.25)),
        "[a\"\\\\\n}{é😀]{0,9}".prop_map(Json::from),
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        let array = prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from);
        prop_oneof![array, prop::collection::vec(("[ab]", inner), 0..3).prop_map(Json::from_iter)]
    })
}

/// Two tables that share some rows.
pub(crate) fn tables() -> impl Strategy<Value = [Model; 2]> {
    let row = || prop::collection::vec(("[abc]", value()), 0..3).prop_map(Json::from_iter);
    let table = || prop::collection::btree_map(0..16_u8, row(), 0..8);
    [table(), table(), table()].prop_map(|[shared, src, dst]| {
        [src, dst].map(|own| shared.clone().into_iter().chain(own).collect())
    })
}

fn text(table: &Model, layout: u8) -> String {
    let mut rows: Vec<_> = table.clone().into_iter().collect();
    rows.sort_by_key(|(key, _)| key.wrapping_mul(layout | 1));
    rows.iter_mut().for_each(|(key, row)| row["_id"] = json!(key));
    let rows = rows.into_iter().map(|(_, row)| row);
    match layout % 3 {
        0 => rows.map(|row| format!("{row}\n")).collect::<String>() + "\n",
        1 => rows.map(|row| format!("{row:#}")).collect::<String>() + "\n",
        _ => format!("{:#}", Json::from_iter(rows)),
    }
}

pub(crate) fn site([src, dst]: &[Model; 2], layouts: [u8; 2]) -> Site {
    let mut site = Site::new(text(src, layouts[0]), text(dst, layouts[1]));
    site.context = Context::new().with_threads(1);
    site
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn the_counts_are_right_and_a_repair_makes_the_tables_equal(tables in tables(), layouts: [u8; 2]) {
        let ([src, dst], site) = (&tables, site(&tables, layouts));
        let equal = src.iter().filter(|(key, row)| dst.get(key) == Some(row)).count();
        let shared = src.keys().filter(|key| dst.contains_key(key)).count();
        let expected = [equal, shared - equal, src.len() - shared, dst.len() - shared];
        prop_assert_eq!(site.counts(), expected.map(|count| count as u64));
        site.mend(&CompareOptions::new());
        prop_assert_eq!(site.counts(), [src.len() as u64, 0, 0, 0]);
    }

    #[test]
    fn two_masters_end_with_the_union(tables in tables(), layouts: [u8; 2]) {
        let site = site(&tables, layouts);
        site.write_repair(&RepairOptions::new().with_prefer(Side::Dst)).unwrap();
        site.import(Side::Src, "src", &ImportOptions::new()).unwrap();
        site.import_dst().unwrap();
        let union: Model = tables.into_iter().flatten().collect();
        prop_assert_eq!(site.counts(), [union.len() as u64, 0, 0, 0]);
        site.write("src", text(&union, 0));
        prop_assert_eq!(site.counts(), [union.len() as u64, 0, 0, 0]);
    }

    #[test]
    fn a_repair_of_one_column_changes_no_other(tables in tables(), layouts: [u8; 2]) {
        let site = site(&tables, layouts);
        prop_assume!(tables[0].values().any(|row| row.get("a").is_some()));
        site.mend(&columns("a"));
        site.write("src", text(&tables[1], 0));
        // With `a` as a family, the default family is all the rest.
        let family = r#"{"families": {"repaired": {"path": "a"}}}"#;
        ["_src_meta.json", "_dst_meta.json"].iter().for_each(|name| site.write(name, family));
        prop_assert!(site.compare(&columns("")).unwrap().is_equal());
    }

    #[test]
    fn the_parser_accepts_what_serde_json_does(value in value(), at: prop::sample::Index, letter in "[ -~]?") {
        let mut letters: Vec<_> = json!({"v": value}).to_string().chars().map(String::from).collect();
        let at = at.index(letters.len());
        letters[at] = letter;
        let text = letters.concat();
        match (text.parse::<Row>(), text.parse::<Json>()) {
            (Ok(ours), Ok(theirs)) => prop_assert_eq!(ours, theirs.to_string().parse().unwrap()),
            (Ok(_), Err(error)) => prop_assert!(false, "{text}: {error}"),
            (Err(error), theirs) => prop_assert!(theirs.is_err() || error.to_string().contains("twice")),
        }
    }
}
