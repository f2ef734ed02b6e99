//! JSON text: checking it fast, parsing it to canonical values, and taking it apart as written.

mod layout;
mod parse;
mod respelling;
mod skim;
mod text;

pub(crate) use layout::Layout;
pub(crate) use parse::{parse, unescape};
pub(crate) use respelling::Respelling;
pub(crate) use skim::{Fault, Problem, skip_space, skip_value, walk_object};
pub(crate) use text::{Member, compact, members, write_object};
