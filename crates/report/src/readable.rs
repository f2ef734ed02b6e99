//! Values as people read them.

use crate::{Value, printable};

impl Value {
    /// The value as a terminal shows it.
    ///
    /// ```
    /// assert_eq!(report::Value::Bytes(1536).readable(), "1.5 KiB");
    /// ```
    pub fn readable(&self) -> String {
        match self {
            Self::Null => "-".to_owned(),
            Self::Bool(flag) => flag.to_string(),
            Self::Integer(number) => with_separators(*number),
            Self::Digits(number) => number.to_string(),
            Self::Bytes(size) => in_binary_units(*size),
            Self::Growth(change) => {
                let sign = ["-", "", "+"][(change.signum() + 1) as usize];
                format!("{sign}{}", in_binary_units(change.unsigned_abs()))
            }
            // A small loss must not look like none.
            Self::Float(number) if *number != 0.0 && number.abs() < 0.005 => {
                format!("{number:.1e}")
            }
            Self::Float(number) => format!("{number:.2}"),
            Self::Exact(number) => format!("{number:?}"),
            Self::Text(text) => printable(text),
        }
    }

    /// The value, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) | Self::Digits(number) => Some(number as f64),
            Self::Bytes(size) => Some(size as f64),
            Self::Growth(change) => Some(change as f64),
            Self::Float(number) | Self::Exact(number) => Some(number),
            Self::Null | Self::Bool(_) | Self::Text(_) => None,
        }
    }
}

fn with_separators(number: i128) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (position, digit) in digits.char_indices() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

fn in_binary_units(size: u64) -> String {
    let (mut scaled, mut units) = (size as f64, ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].iter());
    let mut unit = None;
    // Just under 1024, so that nothing is rounded up to "1024.0".
    while scaled >= 1023.95 {
        scaled /= 1024.0;
        unit = units.next();
    }
    unit.map_or_else(|| format!("{size} B"), |unit| format!("{scaled:.1} {unit}"))
}
