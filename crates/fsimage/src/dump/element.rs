//! One element of XML with all that is in it.

use std::ops::Range;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;

use crate::error::{Decoded, Fault};
use crate::message::Encode;

/// oiv nests five levels within a record.
const MAX_DEPTH: usize = 16;

const CUT_SHORT: &str = "the XML is cut short";

/// Where a [`Tree`] reads from.
pub(super) trait Events {
    fn next(&mut self) -> Decoded<Event<'_>>;
}

/// Holds one element after another.
#[derive(Default)]
pub(super) struct Tree {
    /// The names and texts of the current element and its descendants.
    strings: String,
    nodes: Vec<Node>,
    /// oiv ends its lines in LF, so a CR between elements means that something has changed them.
    has_changed_line_ends: bool,
}

/// An element, which its descendants follow.
struct Node {
    name: Range<usize>,
    text_end: usize,
    descendants: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    strings: &'a str,
    nodes: &'a [Node],
}

impl Tree {
    /// Reads up to the next start tag and gives its name, or else up to the next end tag. With
    /// `is_first`, text also ends the search.
    pub(super) fn enter(
        &mut self,
        events: &mut impl Events,
        is_first: bool,
    ) -> Decoded<Option<&str>> {
        self.strings.clear();
        loop {
            match events.next()? {
                Event::Start(tag) => break self.strings.push_str(tag.name().0),
                Event::End(_) => return Ok(None),
                Event::Text(text) if is_first && !text.trim().is_empty() => return Ok(None),
                Event::Text(text) => self.has_changed_line_ends |= text.contains('\r'),
                Event::Eof => return Err(Fault::damage(CUT_SHORT)),
                _ => {}
            }
        }
        Ok(Some(&self.strings))
    }

    /// Reads all of the element that was just entered.
    pub(super) fn read_rest(&mut self, events: &mut impl Events) -> Decoded<Element<'_>> {
        let Self { strings, nodes, has_changed_line_ends } = self;
        nodes.clear();
        nodes.push(Node { name: 0..strings.len(), text_end: 0, descendants: 0 });
        let (mut open, mut depth) = ([0; MAX_DEPTH], 1);
        while depth > 0 {
            match events.next()? {
                Event::Start(tag) => {
                    *open
                        .get_mut(depth)
                        .ok_or_else(|| Fault::damage("elements nest too deeply"))? = nodes.len();
                    depth += 1;
                    let start = strings.len();
                    strings.push_str(tag.name().0);
                    nodes.push(Node { name: start..strings.len(), text_end: 0, descendants: 0 });
                }
                Event::End(_) => {
                    depth -= 1;
                    let descendants = nodes.len() - open[depth] - 1;
                    let node = &mut nodes[open[depth]];
                    (node.text_end, node.descendants) = (strings.len(), descendants);
                    let (name, text) = (&strings[node.name.clone()], &strings[node.name.end..]);
                    if *has_changed_line_ends && name == "name" && text.contains(['\r', '\n']) {
                        let reason =
                            "its line ends were converted, which alters a name that holds one";
                        return Err(Fault::damage(reason));
                    }
                }
                // oiv leaves the line breaks in names raw, so they must not be normalised.
                Event::Text(text) => strings.push_str(&text),
                Event::CData(text) => strings.push_str(&text),
                Event::GeneralRef(entity) => {
                    match (resolve_xml_entity(&entity), entity.resolve_char_ref()) {
                        (Some(text), _) => strings.push_str(text),
                        (_, Ok(Some(letter))) => strings.push(letter),
                        _ => {
                            return Err(Fault::damage(format!(
                                "the entity &{}; is unknown",
                                &*entity
                            )));
                        }
                    }
                }
                Event::Eof => return Err(Fault::damage(CUT_SHORT)),
                _ => {}
            }
        }
        Ok(self.root())
    }

    /// The element that was read last.
    pub(super) fn root(&self) -> Element<'_> {
        Element { strings: &self.strings, nodes: &self.nodes }
    }

    /// Moves the element out. Both trees can read on.
    pub(super) fn take(&mut self) -> Self {
        let empty = Self { has_changed_line_ends: self.has_changed_line_ends, ..Self::default() };
        std::mem::replace(self, empty)
    }
}

impl<'a> Element<'a> {
    pub(super) fn name(self) -> &'a str {
        &self.strings[self.nodes[0].name.clone()]
    }

    /// The text of an element without children, as it stands.
    pub(super) fn raw_text(self) -> &'a str {
        &self.strings[self.nodes[0].name.end..self.nodes[0].text_end]
    }

    /// Its text, with oiv's escapes such as `\005c;` undone.
    pub(super) fn text(self) -> std::borrow::Cow<'a, str> {
        let Some((first, rest)) = self.raw_text().split_once('\\') else {
            return self.raw_text().into();
        };
        let mut text = first.to_owned();
        for part in rest.split('\\') {
            let escape = part.split_at_checked(4).and_then(|(code, rest)| {
                Some((
                    char::from_u32(u32::from_str_radix(code, 16).ok()?)?,
                    rest.strip_prefix(';')?,
                ))
            });
            let (letter, rest) = escape.unwrap_or(('\\', part));
            text.push(letter);
            text.push_str(rest);
        }
        text.into()
    }

    /// Its number, in the bits that protobuf would store.
    pub(super) fn integer(self) -> Decoded<u64> {
        self.raw_text()
            .trim()
            .parse::<i64>()
            .map(|number| number as u64)
            .map_err(|_| self.malformed())
    }

    pub(super) fn hex(self) -> Decoded<Vec<u8>> {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes: Option<_> = self.raw_text().trim().as_bytes().chunks(2).map(byte).collect();
        bytes.ok_or_else(|| Fault::damage(format!("<{}> is not hexadecimal", self.name())))
    }

    /// The position of its text among `names`.
    pub(super) fn choice(self, names: &[&str]) -> Decoded<u64> {
        let position = names.iter().position(|name| *name == self.raw_text().trim());
        position.map(|position| position as u64).ok_or_else(|| self.malformed())
    }

    pub(super) fn malformed(self) -> Fault {
        let text: String = self.raw_text().chars().take(60).collect();
        Fault::damage(format!("<{}> cannot hold {text:?}", self.name()))
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = &self.nodes[1..];
        std::iter::from_fn(move || {
            let nodes = rest.split_off(..rest.first()?.descendants + 1)?;
            Some(Self { strings: self.strings, nodes })
        })
    }

    pub(super) fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    pub(super) fn required(self, name: &str) -> Decoded<Self> {
        self.child(name).ok_or_else(|| Fault::damage(format!("<{}> has no <{name}>", self.name())))
    }

    /// A message of the children that are listed as numbers or as texts, with their field numbers.
    pub(super) fn encode(
        self,
        integers: &[(&str, u32)],
        texts: &[(&str, u32)],
    ) -> Decoded<Vec<u8>> {
        let mut message = Vec::with_capacity(128);
        for child in self.children() {
            let number = |fields: &[(&str, u32)]| {
                fields.iter().find(|field| field.0 == child.name()).map(|field| field.1)
            };
            if let Some(number) = number(integers) {
                message.put_integer(number, child.integer()?);
            } else if let Some(number) = number(texts) {
                message.put_bytes(number, child.text().as_bytes());
            }
        }
        Ok(message)
    }
}
