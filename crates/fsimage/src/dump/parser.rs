//! Reads XML one small element at a time, and cuts long sections into pieces for other threads.

use std::io::{BufRead, Take};

use memchr::memmem;
use quick_xml::Reader;
use quick_xml::events::Event;

use super::element::{Element, Events, Tree};
use crate::error::{Decoded, Fault};

/// Room for the largest directory that a NameNode can be set to allow.
const MAX_ELEMENT: u64 = 256 << 20;

pub(super) struct Parser<R> {
    stream: Stream<R>,
    tree: Tree,
}

struct Stream<R> {
    reader: Reader<Take<R>>,
    event: Vec<u8>,
}

/// Neighbouring children of a section.
pub(super) struct Piece {
    first: Tree,
    /// The others, which are not yet parsed.
    rest: Vec<u8>,
    /// How far into the dump it has been parsed.
    pub(super) position: u64,
}

impl<R: BufRead> Parser<R> {
    pub(super) fn new(input: R) -> Self {
        let stream = Stream { reader: reader_of(input.take(0)), event: Vec::new() };
        Self { stream, tree: Tree::default() }
    }

    pub(super) fn position(&self) -> u64 {
        self.stream.reader.buffer_position()
    }

    /// Enters the next child of the current element and gives its name, or else leaves the element.
    /// With `is_first`, text before it is an error.
    pub(super) fn enter(&mut self, is_first: bool) -> Decoded<Option<&str>> {
        self.stream.reader.get_mut().set_limit(if is_first { 1 << 20 } else { MAX_ELEMENT });
        self.tree.enter(&mut self.stream, is_first)
    }

    /// Reads the whole next child of the current element, or else leaves the element.
    pub(super) fn next_child(&mut self) -> Decoded<Option<Element<'_>>> {
        if self.enter(false)?.is_none() {
            return Ok(None);
        }
        self.rest_of_element().map(Some)
    }

    /// Reads all of the element that was just entered.
    pub(super) fn rest_of_element(&mut self) -> Decoded<Element<'_>> {
        self.tree.read_rest(&mut self.stream)
    }

    /// The next child of the current element, which is called `section`, with as many more as are
    /// whole in the input's buffer. Children must not hold an element of their own name.
    pub(super) fn next_piece(&mut self, section: &str) -> Decoded<Option<Piece>> {
        let Some(child) = self.next_child()? else { return Ok(None) };
        let end_tag = format!("</{}>", child.name());
        let (first, position) = (self.tree.take(), self.position());
        let mut input = self.stream.reader.stream();
        let text = input.fill_buf().map_err(crate::image::read_fault)?;
        // Only in a comment, CDATA or a processing instruction can what looks like a tag be none.
        let is_opening = |&at: &usize| text[..at].ends_with(b"<");
        let end = memchr::memchr2_iter(b'!', b'?', text).find(is_opening).unwrap_or(text.len());
        let end = memmem::find(&text[..end], format!("</{section}").as_bytes()).unwrap_or(end);
        let end = memmem::rfind(&text[..end], end_tag.as_bytes()).map(|at| at + end_tag.len());
        let rest = text[..end.unwrap_or(0)].to_vec();
        input.consume(rest.len());
        Ok(Some(Piece { first, rest, position }))
    }

    /// Fails if another element follows the root, as when dumps were appended to one file.
    pub(super) fn finish(self) -> Decoded<()> {
        let Stream { mut reader, mut event } = self.stream;
        loop {
            event.clear();
            match reader.read_event_into(&mut event).map_err(xml_fault)? {
                Event::Eof => return Ok(()),
                Event::Start(_) => return Err(Fault::damage("more XML follows </fsimage>")),
                _ => {}
            }
        }
    }
}

impl Piece {
    pub(super) fn for_each_child(
        &mut self,
        mut visit: impl FnMut(Element<'_>) -> Decoded<()>,
    ) -> Decoded<()> {
        let (tree, mut reader) = (&mut self.first, reader_of(&self.rest[..]));
        let mut visit_all = || {
            visit(tree.root())?;
            while !reader.get_ref().is_empty() && tree.enter(&mut reader, false)?.is_some() {
                visit(tree.read_rest(&mut reader)?)?;
            }
            Ok(())
        };
        let outcome = visit_all();
        self.position += reader.buffer_position();
        outcome
    }
}

fn reader_of<R>(input: R) -> Reader<R> {
    let mut reader = Reader::from_reader(input);
    reader.config_mut().expand_empty_elements = true;
    reader
}

impl<R: BufRead> Events for Stream<R> {
    #[inline]
    fn next(&mut self) -> Decoded<Event<'_>> {
        self.event.clear();
        match self.reader.read_event_into(&mut self.event) {
            Ok(Event::Eof) | Err(_) if self.reader.get_ref().limit() == 0 => {
                Err(Fault::damage("an element is over the limit of 256 MiB"))
            }
            other => other.map_err(xml_fault),
        }
    }
}

impl Events for Reader<&[u8]> {
    #[inline]
    fn next(&mut self) -> Decoded<Event<'_>> {
        self.read_event().map_err(xml_fault)
    }
}

#[cold]
fn xml_fault(error: quick_xml::Error) -> Fault {
    match error {
        quick_xml::Error::Io(cause) => match std::sync::Arc::try_unwrap(cause) {
            Ok(cause) => crate::image::read_fault(cause),
            Err(cause) => Fault::damage(cause),
        },
        quick_xml::Error::Syntax(_) => {
            Fault::damage(format!("the XML is cut short or malformed: {error}"))
        }
        other => Fault::damage(other),
    }
}
