//! The image or the export behind `fsimage_hdfs`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use fsimage::{EXPORT_VERSION, Image, TableSchema};
use hive_sql::{Context, ImageTable, Location, ParquetTable, Statement, Table};

/// The columns by which an export is partitioned.
const KEYS: [&str; 2] = ["odate", "cluster"];

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub(crate) enum SchemaName {
    /// Numbers and times as such, blocks and ACLs as lists, and each directory's totals
    Typed,
    /// Fifteen strings, for queries written for a table that was loaded from oiv's XML
    Text,
}

pub(crate) enum Source {
    Image { table: ImageTable, has_warned: bool },
    Export(Arc<ParquetTable>),
}

impl Source {
    pub(crate) fn open(
        location: &Location,
        schema: Option<SchemaName>,
        context: &Context,
    ) -> Result<Self> {
        let wants_text = schema.map(|schema| schema == SchemaName::Text);
        if ParquetTable::is_at(location)? {
            let table = ParquetTable::open(location, context)?.with_version(EXPORT_VERSION);
            let is_text = table.schema().column_with_name("preferredblocksize").is_some();
            ensure!(
                wants_text.is_none_or(|wants_text| wants_text == is_text),
                "{location} was exported in the {} schema, which --schema cannot change",
                if is_text { "text" } else { "typed" }
            );
            return Ok(Self::Export(Arc::new(table)));
        }
        let image = Image::open(location, context)?;
        if image.has_newer_layout() {
            let (name, layout) = (image.name(), image.layout_version());
            log::warn!("{name} has the unknown layout {layout}: whatever that adds is not read");
        }
        let schema = if wants_text == Some(true) { TableSchema::Text } else { TableSchema::Typed };
        Ok(Self::Image { table: ImageTable::new(image, schema), has_warned: false })
    }

    /// An image stands for whichever one partition the statement asks for.
    pub(crate) fn table_for(&self, statement: &mut Statement) -> Arc<dyn Table> {
        // The best-known query for this table has the Portuguese name for the day of ingestion.
        statement.rename_column("dataingestao", "odate");
        let mut table = match self {
            Self::Export(table) => return Arc::clone(table) as _,
            Self::Image { table, .. } => table.clone(),
        };
        for key in KEYS {
            if let [value] = &Vec::from_iter(statement.texts_equated_with(key))[..] {
                log::info!("the image is taken to have {key} = '{value}'");
                table = table.with_key(key, value);
            }
        }
        Arc::new(table)
    }

    /// What to add to the error that there is no such column.
    pub(crate) fn hint_for_missing(&self, column: &str) -> &'static str {
        let column = column.rsplit('.').next().unwrap_or(column);
        let is_in = |schema: TableSchema| schema.arrow_schema().column_with_name(column).is_some();
        match self {
            Self::Image { .. } if KEYS.contains(&column) => {
                ". An image has it only where a query compares it, by =, with a single value"
            }
            _ if is_in(TableSchema::Text) == is_in(TableSchema::Typed) => "",
            _ if is_in(TableSchema::Text) => ". It is a column of --schema text",
            _ => ". It is a column of --schema typed",
        }
    }

    pub(crate) fn is_damaged(&self) -> bool {
        matches!(self, Self::Image { table, .. } if table.unreachable_inodes() > 0)
    }

    pub(crate) fn warn_of_damage(&mut self) {
        if self.is_damaged()
            && let Self::Image { table, has_warned } = self
            && !*has_warned
        {
            let (name, count) = (table.image().name(), table.unreachable_inodes());
            log::warn!("{name} is damaged: {count} inodes that nothing leads to are left out");
            *has_warned = true;
        }
    }
}
