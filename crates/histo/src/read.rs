//! Numbers from text.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use crate::decimal::{CellReader, quoted};
use crate::{DecimalMark, Number};

/// The longest word or header line that is read.
const MAX_LENGTH: usize = 1 << 20;

const DELIMITERS: [u8; 4] = *b",\t;|";

/// Which column of a CSV file to read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// The one with this name in the header, in any letter case if none has it exactly.
    Named(String),
    /// The one at this position, from 0, in a file with no header.
    At(usize),
}

/// How a CSV file is written. By default that is learnt from the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CsvOptions {
    delimiter: Option<u8>,
    decimal_mark: Option<DecimalMark>,
}

impl CsvOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Parts the columns at this byte. By default it is the first of comma, tab, semicolon and bar
    /// that gives the header a column of the wanted name; a file with no header has commas.
    #[must_use]
    pub fn with_delimiter(self, delimiter: impl Into<Option<u8>>) -> Self {
        Self { delimiter: delimiter.into(), ..self }
    }

    /// Says what stands before a fraction. By default the first cell with only one reading decides,
    /// such as `0,5` or `1.234.567`. `3.000` counts as such a cell unless the delimiter is a
    /// semicolon, which goes with decimal commas.
    #[must_use]
    pub fn with_decimal_mark(self, mark: impl Into<Option<DecimalMark>>) -> Self {
        Self { decimal_mark: mark.into(), ..self }
    }
}

/// Why numbers could not be read. The caller adds the file's name.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReadError {
    /// The reader failed.
    Io(io::Error),
    /// The text is not as expected.
    BadLine {
        /// Its number, from 1.
        line: u64,
        /// What is wrong with it.
        reason: String,
    },
    /// A cell such as `3.000` has two readings, and no other shows the [`DecimalMark`].
    Ambiguous {
        /// Its line's number, from 1.
        line: u64,
        /// The cell and its readings.
        reason: String,
    },
}

/// Passes each number in `input` to `record`. White space parts them.
///
/// ```
/// let mut sum = 0.0;
/// histo::read_numbers(&b"1 2.5\r\n\r\n-1e3\n"[..], |number| sum += number.to_f64())?;
/// assert_eq!(sum, -996.5);
/// # Ok::<(), histo::ReadError>(())
/// ```
///
/// # Errors
///
/// If `input` fails, or a word is no number.
pub fn read_numbers(mut input: impl Read, mut record: impl FnMut(Number)) -> Result<(), ReadError> {
    let (mut text, mut line, mut is_first) = (Vec::new(), 1, true);
    loop {
        let is_last = input.by_ref().take(MAX_LENGTH as u64).read_to_end(&mut text)? == 0;
        let whole = match text.iter().rposition(u8::is_ascii_whitespace) {
            _ if is_last => text.len(),
            Some(space) => space + 1,
            None if text.len() > MAX_LENGTH => return Err(not_a_number(line, &text)),
            None => continue,
        };
        let words = if std::mem::take(&mut is_first) {
            without_mark(&text[..whole])
        } else {
            &text[..whole]
        };
        for word in words.split_inclusive(u8::is_ascii_whitespace) {
            parse(word, line)?.into_iter().for_each(&mut record);
            line += u64::from(word.ends_with(b"\n"));
        }
        if is_last {
            return Ok(());
        }
        text.drain(..whole);
    }
}

/// Passes each number in a column of CSV to `record`, and says how many of its cells were empty.
///
/// ```
/// use histo::{Column, CsvOptions, read_column};
///
/// let (table, mut sum) = (&b"Path\tSize\n/a,b\t7\n/c\t\n"[..], 0.0);
/// let column = Column::Named("size".into());
/// let empty = read_column(table, &column, |size| sum += size.to_f64(), &CsvOptions::new())?;
/// assert_eq!((sum, empty), (7.0, 1));
/// # Ok::<(), histo::ReadError>(())
/// ```
///
/// # Errors
///
/// If `input` fails, the column is not there exactly once, a row has another number of columns than
/// the first, a cell is no number or is [ambiguous](ReadError::Ambiguous), or the last row is a
/// spreadsheet's total.
pub fn read_column(
    input: impl Read,
    column: &Column,
    mut record: impl FnMut(Number),
    options: &CsvOptions,
) -> Result<u64, ReadError> {
    let (mut input, mut head) = (BufReader::new(input), Vec::new());
    let (delimiter, position) = match column {
        Column::At(position) => (options.delimiter.unwrap_or(b','), *position),
        Column::Named(name) => {
            let mut start = input.by_ref().take(MAX_LENGTH as u64);
            while without_mark(&head).trim_ascii().is_empty()
                && start.read_until(b'\n', &mut head)? > 0
            {}
            find_column(&head, name, options.delimiter)?
        }
    };
    let mut rows = rows_of(head.chain(input), delimiter);
    let (mut row, mut width, mut empty) = (csv::ByteRecord::new(), None, 0);
    let mut cells = CellReader::new(options.decimal_mark, delimiter == b';');
    let (mut sum, mut last, mut total_line) = (0.0, 0.0, None);
    let mut record = |number: Number| {
        (sum, last) = (sum + last, number.to_f64());
        record(number);
    };
    while rows.read_byte_record(&mut row).map_err(io::Error::from)? {
        let line = row.position().map_or(0, csv::Position::line);
        if is_blank(&row) {
            continue;
        }
        let is_header = width.is_none() && matches!(column, Column::Named(_));
        let width = *width.get_or_insert(row.len());
        // A row of another width has shifted columns, as after a decimal comma.
        let Some(cell) = row.get(position).filter(|_| row.len() == width) else {
            let reason = format!("it has {} columns, not {}", row.len(), width.max(position + 1));
            return Err(ReadError::BadLine { line, reason });
        };
        total_line = is_called_total(&row[0]).then_some(line);
        match cell.trim_ascii() {
            _ if is_header => {}
            [] => empty += 1,
            cell => match only_digits(cell).filter(|_| cells.is_up_to_date()) {
                Some(number) => record(number),
                None => {
                    let text = str::from_utf8(cell).map_err(|_| not_a_number(line, cell))?;
                    cells.read(text, line, &mut record)?;
                }
            },
        }
    }
    cells.finish()?;
    match total_line.filter(|_| sum != 0.0 && (last / sum - 1.0).abs() < 1e-6) {
        Some(line) => {
            let reason = "it is the total of the other rows; remove it".into();
            Err(ReadError::BadLine { line, reason })
        }
        None => Ok(empty),
    }
}

#[inline]
fn is_called_total(cell: &[u8]) -> bool {
    ["total", "grand total", "sum"].iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

fn rows_of<R: Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    builder.from_reader(input)
}

fn is_blank(row: &csv::ByteRecord) -> bool {
    row.as_slice().trim_ascii().is_empty()
}

/// The delimiter, and the position of the column called `name`.
fn find_column(head: &[u8], name: &str, delimiter: Option<u8>) -> Result<(u8, usize), ReadError> {
    let line = head.split_inclusive(|&byte| byte == b'\n').count().max(1) as u64;
    let head = without_mark(head);
    for &delimiter in delimiter.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref) {
        let mut rows = rows_of(head, delimiter).into_byte_records().flatten();
        let header = rows.find(|row| !is_blank(row)).unwrap_or_default();
        let names: Vec<_> =
            header.iter().map(|cell| String::from_utf8_lossy(cell.trim_ascii())).collect();
        let mut found: Vec<_> = (0..names.len()).filter(|&at| names[at] == name).collect();
        if found.is_empty() {
            found.extend(
                (0..names.len()).filter(|&at| names[at].to_lowercase() == name.to_lowercase()),
            );
        }
        match found[..] {
            [] => {}
            [position] => return Ok((delimiter, position)),
            _ => {
                return Err(ReadError::BadLine {
                    line,
                    reason: format!("two columns are called {name}"),
                });
            }
        }
    }
    let reason = format!("no column is called {name} in the header {}", quoted(head));
    Err(ReadError::BadLine { line, reason })
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.trim_prefix("\u{feff}".as_bytes())
}

/// `None` for a blank.
#[inline]
fn parse(word: &[u8], line: u64) -> Result<Option<Number>, ReadError> {
    let word = word.trim_ascii();
    if word.is_empty() {
        return Ok(None);
    }
    let number = only_digits(word).or_else(|| str::from_utf8(word).ok()?.parse().ok());
    number.map(Some).ok_or_else(|| not_a_number(line, word))
}

/// The common case, for a word that is not empty. Under 19 digits cannot overflow.
#[inline]
fn only_digits(word: &[u8]) -> Option<Number> {
    (word.len() < 19 && word.iter().all(u8::is_ascii_digit))
        .then(|| word.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')).into())
}

#[cold]
fn not_a_number(line: u64, word: &[u8]) -> ReadError {
    let hint = if word.contains(&b',') { " (write 1234.5, with no comma)" } else { "" };
    ReadError::BadLine { line, reason: format!("{} is not a number{hint}", quoted(word)) }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(formatter),
            Self::BadLine { line, reason } | Self::Ambiguous { line, reason } => {
                write!(formatter, "line {line}: {reason}")
            }
        }
    }
}

impl std::error::Error for ReadError {}
