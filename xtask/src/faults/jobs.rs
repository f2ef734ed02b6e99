//! The commands that meet the faults, and what each must leave.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// In a command line, `IN` is the directory of the inputs, and `OUT` one for this run's output.
pub(super) struct Job {
    pub(super) name: &'static str,
    pub(super) line: &'static str,
    pub(super) kind: Kind,
    /// A command that would read what it has written.
    pub(super) reader: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// It writes into an empty directory.
    Creates,
    /// As `Creates`, of files that differ from run to run, so that the reader must compare them.
    CreatesRepair,
    /// It replaces what this other command wrote.
    Replaces(&'static str),
    /// It changes the files of a copy of `IN/dst`.
    Mends,
}

pub(super) const EXPORT: Job = Job {
    name: "fsimage export",
    line: "fsimage export IN/plain.img -o OUT --cluster north --odate 2026-03-01 --overwrite",
    kind: Kind::Replaces("fsimage export IN/before.img -o OUT --cluster north --odate 2026-03-01"),
    reader: Some("table-diff -src OUT -dst OUT -key path -outdir NEW"),
};

pub(super) const OIV: Job = Job {
    name: "fsimage oiv",
    line: "fsimage oiv -p XML -i IN/plain.img -o OUT/image.xml",
    kind: Kind::Creates,
    reader: None,
};

pub(super) const REPORT: Job = Job {
    name: "mob-ref report",
    line: "mob-ref report OUT/report photos m --root IN/hbase",
    kind: Kind::Creates,
    reader: None,
};

pub(super) const VERIFY: Job = Job {
    name: "mob-ref verify",
    line: "mob-ref verify photos --deep --root IN/hbase --unreadable-rows OUT/rows",
    kind: Kind::Creates,
    reader: None,
};

pub(super) const COMPARE: Job = Job {
    name: "table-diff",
    line: "table-diff -src IN/src -dst IN/dst -master src -outdir OUT/repair --memory 512K",
    kind: Kind::CreatesRepair,
    reader: Some("table-diff formatresult -indir OUT/repair/opsForDst"),
};

pub(super) const IMPORT: Job = Job {
    name: "table-diff importtable",
    line: "table-diff importtable -src IN/repair/opsForDst -dst OUT --force",
    kind: Kind::Mends,
    reader: Some("table-diff -src IN/src -dst OUT -outdir NEW"),
};

pub(super) const COMPUTE: Job = Job {
    name: "seqstats compute",
    line: "seqstats compute IN/raw/webrequest_text/hourly/2026/03/01/10 -o OUT --memory 4K",
    kind: Kind::Creates,
    reader: Some("seqstats check --raw IN/raw --stats OUT --source text --hour 2026-03-01T10"),
};

/// It reads local files, wherever `IN` is, and is not among the [`JOBS`].
pub(super) const LONG_FILE: Job = Job {
    name: "table-diff exporttable",
    line: "table-diff exporttable -src long.json -dst OUT/rows",
    kind: Kind::CreatesRepair,
    reader: Some("table-diff -src long.json -dst OUT/rows -outdir NEW"),
};

/// In an order in which any four in a row are of nearly all tools.
pub(super) const JOBS: [&Job; 7] = [&COMPUTE, &REPORT, &COMPARE, &EXPORT, &VERIFY, &IMPORT, &OIV];

/// What is in a directory.
#[derive(Default)]
pub(super) struct Tree {
    pub(super) files: BTreeMap<PathBuf, Vec<u8>>,
    /// The hidden names of unfinished output.
    pub(super) leftovers: Vec<PathBuf>,
}

impl Tree {
    pub(super) fn read(directory: &Path) -> Result<Self> {
        let mut tree = Self::default();
        let mut rest = Vec::from_iter(directory.exists().then(|| directory.to_owned()));
        while let Some(path) = rest.pop() {
            if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".howdah-"))
            {
                tree.leftovers.push(path);
            } else if path.is_dir() {
                for entry in fs::read_dir(path)? {
                    rest.push(entry?.path());
                }
            } else {
                tree.files.insert(path.strip_prefix(directory)?.to_owned(), fs::read(&path)?);
            }
        }
        Ok(tree)
    }
}
