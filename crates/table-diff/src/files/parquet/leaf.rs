//! What the bytes of one Parquet value mean.

use std::fmt;

use arrow_buffer::i256;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::schema::types::ColumnDescriptor;

use crate::row::Builder;
use crate::{NumberType, Result, Value};

const NANOS_PER_DAY: i128 = 86_400_000_000_000;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
const MOST_DECIMAL_DIGITS: u32 = 76;

/// The type of a column that has no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Leaf {
    /// The bytes of each value, if that is fixed.
    pub(super) width: Option<usize>,
    meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
enum Meaning {
    Null,
    Bool,
    Integer { bits: u32, is_signed: bool },
    Float,
    Decimal { precision: u32, scale: u32, is_big_endian: bool },
    Text,
    Uuid,
    Binary,
    Date,
    Time { digits: u32 },
    Timestamp { digits: u32, is_utc: bool },
    Int96,
}

impl Leaf {
    /// `None` for a decimal that is too wide.
    pub(super) fn of(column: &ColumnDescriptor) -> Option<Self> {
        use {ConvertedType as Old, LogicalType as New};
        let physical = column.physical_type();
        let width = match physical {
            Physical::BOOLEAN => Some(1),
            Physical::INT32 | Physical::FLOAT => Some(4),
            Physical::INT64 | Physical::DOUBLE => Some(8),
            Physical::INT96 => Some(12),
            Physical::FIXED_LEN_BYTE_ARRAY => Some(column.type_length() as usize),
            Physical::BYTE_ARRAY => None,
        };
        let digits = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 3,
            TimeUnit::MICROS => 6,
            TimeUnit::NANOS => 9,
        };
        let integer = |bits, is_signed| Meaning::Integer { bits, is_signed };
        let meaning = match (column.logical_type_ref(), column.converted_type(), physical) {
            (Some(New::Unknown), ..) => Meaning::Null,
            (Some(New::Uuid), ..) => Meaning::Uuid,
            (Some(New::Time(time)), ..) => Meaning::Time { digits: digits(&time.unit) },
            (Some(New::Timestamp(time)), ..) => {
                Meaning::Timestamp { digits: digits(&time.unit), is_utc: time.is_adjusted_to_u_t_c }
            }
            (_, Old::UTF8 | Old::ENUM | Old::JSON, _) => Meaning::Text,
            (_, Old::DECIMAL, _) => Meaning::Decimal {
                precision: Some(column.type_precision() as u32)
                    .filter(|&it| it <= MOST_DECIMAL_DIGITS)?,
                scale: column.type_scale() as u32,
                is_big_endian: !matches!(physical, Physical::INT32 | Physical::INT64),
            },
            (_, Old::DATE, _) => Meaning::Date,
            (_, Old::TIME_MILLIS, _) => Meaning::Time { digits: 3 },
            (_, Old::TIME_MICROS, _) => Meaning::Time { digits: 6 },
            (_, Old::TIMESTAMP_MILLIS, _) => Meaning::Timestamp { digits: 3, is_utc: true },
            (_, Old::TIMESTAMP_MICROS, _) => Meaning::Timestamp { digits: 6, is_utc: true },
            (_, old @ (Old::INT_8 | Old::UINT_8), _) => integer(8, old == Old::INT_8),
            (_, old @ (Old::INT_16 | Old::UINT_16), _) => integer(16, old == Old::INT_16),
            (_, old, Physical::INT32) => integer(32, old != Old::UINT_32),
            (_, old, Physical::INT64) => integer(64, old != Old::UINT_64),
            (.., Physical::BOOLEAN) => Meaning::Bool,
            (.., Physical::FLOAT | Physical::DOUBLE) => Meaning::Float,
            (.., Physical::INT96) => Meaning::Int96,
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Meaning::Binary,
        };
        Some(Self { width, meaning })
    }

    pub(super) fn is_text(self) -> bool {
        self.meaning == Meaning::Text
    }

    /// Adds the value that `bytes` stand for to `output`.
    #[inline(always)]
    pub(super) fn decode(self, bytes: &[u8], output: &mut Builder) -> Result<()> {
        if self.is_text() && bytes.is_ascii() {
            output.string(bytes);
            return Ok(());
        }
        self.decode_any(bytes, output)
    }

    fn decode_any(self, bytes: &[u8], output: &mut Builder) -> Result<()> {
        let nanos = |digits: u32| i128::from(signed(bytes)) * 10_i128.pow(9 - digits);
        match self.meaning {
            Meaning::Text if str::from_utf8(bytes).is_ok() => output.string(bytes),
            Meaning::Integer { is_signed: true, .. } => output.integer(signed(bytes)),
            Meaning::Integer { .. } => {
                output.integer(signed(bytes) as u64 & u64::MAX >> (64 - 8 * bytes.len()))
            }
            Meaning::Null => output.value(Value::Null)?,
            Meaning::Bool => output.value(Value::Bool(bytes != [0]))?,
            Meaning::Float => decode_float(bytes, output)?,
            Meaning::Decimal { scale, is_big_endian, .. } if bytes.len() <= size_of::<i256>() => {
                let unscaled = if is_big_endian { big_endian(bytes) } else { signed(bytes).into() };
                output.number(NumberType::Untagged, format!("{unscaled}e-{scale}").as_bytes())?;
            }
            Meaning::Uuid => output.string(spell_uuid(bytes).as_bytes()),
            Meaning::Date => output.value(Value::Date(signed(bytes) as i32))?,
            Meaning::Time { digits } => output.value(Value::Time(nanos(digits)))?,
            Meaning::Timestamp { digits, .. } => output.value(Value::Timestamp(nanos(digits)))?,
            Meaning::Int96 => {
                let (nanos, day) = bytes.split_at(8);
                let days = i128::from(signed(day)) - JULIAN_DAY_OF_1970;
                output.value(Value::Timestamp(days * NANOS_PER_DAY + i128::from(signed(nanos))))?;
            }
            Meaning::Text | Meaning::Binary | Meaning::Decimal { .. } => {
                output.value(Value::Binary(bytes))?;
            }
        }
        Ok(())
    }

    /// The bytes that come nearest to `value`. Only decoding them tells whether they are exact.
    pub(super) fn encode(self, value: Value<'_>) -> Option<Vec<u8>> {
        let little = |count: i128| Some(count.to_le_bytes().get(..self.width?)?.to_vec());
        let bytes = match (self.meaning, value) {
            (Meaning::Bool, Value::Bool(flag)) => vec![flag.into()],
            (Meaning::Integer { bits, is_signed }, Value::Number(_, text)) => {
                let least = if is_signed { -1 << (bits - 1) } else { 0 };
                little(text.parse().ok().filter(|it| (least..least + (1 << bits)).contains(it))?)?
            }
            (Meaning::Float, Value::Number(_, text)) if self.width == Some(4) => {
                text.parse::<f32>().ok()?.to_le_bytes().into()
            }
            (Meaning::Float, Value::Number(_, text)) => {
                text.parse::<f64>().ok()?.to_le_bytes().into()
            }
            (Meaning::Decimal { precision, scale, is_big_endian }, Value::Number(_, text)) => {
                let bytes = unscaled(text, precision, scale)?.to_le_bytes();
                let mut bytes =
                    bytes.get(..self.width.unwrap_or(precision as usize * 5 / 12 + 1))?.to_vec();
                if is_big_endian {
                    bytes.reverse();
                }
                bytes
            }
            (Meaning::Text, Value::String(bytes)) => bytes.to_vec(),
            (Meaning::Text | Meaning::Binary, Value::Binary(bytes)) => bytes.to_vec(),
            (Meaning::Uuid, Value::String(text)) => {
                let digits = str::from_utf8(text).ok()?.replace('-', "");
                u128::from_str_radix(&digits, 16).ok()?.to_be_bytes().into()
            }
            (Meaning::Date, Value::Date(days)) => little(days.into())?,
            (Meaning::Time { digits }, Value::Time(nanos))
            | (Meaning::Timestamp { digits, .. }, Value::Timestamp(nanos)) => {
                little(nanos / 10_i128.pow(9 - digits))?
            }
            (Meaning::Int96, Value::Timestamp(nanos)) => {
                let day = nanos.div_euclid(NANOS_PER_DAY) + JULIAN_DAY_OF_1970;
                little(day << 64 | nanos.rem_euclid(NANOS_PER_DAY))?
            }
            _ => return None,
        };
        self.width.is_none_or(|width| width == bytes.len()).then_some(bytes)
    }
}

/// An INT32 or INT64.
#[inline]
fn signed(bytes: &[u8]) -> i64 {
    let narrow = |_| bytes.try_into().map_or(0, i32::from_le_bytes).into();
    bytes.try_into().map_or_else(narrow, i64::from_le_bytes)
}

fn big_endian(bytes: &[u8]) -> i256 {
    let mut wide = [if matches!(bytes, [0x80..=0xff, ..]) { 0xff } else { 0 }; size_of::<i256>()];
    wide[size_of::<i256>() - bytes.len()..].copy_from_slice(bytes);
    i256::from_be_bytes(wide)
}

/// A float is the shortest decimal that reads back as it, which is what JSON writers print.
fn decode_float(bytes: &[u8], output: &mut Builder) -> Result<()> {
    let (bits, mut buffer) = (signed(bytes), zmij::Buffer::new());
    let text = match bytes.len() {
        4 => buffer.format(f32::from_bits(bits as u32)),
        _ => buffer.format(f64::from_bits(bits as u64)),
    };
    let text = match text {
        "inf" => "Infinity",
        "-inf" => "-Infinity",
        text => text,
    };
    output.number(NumberType::Untagged, text.as_bytes())
}

/// The number in `text` times ten to the `scale`, if that is whole and has at most `precision` digits.
fn unscaled(text: &str, precision: u32, scale: u32) -> Option<i256> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + i64::from(scale) - fraction.len() as i64;
    let power = |exponent| i256::from(10).checked_pow(exponent);
    let digits = [whole, fraction].concat().parse::<i256>().ok()?;
    let unscaled = digits.checked_mul(power(zeros.try_into().ok()?)?)?;
    (unscaled.checked_abs()? < power(precision)?).then_some(unscaled)
}

fn spell_uuid(bytes: &[u8]) -> String {
    let mut text = format!("{:032x}", bytes.try_into().map_or(0, u128::from_be_bytes));
    [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
    text
}

impl fmt::Display for Leaf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.meaning {
            Meaning::Null => write!(formatter, "null"),
            Meaning::Bool => write!(formatter, "boolean"),
            Meaning::Integer { bits, is_signed: true } => write!(formatter, "int{bits}"),
            Meaning::Integer { bits, .. } => write!(formatter, "uint{bits}"),
            Meaning::Float if self.width == Some(4) => write!(formatter, "float"),
            Meaning::Float => write!(formatter, "double"),
            Meaning::Decimal { precision, scale, .. } => {
                write!(formatter, "decimal({precision},{scale})")
            }
            Meaning::Text => write!(formatter, "string"),
            Meaning::Uuid => write!(formatter, "uuid"),
            Meaning::Binary => write!(formatter, "binary"),
            Meaning::Date => write!(formatter, "date"),
            Meaning::Time { digits } => write!(formatter, "time({digits})"),
            Meaning::Timestamp { digits, is_utc: true } => {
                write!(formatter, "timestamp({digits},UTC)")
            }
            Meaning::Timestamp { digits, .. } => write!(formatter, "timestamp({digits})"),
            Meaning::Int96 => write!(formatter, "timestamp(INT96)"),
        }
    }
}
