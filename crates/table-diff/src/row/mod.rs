//! The canonical row: one string of bytes for each distinct content, whatever stored it.

mod builder;
mod number;
mod pairs;
mod render;
mod starts;
mod tags;
mod value;

use std::fmt;
use std::str::FromStr;

pub(crate) use builder::Builder;
pub(crate) use pairs::{differing_pairs, pair_up};
pub(crate) use render::{render, render_string};
pub(crate) use starts::{common_length, head};
pub(crate) use value::Encoded;
pub use value::{Fields, Items, NumberType, Value};

use crate::{Error, Result};

/// How deep maps and arrays may nest.
pub(crate) const MAX_DEPTH: usize = 256;

/// A typed document. Two rows are equal exactly when their content is, however it was spelled.
///
/// It parses from JSON with OJAI's type tags, and displays as such.
///
/// ```
/// use table_diff::{NumberType, Row, Value};
///
/// let row: Row = r#"{ "price": 1.50, "_id": "\u0061" }"#.parse()?;
/// assert_eq!(row.to_string(), r#"{"_id":"a","price":1.5}"#);
/// assert_eq!(row.get("price"), Some(Value::Number(NumberType::Untagged, "1.5")));
/// assert_ne!(row, r#"{"_id": "a", "price": {"$decimal": "1.5"}}"#.parse()?);
/// # Ok::<(), table_diff::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Row(Vec<u8>);

impl Row {
    /// A row of these fields, in any order.
    ///
    /// ```
    /// use table_diff::{NumberType, Row, Value};
    ///
    /// let stock = Value::Number(NumberType::Long, "12");
    /// let row = Row::from_fields([("stock", stock), ("_id", Value::String(b"a"))])?;
    /// assert_eq!(row.to_string(), r#"{"_id":"a","stock":{"$numberLong":12}}"#);
    /// assert!(Row::from_fields([("_id", Value::String(b"\xff"))]).is_err());
    /// # Ok::<(), table_diff::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::BadRow`] for a repeated name, a malformed number or a string that is not text.
    pub fn from_fields<'a>(fields: impl IntoIterator<Item = (&'a str, Value<'a>)>) -> Result<Self> {
        let mut builder = Builder::default();
        let map = builder.begin_map();
        for (name, value) in fields {
            if matches!(value, Value::String(bytes) if !is_text(bytes)) {
                let reason =
                    format!("the string in `{name}` is not UTF-8; bytes are `Value::Binary`");
                return Err(Error::BadRow(reason));
            }
            builder.name(name.as_bytes());
            builder.value(value)?;
        }
        builder.end_map(map)?;
        Ok(builder.encoded().to_row())
    }

    /// The fields, in the order of their names' bytes.
    pub fn fields(&self) -> Fields<'_> {
        self.encoded().fields().unwrap_or_default()
    }

    /// The value of a top-level field.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        self.encoded().field(name.as_bytes()).map(Encoded::value)
    }

    pub(crate) fn encoded(&self) -> Encoded<'_> {
        Encoded(&self.0)
    }
}

/// Whether JSON can spell it: UTF-8, in which surrogates may also stand alone.
fn is_text(mut bytes: &[u8]) -> bool {
    while let Err(error) = str::from_utf8(bytes) {
        let [0xed, 0xa0..=0xbf, 0x80..=0xbf, rest @ ..] = &bytes[error.valid_up_to()..] else {
            return false;
        };
        bytes = rest;
    }
    true
}

impl FromStr for Row {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        let mut builder = Builder::default();
        crate::json::parse(json.as_bytes(), &mut builder)?;
        match builder.encoded().value() {
            Value::Map(_) => Ok(builder.encoded().to_row()),
            _ => Err(Error::BadRow("a row must be a JSON object".to_owned())),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.encoded().value().fmt(formatter)
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Row({self})")
    }
}
