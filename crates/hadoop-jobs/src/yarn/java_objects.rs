//! The objects in a stream of Java's serialisation, as flat lists of numbers and strings.

use std::io;
use std::rc::Rc;

use hadoop_io::wire::{Cursor, WireError};

use super::logs::damaged;

const HEADER: &[u8] = b"\xac\xed\0\x05";
const FIRST_HANDLE: u32 = 0x7e_0000;

/// A flag of a class that writes more after its fields, as collections do.
const WRITES_MORE: u8 = 1;

/// How deep objects may nest, and classes inherit. An index of logs needs under ten.
const MAX_DEPTH: usize = 32;

mod tag {
    pub(super) const NULL: u8 = 0x70;
    pub(super) const REFERENCE: u8 = 0x71;
    pub(super) const CLASS: u8 = 0x72;
    pub(super) const OBJECT: u8 = 0x73;
    pub(super) const STRING: u8 = 0x74;
    pub(super) const BLOCK: u8 = 0x77;
    pub(super) const END: u8 = 0x78;
    pub(super) const LONG_STRING: u8 = 0x7c;
    pub(super) const ENUM: u8 = 0x7e;
}

/// An object, without the objects in it.
pub(super) struct Object<'a> {
    pub(super) class: &'a [u8],
    fields: Vec<(&'a [u8], Value<'a>)>,
}

#[derive(Clone)]
enum Value<'a> {
    Number(i64),
    Text(&'a [u8]),
    Class(Rc<Class<'a>>),
    Other,
}

struct Class<'a> {
    name: &'a [u8],
    writes_more: bool,
    /// The letter for each field's type, and its name.
    fields: Vec<(u8, &'a [u8])>,
    parent: Option<Rc<Class<'a>>>,
    ancestors: usize,
}

struct Parser<'a, F> {
    input: Cursor<'a>,
    /// What later parts of the stream can refer to.
    handles: Vec<Value<'a>>,
    visit: F,
}

/// Why a stream was not read to its end.
enum Stop {
    Malformed,
    Visitor(io::Error),
}

/// Gives each object to `visit`, after those in it.
pub(super) fn for_each<'a>(
    stream: &'a [u8],
    visit: impl FnMut(Object<'a>) -> io::Result<()>,
) -> io::Result<()> {
    let input = Cursor::new(stream.strip_prefix(HEADER).unwrap_or_default());
    let mut parser = Parser { input, handles: Vec::new(), visit };
    match parser.value(MAX_DEPTH) {
        Ok(_) if parser.input.is_empty() => Ok(()),
        Err(Stop::Visitor(error)) => Err(error),
        _ => Err(damaged("the index of its logs is damaged")),
    }
}

impl<'a> Object<'a> {
    /// The field of this name, if it is an `int` or `long` and not negative.
    pub(super) fn number(&self, name: &str) -> Option<u64> {
        if let Value::Number(number) = self.field(name)? { (*number).try_into().ok() } else { None }
    }

    pub(super) fn text(&self, name: &str) -> Option<&'a [u8]> {
        if let Value::Text(text) = self.field(name)? { Some(text) } else { None }
    }

    fn field(&self, name: &str) -> Option<&Value<'a>> {
        self.fields.iter().find(|field| field.0 == name.as_bytes()).map(|field| &field.1)
    }
}

impl<'a, F: FnMut(Object<'a>) -> io::Result<()>> Parser<'a, F> {
    fn value(&mut self, depth: usize) -> Result<Value<'a>, Stop> {
        let depth = depth.checked_sub(1).ok_or(Stop::Malformed)?;
        match self.input.u8()? {
            tag::NULL => Ok(Value::Other),
            tag::REFERENCE => {
                let position = self.input.u32()?.wrapping_sub(FIRST_HANDLE);
                self.handles.get(position as usize).cloned().ok_or(Stop::Malformed)
            }
            kind @ (tag::STRING | tag::LONG_STRING) => {
                let length = match kind {
                    tag::STRING => self.input.u16()?.into(),
                    _ => self.input.i64()? as usize,
                };
                Ok(self.handles.push_mut(Value::Text(self.input.take(length)?)).clone())
            }
            tag::CLASS => self.new_class(depth),
            tag::ENUM => {
                self.class(depth)?;
                self.handles.push(Value::Other);
                self.value(depth)
            }
            tag::OBJECT => {
                let class = self.class(depth)?.ok_or(Stop::Malformed)?;
                self.handles.push(Value::Other);
                let mut object = Object { class: class.name, fields: Vec::new() };
                self.read_fields(&class, &mut object, depth)?;
                (self.visit)(object).map(|()| Value::Other).map_err(Stop::Visitor)
            }
            _ => Err(Stop::Malformed),
        }
    }

    fn class(&mut self, depth: usize) -> Result<Option<Rc<Class<'a>>>, Stop> {
        Ok(if let Value::Class(class) = self.value(depth)? { Some(class) } else { None })
    }

    fn new_class(&mut self, depth: usize) -> Result<Value<'a>, Stop> {
        let (name, _version, flags) =
            (self.input.after_u16()?, self.input.i64()?, self.input.u8()?);
        let (handle, mut fields) = (self.handles.len(), Vec::new());
        self.handles.push(Value::Other);
        for _ in 0..self.input.u16()? {
            if let (b'L' | b'[', _) = fields.push_mut((self.input.u8()?, self.input.after_u16()?)) {
                let _type_name = self.value(depth)?;
            }
        }
        self.read_to_end_mark(depth)?;
        let parent = self.class(depth)?;
        let ancestors = parent.as_ref().map_or(0, |parent| parent.ancestors + 1);
        if ancestors > MAX_DEPTH {
            return Err(Stop::Malformed);
        }
        let class =
            Class { name, writes_more: flags & WRITES_MORE != 0, fields, parent, ancestors };
        self.handles[handle] = Value::Class(Rc::new(class));
        Ok(self.handles[handle].clone())
    }

    fn read_fields(
        &mut self,
        class: &Class<'a>,
        object: &mut Object<'a>,
        depth: usize,
    ) -> Result<(), Stop> {
        if let Some(parent) = &class.parent {
            self.read_fields(parent, object, depth)?;
        }
        for &(kind, name) in &class.fields {
            let value = match kind {
                b'I' => Value::Number((self.input.u32()? as i32).into()),
                b'J' => Value::Number(self.input.i64()?),
                b'L' | b'[' => self.value(depth)?,
                b'B' | b'Z' => self.input.take(1).map(|_| Value::Other)?,
                b'C' | b'S' => self.input.take(2).map(|_| Value::Other)?,
                b'F' => self.input.take(4).map(|_| Value::Other)?,
                b'D' => self.input.take(8).map(|_| Value::Other)?,
                _ => return Err(Stop::Malformed),
            };
            object.fields.push((name, value));
        }
        if class.writes_more { self.read_to_end_mark(depth) } else { Ok(()) }
    }

    fn read_to_end_mark(&mut self, depth: usize) -> Result<(), Stop> {
        loop {
            match *self.input.rest() {
                [tag::END, ..] => return Ok(self.input.take(1).map(drop)?),
                [tag::BLOCK, length, ..] => self.input.take(2 + usize::from(length)).map(drop)?,
                _ => self.value(depth).map(drop)?,
            }
        }
    }
}

impl From<WireError> for Stop {
    fn from(_: WireError) -> Self {
        Self::Malformed
    }
}
