//! Reports on trees of any shape, beside plain sums over their paths.

use std::collections::BTreeMap;

use fsimage::{Context, Report, Survey, SurveyOptions};
use proptest::prelude::*;

use crate::{Dump, ROOT, listing, wide_image};

fn survey(image: &fsimage::Image, options: &SurveyOptions, threads: usize) -> Survey {
    fsimage::survey(image, options, &Context::new().with_threads(threads)).unwrap()
}

fn by_path(rows: &[(String, fsimage::Totals)]) -> BTreeMap<String, (u64, u64)> {
    rows.iter().map(|(path, totals)| (path.clone(), (totals.files, totals.bytes))).collect()
}

#[test]
fn the_answer_does_not_depend_on_the_threads() {
    let (image, options) =
        (wide_image(12_000), SurveyOptions::new(Report::ALL).with_small_size(100));
    let [one, many] = [1, 4].map(|threads| survey(&image, &options, threads));
    assert_eq!(by_path(&one.small_file_directories)["/"], (100, 4950));
    assert_eq!(format!("{one:?}"), format!("{many:?}"));
}

#[test]
fn a_path_beyond_the_limit_is_refused_only_where_it_would_be_printed() {
    let (mut dump, name) = (Dump::default(), "d".repeat(200));
    dump.inode(ROOT, "", None).inode(ROOT + 401, "file", Some(1));
    for id in ROOT + 1..=ROOT + 400 {
        dump.inode(id, &name, None).list(id - 1, [id]);
    }
    let image = dump.list(ROOT + 400, [ROOT + 401]).open();
    assert_eq!(
        survey(&image, &SurveyOptions::new(&[Report::Directories]), 1).directories.len(),
        20
    );
    let refused =
        fsimage::survey(&image, &SurveyOptions::new(&[Report::SmallFiles]), &Context::new());
    assert!(refused.unwrap_err().to_string().contains("too deep"));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn directories_add_up_under_any_path_and_depth(
        // Each inode's parent among the directories before it, and its size if it is a file.
        inodes in proptest::collection::vec((any::<prop::sample::Index>(), prop::option::of(1..40_u64)), 1..600),
        top in any::<prop::sample::Index>(),
        depth in 1..5_usize,
    ) {
        let (mut dump, mut directories) = (Dump::default(), vec![(ROOT, Vec::new())]);
        for ((parent, size), id) in inodes.into_iter().zip(ROOT + 1..) {
            let siblings = &mut parent.get_mut(&mut directories).1;
            // The same few names are in every directory.
            dump.inode(id, &siblings.len().to_string(), size);
            siblings.push(id);
            directories.extend(size.is_none().then_some((id, Vec::new())));
        }
        for (id, children) in directories.into_iter().rev().filter(|(_, children)| !children.is_empty()) {
            dump.list(id, children);
        }
        let image = dump.inode(ROOT, "", None).open();
        let mut all = listing(&image, 1).unwrap();
        all.retain(|(path, size)| *size > 0 || path.matches('/').count() < 3);
        let tops: Vec<_> = all.iter().filter(|(_, size)| *size == 0).collect();
        let top = top.get(&tops).0.trim_end_matches('/');

        let (mut trees, mut small) = (BTreeMap::new(), BTreeMap::new());
        for (path, size) in all.iter().filter(|(path, size)| *size > 0 && path.starts_with(&format!("{top}/"))) {
            let ends = path.match_indices('/').map(|(end, _)| end).filter(|&end| end >= top.len());
            let above: Vec<_> = ends.take(depth + 1).map(|end| &path[..end.max(1)]).collect();
            let add = |sums: &mut BTreeMap<String, (u64, u64)>, path: &str| {
                let sum = sums.entry(path.to_owned()).or_default();
                *sum = (sum.0 + 1, sum.1 + size);
            };
            above[1..].iter().for_each(|path| add(&mut trees, path));
            above.last().filter(|_| *size < 20).inspect(|path| add(&mut small, path));
        }
        let options = SurveyOptions::new(&[Report::Directories, Report::SmallFiles]).with_small_size(20);
        let options = options.with_path(top).with_depth(depth as u32);
        let found = survey(&image, &options.clone().with_top(usize::MAX), 2);
        prop_assert_eq!(by_path(&found.directories), trees);
        prop_assert_eq!(by_path(&found.small_file_directories), small);
        let sizes = |survey: &Survey| survey.directories.iter().take(3).map(|row| row.1.bytes).collect::<Vec<_>>();
        prop_assert_eq!(sizes(&survey(&image, &options.with_top(3), 1)), sizes(&found));
    }
}
