use std::collections::BTreeMap;

use hbase_io::KeyRange;
use serde::{Deserialize, Serialize};

use crate::{Error, Metadata, Result};

/// Which of an HBase table's visible cells are looked at: by default all, with their timestamps.
///
/// Both sides of a comparison must have the same one, and its ranges must not be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellView {
    pub(crate) rows: KeyRange,
    pub(crate) start_time: Option<i64>,
    pub(crate) end_time: Option<i64>,
    pub(crate) ignore_timestamps: bool,
}

/// What a repair must know of a table of cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CellLayout {
    pub(crate) view: CellView,
    /// How many versions each family keeps, where that is known.
    pub(crate) versions: BTreeMap<String, i32>,
    /// The live table that a snapshot or a root's files stand for.
    pub(crate) stands_for: Option<String>,
}

impl CellView {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only the rows in this range.
    #[must_use]
    pub fn with_rows(self, rows: KeyRange) -> Self {
        Self { rows, ..self }
    }

    /// Only the cells with timestamps from `start` to before `end`.
    #[must_use]
    pub fn with_times(self, start: impl Into<Option<i64>>, end: impl Into<Option<i64>>) -> Self {
        Self { start_time: start.into(), end_time: end.into(), ..self }
    }

    /// Compares only the values of each column's versions, in their order.
    #[must_use]
    pub fn with_ignore_timestamps(self, ignore_timestamps: bool) -> Self {
        Self { ignore_timestamps, ..self }
    }

    /// Any two tables would look equal through it.
    fn is_empty(&self) -> bool {
        self.rows.is_empty()
            || self.start_time.zip(self.end_time).is_some_and(|(start, end)| start >= end)
    }

    #[inline]
    pub(crate) fn has_time(&self, timestamp: i64) -> bool {
        self.start_time.is_none_or(|start| start <= timestamp)
            && self.end_time.is_none_or(|end| timestamp < end)
    }
}

impl CellLayout {
    /// Each table's layout if both have cells. Cells compare only with cells in the same view.
    pub(crate) fn of_both(metadata: [Option<&Metadata>; 2]) -> Result<Option<[&Self; 2]>> {
        let refuse = |reason| Err(Error::bad_input("the two tables", reason));
        match metadata.map(|metadata| metadata?.cells.as_ref()) {
            [None, None] => Ok(None),
            [Some(src), _] if src.view.is_empty() => refuse("the range of rows or times is empty"),
            [Some(src), Some(dst)] if src.view == dst.view => Ok(Some([src, dst])),
            [Some(_), Some(_)] => {
                refuse("they were read with other ranges or rules for timestamps")
            }
            _ => refuse("only one has HBase's cells, and those do not compare with documents"),
        }
    }

    pub(crate) fn versions_in(&self, family: &[u8]) -> usize {
        let known = self.versions.get(&*String::from_utf8_lossy(family));
        known.map_or(usize::MAX, |&versions| versions.max(1) as usize)
    }
}
