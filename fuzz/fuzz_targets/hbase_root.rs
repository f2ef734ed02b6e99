//! Snapshot manifests, table and region descriptors, split references and lists of store files:
//! an input replaces one of them in a copy of an HBase root.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use hbase_io::{FileScanner, Location, Root, Row, Scan, Scanner, Snapshot};
use howdah_fuzz::{Outcome, choose, chosen, context, files_below, fixture, write};

static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let (original, copy) = (fixture("hbase/root"), tempfile::tempdir().unwrap().keep());
    for path in files_below(&original) {
        write(&copy.join(path.strip_prefix(&original).unwrap()), fs::read(&path).unwrap());
    }
    copy
});

/// What is replaced, each with the snapshot that it belongs to, if not to the table `split`.
static FILES: LazyLock<Vec<(PathBuf, Option<String>)>> = LazyLock::new(|| {
    let mut files = Vec::new();
    for name in ["split-final", "media_clone.of-origin-final", "photos-final"] {
        let paths = files_below(&ROOT.join(".hbase-snapshot").join(name)).into_iter();
        files.extend(paths.map(|path| (path, Some(name.to_owned()))));
    }
    let is_metadata = |path: &PathBuf| (1..4096).contains(&fs::metadata(path).unwrap().len());
    let paths = files_below(&ROOT.join("data/default/split")).into_iter().filter(is_metadata);
    files.extend(paths.map(|path| (path, None)));
    files
});

/// A list's input is what stands between its length and its checksum.
fn is_list(path: &std::path::Path) -> bool {
    path.parent().is_some_and(|directory| directory.ends_with(".filelist"))
}

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let seed = |(position, (path, _)): (usize, &(PathBuf, _))| {
        let (bytes, edge) = (fs::read(path)?, if is_list(path) { 4 } else { 0 });
        Ok(chosen(position, &bytes[edge..bytes.len() - edge]))
    };
    FILES.iter().enumerate().map(seed).collect()
}

fn read(input: &[u8]) -> Outcome {
    let ((path, snapshot), content) = choose(&FILES, input)?;
    let original = fs::read(path)?;
    if is_list(path) {
        let [length, sum] = [content.len() as u32, crc32fast::hash(content)].map(u32::to_be_bytes);
        write(path, [&length, content, &sum].concat());
    } else {
        write(path, content);
    }
    let outcome = scan(snapshot.as_deref());
    write(path, original);
    outcome
}

fn scan(snapshot: Option<&str>) -> Outcome {
    let root = Root::open(&Location::local(&*ROOT))?;
    let scanner = match snapshot {
        Some(name) => {
            let snapshot = Snapshot::read(&root, name)?;
            snapshot.mob_files().for_each(drop);
            FileScanner::snapshot(&root, snapshot)?
        }
        None => FileScanner::table(&root, &"split".parse()?)?,
    };
    let (scan, context, mut row) = (Scan::new(), context(), Row::new());
    for range in scanner.plan(&scan, &context)? {
        let mut rows = scanner.rows(&scan, &range, &context)?;
        while rows.read_row(&mut row)? {}
    }
    Ok(())
}

howdah_fuzz::target!(seeds, read);
