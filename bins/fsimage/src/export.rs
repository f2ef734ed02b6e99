use std::ffi::OsString;
use std::io::Write;

use anyhow::{Result, bail};
use fsimage::{CoreError, Date, Error, Existing, ExportOptions, TableSchema};
use howdah_cli::{Outcome, Session, parse_date, parse_size};
use report::{Table, Value};

use crate::source;

/// Write the live tree as one partition of a Parquet table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fsimage export images -o hdfs:///analyze/fsimage_hdfs --cluster north
  fsimage export fsimage.xml.gz -o table --cluster north --odate 2026-03-01 --schema text")]
pub(crate) struct Export {
    /// The image
    image: OsString,

    /// The table's directory, which gets odate=DATE/cluster=NAME
    #[arg(short, long, value_name = "DIR")]
    output: OsString,

    /// The name of the cluster
    #[arg(long, value_name = "NAME")]
    cluster: String,

    /// The date of the partition, such as 2026-03-01 [default: today]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    odate: Option<Date>,

    /// Which columns
    #[arg(long, value_enum, ignore_case = true, default_value = "typed")]
    schema: SchemaName,

    /// Replace the partition if it exists
    #[arg(long)]
    overwrite: bool,

    /// Start another file once one has reached this size
    #[arg(long, value_name = "SIZE", value_parser = parse_size, default_value = "256M")]
    file_size: u64,
}

/// Print the SQL that creates a table over an export, for Hive and Spark
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  fsimage ddl --location hdfs:///analyze/fsimage_hdfs --table analyze.fsimage_hdfs > table.sql")]
pub(crate) struct Ddl {
    /// The table's directory, as Hive or Spark sees it
    #[arg(long, value_name = "URI")]
    location: String,

    /// Which columns
    #[arg(long, value_enum, ignore_case = true, default_value = "typed")]
    schema: SchemaName,

    /// The name of the table, perhaps after its database and a dot
    #[arg(long, value_name = "NAME", default_value = "fsimage_hdfs")]
    table: String,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum SchemaName {
    /// Numbers and times as such, blocks and ACLs as lists, and each directory's totals
    Typed,
    /// Fifteen strings, spelled as in oiv's XML
    Text,
}

impl From<SchemaName> for TableSchema {
    fn from(name: SchemaName) -> Self {
        match name {
            SchemaName::Typed => Self::Typed,
            SchemaName::Text => Self::Text,
        }
    }
}

impl Export {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        let (image, table) = (source::open(&self.image, session)?, session.locate(&self.output)?);
        let options = ExportOptions::new(
            self.cluster,
            self.odate.unwrap_or_else(|| jiff::ZonedDateTime::now().date()),
        )
        .with_schema(self.schema.into())
        .with_existing(Existing::replace_if(self.overwrite))
        .with_file_size(self.file_size);
        let exported = match fsimage::export(&image, &table, &options, session.context()) {
            Err(error @ Error::Core(CoreError::AlreadyExists { .. })) if !self.overwrite => {
                bail!("{error}; --overwrite replaces it")
            }
            other => other?,
        };
        session.print(&Table::record([
            ("partition", exported.partition.to_string().into()),
            ("rows", exported.rows.into()),
            ("files", exported.files.into()),
            ("bytes", Value::Bytes(exported.bytes)),
        ]))?;
        Ok(source::outcome(&image, exported.unreachable_inodes))
    }
}

impl Ddl {
    pub(crate) fn run(self, session: &Session) -> Result<Outcome> {
        session
            .stdout()?
            .write_all(fsimage::ddl(&self.table, &self.location, self.schema.into()).as_bytes())?;
        Ok(Outcome::AllWell)
    }
}
