//! The live tree as a table: Arrow batches, Parquet files, and the DDL that describes them.

mod batches;
mod builder;
mod columns;
mod ddl;
mod export;
mod groups;

pub use batches::{BatchOptions, Batches};
pub use columns::TableSchema;
pub use ddl::ddl;
pub use export::{EXPORT_VERSION, ExportOptions, Exported, export};
