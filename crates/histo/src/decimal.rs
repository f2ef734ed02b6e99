//! Numbers as spreadsheets write them, with a decimal point or comma and with groups of thousands.

use crate::{Number, ReadError};

/// How many cells may wait for one that shows the decimal mark.
const MAX_WAITING: usize = 1 << 20;

/// What parts groups of thousands whatever the decimal mark is.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// What stands before the fraction. The other of the two may part the thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecimalMark {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

/// Reads the cells of one column, and learns its decimal mark from the first cell that shows it.
pub(crate) struct CellReader {
    mark: Option<DecimalMark>,
    /// Whether `3.000` may be three thousand although no cell has had a comma.
    doubts_points: bool,
    /// Each cell by a point and by a comma, from the first for which those differ.
    waiting: Vec<[Number; 2]>,
    /// The line of that first cell, and its text.
    first_waiting: (u64, String),
}

impl DecimalMark {
    #[inline]
    fn read(self, text: &str) -> Option<Number> {
        match self {
            Self::Point => text.parse().ok().or_else(|| read_grouped(text, '.', ',')),
            Self::Comma => read_grouped(text, ',', '.'),
        }
    }
}

impl CellReader {
    pub(crate) fn new(mark: Option<DecimalMark>, doubts_points: bool) -> Self {
        Self { mark, doubts_points, waiting: Vec::new(), first_waiting: (0, String::new()) }
    }

    /// Whether a cell that is only digits can be recorded at once, without upsetting the order.
    #[inline]
    pub(crate) fn is_up_to_date(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Records the cell and any that waited for it, or has it wait.
    #[inline]
    pub(crate) fn read(
        &mut self,
        text: &str,
        line: u64,
        mut record: impl FnMut(Number),
    ) -> Result<(), ReadError> {
        if let Some(mark) = self.mark {
            return mark.read(text).map(record).ok_or_else(|| misfit(text, line, mark));
        }
        let (mark, number) = match [DecimalMark::Point, DecimalMark::Comma].map(|it| it.read(text))
        {
            [None, None] => return Err(misfit(text, line, DecimalMark::Point)),
            [Some(point), Some(comma)] if point == comma && self.is_up_to_date() => {
                record(point);
                return Ok(());
            }
            [Some(point), Some(comma)]
                if self.doubts_points || !self.is_up_to_date() || text.contains(',') =>
            {
                return self.wait([point, comma], text, line);
            }
            [Some(number), _] => (DecimalMark::Point, number),
            [None, Some(number)] => (DecimalMark::Comma, number),
        };
        self.mark = Some(mark);
        self.waiting.drain(..).for_each(|readings| record(readings[mark as usize]));
        record(number);
        Ok(())
    }

    /// Fails if a cell still waits.
    pub(crate) fn finish(&self) -> Result<(), ReadError> {
        let ((line, text), Some([point, comma])) = (&self.first_waiting, self.waiting.first())
        else {
            return Ok(());
        };
        let readings = format!("{point} with a decimal point and {comma} with a decimal comma");
        let reason = format!("{} is {readings}, and no cell near it shows which", quoted(text));
        Err(ReadError::Ambiguous { line: *line, reason })
    }

    fn wait(&mut self, readings: [Number; 2], text: &str, line: u64) -> Result<(), ReadError> {
        if self.waiting.is_empty() {
            self.first_waiting = (line, text.to_owned());
        }
        self.waiting.push(readings);
        if self.waiting.len() > MAX_WAITING { self.finish() } else { Ok(()) }
    }
}

/// Groups count only if they are well formed, so that `0.125` and `1234.567` have one reading.
fn read_grouped(text: &str, decimal: char, thousands: char) -> Option<Number> {
    if !text.contains([decimal, thousands])
        && let Ok(plain) = text.parse()
    {
        return Some(plain);
    }
    let unsigned = text.trim_start_matches(['+', '-']);
    let sign = &text[..text.len() - unsigned.len()];
    let (whole, fraction) = unsigned.split_at(unsigned.find(decimal).unwrap_or(unsigned.len()));
    let groups: Vec<_> = whole.split(|it| it == thousands || GROUP_MARKS.contains(&it)).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let is_digits = groups.iter().all(|group| group.bytes().all(|it| it.is_ascii_digit()));
        let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !(is_digits && starts_well && rest.iter().all(|group| group.len() == 3)) {
            return None;
        }
    }
    [sign, &groups.concat(), &fraction.replacen(decimal, ".", 1)].concat().parse().ok()
}

#[cold]
fn misfit(text: &str, line: u64, mark: DecimalMark) -> ReadError {
    let (other, name) = match mark {
        DecimalMark::Point => (DecimalMark::Comma, "point"),
        DecimalMark::Comma => (DecimalMark::Point, "comma"),
    };
    let reason = match other.read(text) {
        Some(_) => format!("{} does not fit a column with a decimal {name}", quoted(text)),
        None => format!("{} is not a number", quoted(text)),
    };
    ReadError::BadLine { line, reason }
}

/// The start of `text`, safe to print.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref().trim_ascii();
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(200)]))
}
