//! Storage, codecs and text. Files that Hadoop wrote with each codec are read by the tests of
//! `fsimage`, `hbase-io` and the SequenceFile reader.
#![cfg(test)]

mod codec;
mod conf;
mod dataset;
#[cfg(feature = "hdfs")]
mod hdfs;
mod lines;
#[cfg(feature = "parquet")]
mod parquet;
mod storage;
mod wire;
