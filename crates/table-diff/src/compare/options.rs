use std::fmt;

use crate::{FieldPath, Key};

/// One of the two tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(clippy::exhaustive_enums, reason = "there are two")]
pub enum Side {
    /// The source.
    Src,
    /// The destination.
    Dst,
}

/// What a comparison looks at. By default: whole rows keyed by `_id`, and the metadata.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct CompareOptions {
    pub(crate) key: Key,
    pub(super) columns: Option<Vec<FieldPath>>,
    pub(super) exclude_embedded_families: bool,
    pub(super) compare_metadata: bool,
    pub(crate) first_exit: bool,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Src, Self::Dst];

    /// The other table.
    #[must_use]
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["src", "dst"][*self as usize])
    }
}

impl CompareOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            key: Key::default(),
            columns: None,
            exclude_embedded_families: false,
            compare_metadata: true,
            first_exit: false,
        }
    }

    /// Pairs rows by these fields.
    #[must_use]
    pub fn with_key(self, key: Key) -> Self {
        Self { key, ..self }
    }

    /// Compares only the fields at and below these paths. The empty path is the default family:
    /// all that no other family holds.
    ///
    /// A row that has none of these fields is as good as absent, unless a key field is listed too.
    #[must_use]
    pub fn with_columns(self, columns: impl IntoIterator<Item = FieldPath>) -> Self {
        let columns = Some(columns.into_iter().collect::<Vec<_>>());
        Self { columns: columns.filter(|columns| !columns.is_empty()), ..self }
    }

    /// Leaves out the families that lie inside a listed column and are not listed themselves.
    #[must_use]
    pub fn with_exclude_embedded_families(self, exclude_embedded_families: bool) -> Self {
        Self { exclude_embedded_families, ..self }
    }

    /// Whether the tables' [`Metadata`](crate::Metadata) is compared too.
    #[must_use]
    pub fn with_compare_metadata(self, compare_metadata: bool) -> Self {
        Self { compare_metadata, ..self }
    }

    /// Stops at the first difference that is found.
    #[must_use]
    pub fn with_first_exit(self, first_exit: bool) -> Self {
        Self { first_exit, ..self }
    }
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self::new()
    }
}
