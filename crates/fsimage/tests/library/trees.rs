//! Trees of any shape and order, against a model.

use std::collections::BTreeMap;

use fsimage::{
    Browser, CancelToken, Context, DirectoryTotals, Namespace, Subtree, disk_usage, summarize,
};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::{Dump, ROOT, listing, open, wide_image};

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn every_view_of_a_tree_agrees(
        nodes in prop::collection::vec((20_000..1_u64 << 63, any::<Index>(), prop::option::of(0..1_u64 << 40)), 1..40),
        top in any::<Index>(),
    ) {
        let (mut dump, mut lists) = (Dump::default(), BTreeMap::<u64, Vec<u64>>::new());
        let (mut directories, mut model) = (vec![(ROOT, String::new())], vec![("/".to_owned(), 0)]);
        for (number, &(id, parent, size)) in nodes.iter().enumerate() {
            let (parent, prefix) = parent.get(&directories).clone();
            lists.entry(parent).or_default().push(id);
            model.push((format!("{prefix}/n{number}"), size.unwrap_or(0)));
            directories.extend(size.is_none().then(|| (id, format!("{prefix}/n{number}"))));
        }
        // Children come before their parents.
        nodes.iter().enumerate().rev().for_each(|(number, node)| _ = dump.inode(node.0, &format!("n{number}"), node.2));
        lists.into_iter().for_each(|(parent, children)| _ = dump.list(parent, children));
        let (image, context) = (dump.inode(ROOT, "", None).open(), Context::new());
        model.reverse();
        prop_assert_eq!(&listing(&image, 2)?, &model);

        let top = &top.get(&model).0;
        let is_inside = |path: &str| path == top || path.starts_with(&format!("{}/", top.trim_end_matches('/')));
        let bytes: u64 = model.iter().filter(|(path, _)| is_inside(path)).map(|(_, size)| size).sum();
        let usage = disk_usage(&Subtree::load(&image, top, &context)?, &context)?;
        prop_assert_eq!((usage.total.bytes, usage.total.raw_bytes), (bytes, 2 * bytes));

        let (namespace, browser) = (Namespace::load(&image, &context)?, Browser::load(&image, &context)?);
        let totals = DirectoryTotals::compute(&namespace, &context)?;
        prop_assert_eq!(totals.of(&browser.look_up(top)?.inode()), usage.total);
        prop_assert_eq!(totals.of(&browser.look_up("/")?.inode()), summarize(&image, &context)?.live);
    }

    #[test]
    fn any_name_survives_a_round_trip_through_xml(name in "[^/]{1,12}|[\\x00-\\x2e\\\\;0-9]{1,12}") {
        let escaped: String = name.chars().map(|letter| match letter {
            '\\' | ..' ' => format!("\\{:04x};", letter as u32),
            _ => format!("&#{};", letter as u32),
        }).collect();
        let image = Dump::default().inode(1, &escaped, Some(1)).inode(ROOT, "", None).list(ROOT, [1]).open();
        let mut xml = Vec::new();
        fsimage::write_xml(&image, &mut xml, &Default::default(), &Context::new())?;
        prop_assert_eq!(&listing(&open(xml)?, 1)?[0].0, &format!("/{name}"));
    }
}

#[test]
fn a_wide_directory_is_the_same_on_any_number_of_threads() {
    let image = wide_image(30_000);
    let expected: Vec<_> =
        (0..30_000).map(|size| (format!("/{size:05}"), size)).chain([("/".into(), 0)]).collect();
    for threads in [1, 4] {
        assert!(listing(&image, threads).unwrap() == expected);
        let summary = summarize(&image, &Context::new().with_threads(threads)).unwrap();
        assert_eq!(summary.live.bytes, (0..30_000).sum::<u64>());
    }
    let browser = Browser::load(&image, &Context::new()).unwrap();
    assert_eq!(browser.look_up("/29876").unwrap().inode().size(), 29_876);
}

#[test]
fn summaries_merge() {
    let [mut first, second] =
        [3, 5].map(|files| summarize(&wide_image(files), &Context::new()).unwrap());
    first += &second;
    assert_eq!(
        (first.live.files, first.users["etl"].bytes, first.replication.count(&2)),
        (8, 13, 8)
    );
}

#[test]
fn a_cancelled_job_is_an_error() {
    let token = CancelToken::new();
    token.cancel();
    let error = summarize(&wide_image(3), &Context::new().with_cancel_token(token)).unwrap_err();
    assert!(error.is_cancelled(), "{error}");
}
