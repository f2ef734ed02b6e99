//! Hive's partition directories, such as `day=2026-03-01`, whose names are fields of every row below.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::json::{self, Member};
use crate::row::{Builder, Encoded, render, render_string};
use crate::{Error, NumberType, Result, Row, Value};

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The fields that a file's directories give its rows. A row's own field of such a name wins.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Vec<(String, String)>", into = "Vec<(String, String)>")]
pub(crate) struct PathFields {
    /// Names and values as text, from the outermost directory in.
    spelled: Vec<(String, String)>,
    values: Row,
}

impl PathFields {
    /// The fields in a path below a table's directory, if there are any.
    pub(super) fn of_directory(relative: &Path) -> Result<Option<Self>> {
        let field = |name: &std::ffi::OsStr| {
            let (name, text) = name.to_str()?.split_once('=')?;
            Some((unescape(name), unescape(text)))
        };
        let spelled: Vec<_> = relative.iter().filter_map(field).collect();
        (!spelled.is_empty()).then(|| Self::new(spelled)).transpose()
    }

    /// As Spark and DuckDB do, this takes plain integers for numbers.
    fn new(spelled: Vec<(String, String)>) -> Result<Self> {
        let values = Row::from_fields(spelled.iter().map(|(name, text)| {
            let value = match text.parse::<i64>() {
                Ok(number) if number.to_string() == *text => {
                    Value::Number(NumberType::Untagged, text)
                }
                _ if text == NULL => Value::Null,
                _ => Value::String(text.as_bytes()),
            };
            (name.as_str(), value)
        }))?;
        Ok(Self { spelled, values })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.spelled.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn values(&self) -> Encoded<'_> {
        self.values.encoded()
    }

    /// The fields of the directory, in a table laid out as this one, where a row belongs.
    pub(crate) fn of_row(&self, json: &[u8]) -> Result<Self> {
        let row: Row = String::from_utf8_lossy(json).parse()?;
        let spell = |name: &str| {
            let text = match row.get(name) {
                Some(Value::Null) => NULL.to_owned(),
                Some(Value::String(text)) => String::from_utf8_lossy(text).into_owned(),
                Some(Value::Number(_, text)) => text.to_owned(),
                Some(flag @ Value::Bool(_)) => flag.to_string(),
                Some(day @ Value::Date(_)) => {
                    day.to_string().split('"').nth(3).unwrap_or(NULL).to_owned()
                }
                _ => return Err(Error::BadRow(format!("its field {name:?} names no partition"))),
            };
            Ok((name.to_owned(), text))
        };
        Self::new(self.names().map(spell).collect::<Result<_>>()?)
    }

    pub(crate) fn directory(&self) -> PathBuf {
        self.spelled
            .iter()
            .map(|(name, text)| format!("{}={}", escape(name), escape(text)))
            .collect()
    }

    /// Writes `row` with the fields that it lacks.
    pub(crate) fn complete(&self, row: Encoded<'_>, output: &mut Builder) -> Result<()> {
        let map = output.begin_map();
        let maps = [row, self.values()].map(|map| map.fields().unwrap_or_default());
        for (name, [own, implied]) in crate::row::pair_up(maps) {
            output.name(name);
            own.or(implied).into_iter().for_each(|value| output.copy(value));
        }
        output.end_plain_map(map)
    }

    /// As [`complete`](Self::complete), for a row as it was written.
    pub(crate) fn complete_json(&self, row: &[u8]) -> Vec<u8> {
        let own = json::members(row).unwrap_or_default();
        let mut row = row.trim_suffix(b"}").to_vec();
        for (name, value) in self.values.fields().iter() {
            if own.iter().all(|(own, _)| *json::unescape(own) != *name) {
                row.extend((!row.trim_ascii_end().ends_with(b"{")).then_some(b','));
                render_string(name, &mut row);
                row.push(b':');
                render(value, &mut row);
            }
        }
        row.push(b'}');
        row
    }

    /// A row without the fields that its directories give it.
    pub(crate) fn strip_json(&self, row: &[u8]) -> Vec<u8> {
        let is_implied = |name: &[u8], value: &[u8]| {
            self.values().field(&json::unescape(name)).is_some_and(|implied| {
                let mut own = Builder::default();
                json::parse(value, &mut own).is_ok() && own.encoded() == implied
            })
        };
        let kept = json::members(row)
            .into_iter()
            .flatten()
            .filter(|(name, value)| !is_implied(name, value));
        let kept: Vec<_> =
            kept.map(|(name, value)| Member { name, value: Cow::Borrowed(value) }).collect();
        json::write_object(&kept)
    }
}

impl TryFrom<Vec<(String, String)>> for PathFields {
    type Error = Error;

    fn try_from(spelled: Vec<(String, String)>) -> Result<Self> {
        Self::new(spelled)
    }
}

impl From<PathFields> for Vec<(String, String)> {
    fn from(fields: PathFields) -> Self {
        fields.spelled
    }
}

fn unescape(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The characters that Hive escapes. They include all that could lead out of the directory.
fn escape(text: &str) -> String {
    let is_special =
        |letter: char| letter.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(letter);
    let spell = |letter: char| {
        if is_special(letter) { format!("%{:02X}", u32::from(letter)) } else { letter.into() }
    };
    text.chars().map(spell).collect()
}
