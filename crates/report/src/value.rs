/// One cell of a table. Terminals get readable numbers; the other formats get plain ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value: `null` in JSON, empty in CSV and TSV, `-` in a terminal.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A count, with thousands separators in a terminal.
    Integer(i128),
    /// A whole number that may be a year or an id, so it has no separators anywhere.
    Digits(i128),
    /// A size, in binary units in a terminal.
    Bytes(u64),
    /// A change of size, with its sign and in binary units in a terminal.
    Growth(i64),
    /// A fraction, with two decimals in a terminal. JSON has `null` for one that is not finite.
    Float(f64),
    /// A fraction with all its digits everywhere. JSON has text for one that is not finite.
    Exact(f64),
    /// Any text.
    Text(String),
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            fn from(number: $integer) -> Self {
                Self::Integer(number as i128)
            }
        }
    )*};
}
from_integers!(u8, u16, u32, u64, usize, i32, i64, i128);

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
