//! Scans of the files that real HBase wrote, held against its own live scans.

#![allow(clippy::unwrap_used, reason = "these are tests")]

mod bad_input;
mod commits;
mod scans;

use std::fs;
use std::path::{Path, PathBuf};

use hbase_io::{
    Context, Escaped, FileScanner, KeyRange, Location, Result, Root, Row, Scan, Scanner,
};

fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/hbase").join(relative)
}

fn live_scan(table: &str) -> String {
    fs::read_to_string(fixture(&format!("answers/{}/cells.tsv", table.replace(':', "=")))).unwrap()
}

fn open_table(root: &Path, table: &str) -> Result<FileScanner> {
    FileScanner::table(&Root::open(&Location::local(root))?, &table.parse()?)
}

/// The cells of `ranges` in the form of `cells.tsv`.
fn scan_ranges(scanner: &dyn Scanner, scan: &Scan, ranges: &[KeyRange]) -> Result<String> {
    let (mut text, mut row, context) = (String::new(), Row::new(), Context::new());
    for range in ranges {
        let mut rows = scanner.rows(scan, range, &context)?;
        while rows.read_row(&mut row)? {
            for cell in row.cells() {
                let [key, family, qualifier, value] =
                    [cell.row, cell.family, cell.qualifier, cell.value].map(Escaped);
                text += &format!("{key}\t{family}:{qualifier}\t{}\t{value}\n", cell.timestamp);
            }
        }
    }
    Ok(text)
}

fn scan_all(scanner: &dyn Scanner) -> Result<String> {
    scan_ranges(scanner, &Scan::new(), &scanner.plan(&Scan::new(), &Context::new())?)
}

/// The paths in a directory, sorted, without the hidden ones.
fn list(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = Location::local(directory.as_ref()).list().unwrap().into_iter();
    let visible = entries.filter(|entry| !entry.name.to_string_lossy().starts_with('.'));
    visible.map(|entry| directory.as_ref().join(entry.name)).collect()
}
