use std::fmt::{self, Write};
use std::str::{Chars, FromStr};

use crate::row::{Encoded, MAX_DEPTH};
use crate::{Error, Result};

/// The way to a field through nested maps, in OJAI's syntax: `address.city`.
///
/// A name that holds a dot, comma or bracket goes in backticks or double quotes. The empty path
/// stands for the whole row, which is the path of the default family.
///
/// ```
/// use table_diff::FieldPath;
///
/// let paths = FieldPath::parse_list(",address.city,`a.b`")?;
/// assert_eq!(paths[1].names(), ["address", "city"]);
/// assert_eq!(paths[2].names(), ["a.b"]);
/// assert!(paths[0].names().is_empty());
/// # Ok::<(), table_diff::Error>(())
/// ```
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(try_from = "String", into = "String")]
pub struct FieldPath(Vec<String>);

impl FieldPath {
    /// The path through these names, taken literally.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }

    /// Parses paths with commas between them. Spaces around a name are left out.
    ///
    /// # Errors
    ///
    /// [`Error::BadPath`] if one is malformed.
    pub fn parse_list(list: &str) -> Result<Vec<Self>> {
        let refuse = |reason| Error::BadPath { path: list.to_owned(), reason };
        let (mut letters, mut paths, mut names) = (list.chars(), Vec::new(), Vec::new());
        loop {
            let (name, ending) = parse_name(&mut letters).map_err(refuse)?;
            match name {
                Some(_) if names.len() == MAX_DEPTH => return Err(refuse("has too many names")),
                Some(name) => names.push(name),
                None if names.is_empty() && ending != Some('.') => {}
                None => return Err(refuse("has an empty name")),
            }
            if ending != Some('.') {
                paths.push(Self(std::mem::take(&mut names)));
            }
            if ending.is_none() {
                return Ok(paths);
            }
        }
    }

    /// The names, from the outermost in.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub(crate) fn find<'a>(&self, row: Encoded<'a>) -> Option<Encoded<'a>> {
        self.find_in_first(row.field(self.0.first()?.as_bytes())?)
    }

    /// Goes on from the value of the first name.
    pub(crate) fn find_in_first<'a>(&self, first: Encoded<'a>) -> Option<Encoded<'a>> {
        self.0.iter().skip(1).try_fold(first, |map, name| map.field(name.as_bytes()))
    }
}

/// The next name, if there is one, and the dot or comma that ends it.
fn parse_name(letters: &mut Chars<'_>) -> Result<(Option<String>, Option<char>), &'static str> {
    *letters = letters.as_str().trim_start().chars();
    let quote = letters.as_str().starts_with(['`', '"']).then(|| letters.next()).flatten();
    let mut name = String::new();
    loop {
        match (letters.next(), quote) {
            (Some('\\'), _) => name.push(parse_escape(letters).ok_or("has a bad escape")?),
            (None, Some(_)) => return Err("has a quote that is not closed"),
            (Some(letter), Some(quote)) if letter == quote => {
                return match letters.find(|letter| !letter.is_whitespace()) {
                    ending @ (None | Some('.' | ',')) => Ok((Some(name), ending)),
                    Some(_) => Err("has text after a closing quote"),
                };
            }
            (Some('[' | ']'), None) => return Err("has an array index, which is not supported"),
            (ending @ (None | Some('.' | ',')), None) => {
                name.truncate(name.trim_end().len());
                return Ok((Some(name).filter(|name| !name.is_empty()), ending));
            }
            (Some(letter), _) => name.push(letter),
        }
    }
}

fn parse_escape(letters: &mut Chars<'_>) -> Option<char> {
    Some(match letters.next()? {
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => {
            u32::from_str_radix(&letters.take(4).collect::<String>(), 16).ok()?.try_into().ok()?
        }
        other => other.is_ascii_punctuation().then_some(other)?,
    })
}

impl FromStr for FieldPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let reason = "has a comma outside quotes";
        let only = <[Self; 1]>::try_from(Self::parse_list(text)?);
        only.map(|[path]| path).map_err(|_| Error::BadPath { path: text.to_owned(), reason })
    }
}

impl TryFrom<String> for FieldPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<FieldPath> for String {
    fn from(path: FieldPath) -> Self {
        path.to_string()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |letter: char| letter.is_alphanumeric() || "_-$@".contains(letter);
        for (position, name) in self.0.iter().enumerate() {
            let quote = if !name.is_empty() && name.chars().all(is_plain) { "" } else { "`" };
            write!(formatter, "{}{quote}", if position > 0 { "." } else { "" })?;
            for letter in name.chars() {
                match letter {
                    '`' | '\\' => write!(formatter, "\\{letter}")?,
                    _ if letter.is_control() => write!(formatter, "\\u{:04x}", u32::from(letter))?,
                    _ => formatter.write_char(letter)?,
                }
            }
            formatter.write_str(quote)?;
        }
        Ok(())
    }
}
