use std::fmt;
use std::str::FromStr;

use super::FieldPath;
use crate::row::{Builder, Encoded, Items, Row, render, render_string};
use crate::{Error, Result};

/// The fields that identify a row: `_id` by default.
///
/// Keys compare as all values do, so `1` is `1.0` but not `"1"`. A null counts as missing.
///
/// ```
/// let key: table_diff::Key = "region,order.number".parse()?;
/// assert_eq!(key.fields().len(), 2);
/// assert_eq!(key.to_string(), "region,order.number");
/// # Ok::<(), table_diff::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Vec<FieldPath>", into = "Vec<FieldPath>")]
pub struct Key {
    fields: Vec<FieldPath>,
    /// What stands before each field's value in a description.
    openings: Vec<Vec<u8>>,
}

impl Key {
    fn new(fields: Vec<FieldPath>) -> Self {
        let opening = |(position, path): (usize, &FieldPath)| {
            let mut json = vec![if position == 0 { b'{' } else { b',' }];
            render_string(path.to_string().as_bytes(), &mut json);
            json.push(b':');
            json
        };
        Self { openings: fields.iter().enumerate().map(opening).collect(), fields }
    }

    /// The fields, in the order given.
    pub fn fields(&self) -> &[FieldPath] {
        &self.fields
    }

    /// Adds the key's values in `row` to `values`.
    pub(crate) fn extract(&self, row: Encoded<'_>, values: &mut Builder) -> Result<()> {
        self.fields.iter().try_for_each(|path| Self::require(path, path.find(row), values))
    }

    pub(crate) fn require(
        path: &FieldPath,
        value: Option<Encoded<'_>>,
        values: &mut Builder,
    ) -> Result<()> {
        let missing = || Error::BadRow(format!("the key field `{path}` is missing or null"));
        values.copy(value.filter(|value| !value.is_null()).ok_or_else(missing)?);
        Ok(())
    }

    /// The `values` of a key as a JSON object with a field for each path.
    pub(crate) fn describe(&self, values: &[u8]) -> String {
        let mut json = Vec::with_capacity(64);
        self.write_description(values, &mut json);
        String::from_utf8_lossy_owned(json)
    }

    /// Appends what [`describe`](Self::describe) gives.
    pub(crate) fn write_description(&self, values: &[u8], json: &mut Vec<u8>) {
        for (opening, value) in self.openings.iter().zip(Items::new(values).iter()) {
            json.extend_from_slice(opening);
            render(value, json);
        }
        json.push(b'}');
    }

    /// The inverse of [`describe`](Self::describe).
    pub(crate) fn values_of(&self, description: &str) -> Result<Vec<u8>> {
        let (row, mut values) = (description.parse::<Row>()?, Builder::default());
        for path in &self.fields {
            Self::require(path, row.encoded().field(path.to_string().as_bytes()), &mut values)?;
        }
        Ok(values.bytes().to_vec())
    }
}

impl Default for Key {
    fn default() -> Self {
        Self::new(vec![FieldPath::new(["_id"])])
    }
}

impl TryFrom<Vec<FieldPath>> for Key {
    type Error = Error;

    fn try_from(fields: Vec<FieldPath>) -> Result<Self> {
        let refuse = |path: &FieldPath, reason| Error::BadPath { path: path.to_string(), reason };
        if fields.is_empty() || fields.contains(&FieldPath::default()) {
            return Err(refuse(&FieldPath::default(), "is empty, so it cannot be a key"));
        }
        match fields.iter().enumerate().find(|(position, path)| fields[..*position].contains(path))
        {
            Some((_, path)) => Err(refuse(path, "is in the key twice")),
            None => Ok(Self::new(fields)),
        }
    }
}

impl From<Key> for Vec<FieldPath> {
    fn from(key: Key) -> Self {
        key.fields
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Key").field(&self.fields).finish()
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        FieldPath::parse_list(list)?.try_into()
    }
}

/// The paths with commas between them, as they are parsed.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&Vec::from_iter(self.fields.iter().map(FieldPath::to_string)).join(","))
    }
}
