//! The flags that say where the numbers are.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::num::NonZero;

use anyhow::{Context, Result, bail, ensure};
use hadoop_io::dataset::{DataFile, FileFormat};
use hadoop_io::lines::plain_reader;
use histo::{Column, CsvOptions, DecimalMark, Number, ReadError};
use howdah_cli::Session;

#[derive(clap::Args)]
pub(crate) struct Input {
    /// Files of numbers or CSV, local or hdfs://, plain or compressed; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<OsString>,

    /// Read CSV, and count the column with this name in its header
    #[arg(long, value_name = "NAME", group = "csv")]
    column: Option<String>,

    /// Read CSV that has no header, and count this column, from 1
    #[arg(long, value_name = "N", group = "csv")]
    field: Option<NonZero<usize>>,

    /// What parts the columns: one character, or "tab" [default: as in the header, else a comma]
    #[arg(long, value_name = "CHARACTER", requires = "csv", value_parser = parse_delimiter)]
    delimiter: Option<u8>,

    /// What stands before a fraction: "point" or "comma" [default: as the column shows]
    #[arg(long, value_name = "MARK", requires = "csv", value_parser = parse_decimal_mark)]
    decimal_mark: Option<DecimalMark>,
}

impl Input {
    /// Fills a copy of `empty` for each file, and gives them in the order of the files.
    pub(crate) fn read<H: Clone + Send + Sync>(
        &self,
        session: &Session,
        empty: &H,
        record: impl Fn(&mut H, Number) + Sync,
    ) -> Result<Vec<H>> {
        let piped = self.files.iter().filter(|file| *file == "-");
        ensure!(piped.count() < 2, "standard input can be read only once");
        let parts = session.context().map(&self.files, |file| -> Result<_> {
            let (mut histogram, mut is_empty) = (empty.clone(), true);
            self.read_file(file, session, |number| {
                record(&mut histogram, number);
                is_empty = false;
            })?;
            Ok((histogram, is_empty))
        })?;
        if parts.iter().all(|&(_, is_empty)| is_empty) {
            let names: Vec<_> = self.files.iter().map(|file| name_of(file)).collect();
            bail!("{}: there are no numbers in it", names.join(", "));
        }
        Ok(parts.into_iter().map(|(histogram, _)| histogram).collect())
    }

    fn read_file(&self, file: &OsStr, session: &Session, record: impl FnMut(Number)) -> Result<()> {
        let text = open(file, session)?;
        let position = self.field.map(|field| Column::At(field.get() - 1));
        let options =
            CsvOptions::new().with_delimiter(self.delimiter).with_decimal_mark(self.decimal_mark);
        let skipped = match self.column.clone().map(Column::Named).or(position) {
            Some(column) => histo::read_column(text, &column, record, &options),
            None => histo::read_numbers(text, record).map(|()| 0),
        };
        if let Err(error @ ReadError::Ambiguous { .. }) = skipped {
            bail!("{}: {error}; give --decimal-mark point or comma", name_of(file));
        }
        let skipped = skipped.with_context(|| name_of(file))?;
        if skipped > 0 {
            log::info!("{}: empty cells, not counted: {skipped}", name_of(file));
        }
        Ok(())
    }
}

fn open(file: &OsStr, session: &Session) -> Result<Box<dyn Read>> {
    if file == "-" {
        return Ok(Box::new(std::io::stdin()));
    }
    let file = DataFile::inspect(session.locate(file)?)?;
    match file.format {
        FileFormat::Text(codec) => Ok(plain_reader(&file.location.open()?, codec)?),
        other => bail!("{}: {other} is not supported; give numbers or CSV", file.location),
    }
}

fn name_of(file: &OsStr) -> String {
    if file == "-" { "standard input".to_owned() } else { file.display().to_string() }
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("expected one ASCII character, or \"tab\""),
    }
}

fn parse_decimal_mark(text: &str) -> Result<DecimalMark, &'static str> {
    match &*text.to_lowercase() {
        "point" | "dot" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("expected \"point\" or \"comma\""),
    }
}
