use std::io::{self, BufWriter, ErrorKind, Write};

use crate::{Table, Value};

/// How a table is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns with readable numbers. Control characters are escaped.
    #[default]
    Table,
    /// An array with an object for each row. Text is exact.
    Json,
    /// RFC 4180 with a header. Text that a spreadsheet would run as a formula gets a leading `'`.
    Csv,
    /// As [`Csv`](Self::Csv), with tabs between the fields.
    Tsv,
    /// Prometheus's text format. It holds [`Metrics`](crate::Metrics), and a table is refused.
    Prometheus,
}

impl Format {
    /// The usual ending of a file in this format, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Table => "txt",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Prometheus => "prom",
        }
    }
}

/// Writes rows as they come, for results too long to hold.
///
/// [`Format::Table`] does hold them until the end, to align the columns.
///
/// ```
/// use report::{Format, RowWriter};
///
/// let mut text = Vec::new();
/// let mut writer = RowWriter::new(Format::Json, ["host"], &mut text)?;
/// writer.write(&["cp1".into()])?;
/// writer.finish()?;
/// assert_eq!(text, b"[\n{\"host\":\"cp1\"}\n]\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct RowWriter<W: Write>(Sink<W>);

enum Sink<W: Write> {
    Terminal { table: Table, output: W },
    Json { columns: Vec<String>, is_first: bool, output: BufWriter<W> },
    Delimited(Box<csv::Writer<W>>),
}

impl<W: Write> RowWriter<W> {
    /// Starts a table with these columns.
    pub fn new(
        format: Format,
        columns: impl IntoIterator<Item = impl Into<String>>,
        output: W,
    ) -> io::Result<Self> {
        let table = Table::new(columns);
        Ok(Self(match format {
            Format::Table => Sink::Terminal { table, output },
            Format::Prometheus => {
                return Err(io::Error::new(ErrorKind::InvalidInput, "a table is no metric"));
            }
            Format::Json => {
                let mut output = BufWriter::new(output);
                output.write_all(b"[")?;
                Sink::Json { columns: table.columns, is_first: true, output }
            }
            Format::Csv | Format::Tsv => {
                let delimiter = if format == Format::Csv { b',' } else { b'\t' };
                let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(output);
                let header = table.columns.iter().map(|name| inert(name));
                writer.write_record(header).map_err(into_io)?;
                Sink::Delimited(Box::new(writer))
            }
        }))
    }

    /// Writes a row, which must have one value for each column.
    pub fn write(&mut self, row: &[Value]) -> io::Result<()> {
        match &mut self.0 {
            Sink::Terminal { table, .. } => {
                table.push(row.iter().cloned());
                Ok(())
            }
            Sink::Json { columns, is_first, output } => {
                output.write_all(if std::mem::take(is_first) { b"\n{" } else { b",\n{" })?;
                for (position, (name, value)) in columns.iter().zip(row).enumerate() {
                    output.write_all(if position == 0 { b"" } else { b"," })?;
                    serde_json::to_writer(&mut *output, name)?;
                    output.write_all(b":")?;
                    write_json(value, output)?;
                }
                output.write_all(b"}")
            }
            Sink::Delimited(writer) => writer.write_record(row.iter().map(field)).map_err(into_io),
        }
    }

    /// Ends the table and flushes it.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Sink::Terminal { table, output } => crate::terminal::write(&table, output),
            Sink::Json { is_first, mut output, .. } => {
                output.write_all(if is_first { b"]\n" } else { b"\n]\n" })?;
                output.flush()
            }
            Sink::Delimited(mut writer) => writer.flush(),
        }
    }
}

fn write_json(value: &Value, output: &mut impl Write) -> io::Result<()> {
    match value {
        Value::Null => output.write_all(b"null"),
        Value::Exact(number) if !number.is_finite() => write!(output, "\"{number}\""),
        Value::Float(number) => Ok(serde_json::to_writer(output, number)?),
        Value::Text(text) => Ok(serde_json::to_writer(output, text)?),
        other => output.write_all(field(other).as_bytes()),
    }
}

fn field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => flag.to_string(),
        Value::Integer(number) | Value::Digits(number) => number.to_string(),
        Value::Bytes(size) => size.to_string(),
        Value::Growth(change) => change.to_string(),
        Value::Float(number) | Value::Exact(number) => format!("{number:?}"),
        Value::Text(text) => inert(text),
    }
}

/// Keeps a spreadsheet from reading `text` as a formula.
fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// Keeps the kind of an I/O error, by which callers know a closed pipe.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
