use std::fmt;

use crate::row::Encoded;
use crate::{Result, json};

/// A put or a delete of one row, or in HBase its puts and delete markers. It displays as one line of JSON.
///
/// If only some columns were compared, it concerns only those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation<'a> {
    pub(crate) key: &'a str,
    /// The [`fingerprint`] of the row that was compared, if the table had one.
    pub(crate) before: Option<u128>,
    pub(crate) row: Option<&'a str>,
    pub(crate) cells: Option<&'a str>,
}

/// Tells whether a row has changed since it was compared.
pub(crate) fn fingerprint(projection: Encoded<'_>) -> u128 {
    xxhash_rust::xxh3::xxh3_128(projection.0)
}

/// Appends the value of a put's record, with the JSON that `row` appends, or else a delete's.
#[inline]
pub(super) fn write_value(
    before: Option<u128>,
    row: Option<impl FnOnce(&mut Vec<u8>) -> Result<()>>,
    value: &mut Vec<u8>,
) -> Result<()> {
    let opening = if row.is_some() { r#"{"op":"put""# } else { r#"{"op":"delete""# };
    value.extend_from_slice(opening.as_bytes());
    value.extend_from_slice(br#","before":"#);
    if let Some(hash) = before {
        let digit = |half: u8| b"0123456789abcdef"[usize::from(half)];
        let digits = hash.to_be_bytes().map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        [b"\"", digits.as_flattened(), b"\""].iter().for_each(|it| value.extend_from_slice(it));
    } else {
        value.extend_from_slice(b"null");
    }
    if let Some(row) = row {
        value.extend_from_slice(br#","row":"#);
        row(value)?;
    }
    value.push(b'}');
    Ok(())
}

impl<'a> Operation<'a> {
    pub(super) fn new(key: &'a str, before: Option<u128>, row: Option<&'a str>) -> Self {
        Self { key, before, row, cells: None }
    }

    /// In a repair of HBase, the cells to write, as a JSON array.
    pub fn cells(&self) -> Option<&'a str> {
        self.cells
    }

    /// The row's key, as a JSON object with a field for each path.
    pub fn key(&self) -> &'a str {
        self.key
    }

    /// The row to put, as JSON, or `None` for a delete and for [`cells`](Self::cells).
    pub fn row(&self) -> Option<&'a str> {
        self.row
    }

    pub(crate) fn from_record(key: &'a str, value: &'a [u8]) -> Option<Self> {
        let (before, row) = match json::members(value)?[..] {
            [(b"op", br#""put""#), (b"before", before), (b"row", row @ [b'{', ..])] => {
                (before, Some(str::from_utf8(row).ok()?))
            }
            [(b"op", br#""delete""#), (b"before", before)] => (before, None),
            _ => return None,
        };
        let before = match before {
            b"null" => None,
            [b'"', digits @ .., _] => {
                Some(u128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?)
            }
            _ => return None,
        };
        Some(Self::new(key, before, row))
    }
}

impl fmt::Display for Operation<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(cells) = self.cells {
            return write!(formatter, r#"{{"op":"mutate","key":{},"cells":{cells}}}"#, self.key);
        }
        match self.row {
            Some(row) => write!(formatter, r#"{{"op":"put","key":{},"row":{row}}}"#, self.key),
            None => write!(formatter, r#"{{"op":"delete","key":{}}}"#, self.key),
        }
    }
}
