//! Numbers from text.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use crate::Number;

/// The longest word or header line that is read.
const MAX_LENGTH: usize = 1 << 20;

const DELIMITERS: [u8; 4] = [b',', b'\t', b';', b'|'];

/// Which column of a CSV file to read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// The one with this name in the header, in any letter case if none has it exactly.
    Named(String),
    /// The one at this position, from 0, in a file with no header.
    At(usize),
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
/// Without a `delimiter`, it is the first of comma, tab, semicolon and bar that gives the header a
/// column of that name; a file with no header has commas.
///
/// ```
/// use histo::{Column, read_column};
///
/// let (table, mut sum) = (&b"Path\tSize\n/a,b\t7\n/c\t\n"[..], 0.0);
/// let empty = read_column(table, &Column::Named("size".into()), None, |n| sum += n.to_f64())?;
/// assert_eq!((sum, empty), (7.0, 1));
/// # Ok::<(), histo::ReadError>(())
/// ```
///
/// # Errors
///
/// If `input` fails, the column is not there exactly once, a row has another number of columns than
/// the first, or a cell is no number.
pub fn read_column(
    input: impl Read,
    column: &Column,
    delimiter: Option<u8>,
    mut record: impl FnMut(Number),
) -> Result<u64, ReadError> {
    let (mut input, mut head) = (BufReader::new(input), Vec::new());
    let (delimiter, position) = match column {
        Column::At(position) => (delimiter.unwrap_or(b','), *position),
        Column::Named(name) => {
            let mut start = input.by_ref().take(MAX_LENGTH as u64);
            while without_mark(&head).trim_ascii().is_empty()
                && start.read_until(b'\n', &mut head)? > 0
            {}
            find_column(&head, name, delimiter)?
        }
    };
    let mut rows = rows_of(head.chain(input), delimiter);
    let (mut row, mut width, mut empty) = (csv::ByteRecord::new(), None, 0);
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
        if !is_header {
            parse(cell, line)?.map_or_else(|| empty += 1, &mut record);
        }
    }
    Ok(empty)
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
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// `None` for a blank.
#[inline]
fn parse(word: &[u8], line: u64) -> Result<Option<Number>, ReadError> {
    let word = word.trim_ascii();
    if word.is_empty() {
        return Ok(None);
    }
    if word.len() < 19 && word.iter().all(u8::is_ascii_digit) {
        let integer = word.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        return Ok(Some(integer.into()));
    }
    let number = str::from_utf8(word).ok().and_then(|text| text.parse().ok());
    number.map(Some).ok_or_else(|| not_a_number(line, word))
}

#[cold]
fn not_a_number(line: u64, word: &[u8]) -> ReadError {
    let hint = if word.contains(&b',') { " (write 1234.5, with no comma)" } else { "" };
    ReadError::BadLine { line, reason: format!("{} is not a number{hint}", quoted(word)) }
}

fn quoted(text: &[u8]) -> String {
    let text = text.trim_ascii();
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(200)]))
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
            Self::BadLine { line, reason } => write!(formatter, "line {line}: {reason}"),
        }
    }
}

impl std::error::Error for ReadError {}
