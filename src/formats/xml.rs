//! A walk over XML that forgives what test tools write, but never a file that is cut short.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::Flaw;

pub(super) enum Node<'a> {
    Open(Tag<'a>),
    /// Also follows an empty element.
    Close(&'a str),
    Text(&'a str),
}

pub(super) struct Tag<'a>(&'a BytesStart<'a>);

impl<'a> Tag<'a> {
    pub fn name(&self) -> &'a str {
        self.0.local_name().into_inner()
    }

    pub fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<Cow<'a, str>>; N], Flaw> {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| {
                format!("an attribute of <{}> is malformed ({cause})", self.name())
            })?;
            if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
                let raw = attribute.value;
                values[index] = Some(if raw.contains('&') {
                    Cow::Owned(unescaped(&raw).into_owned())
                } else {
                    raw
                });
            }
        }
        Ok(values)
    }
}

/// An entity that XML doesn't know stays as it was written.
fn unescaped(raw: &str) -> Cow<'_, str> {
    unescape(raw).unwrap_or(Cow::Borrowed(raw))
}

pub(super) fn root(text: &str) -> Result<String, Flaw> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader
            .read_event()
            .map_err(|cause| malformed(text, &reader, &cause))?
        {
            Event::Start(start) | Event::Empty(start) => return Ok(Tag(&start).name().to_owned()),
            Event::Eof => {
                return Err(
                    "it ends before its first element, so it is cut short; write it again".into(),
                );
            }
            _ => {}
        }
    }
}

/// Shows each node to `visit`, with its depth: 1 for the root element.
pub(super) fn walk(
    text: &str,
    mut visit: impl FnMut(Node, usize) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut depth = 0;
    loop {
        let visited = match reader
            .read_event()
            .map_err(|cause| malformed(text, &reader, &cause))?
        {
            Event::Start(start) => {
                depth += 1;
                visit(Node::Open(Tag(&start)), depth)
            }
            Event::End(end) => {
                depth -= 1;
                visit(Node::Close(end.local_name().into_inner()), depth + 1)
            }
            Event::Text(content) => visit(Node::Text(&content.into_inner()), depth),
            Event::CData(content) => visit(Node::Text(&content.into_inner()), depth),
            Event::GeneralRef(name) => visit(
                Node::Text(&unescaped(&format!("&{};", name.into_inner()))),
                depth,
            ),
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => {
                return Err("it ends inside an element, so it is cut short; write it again".into());
            }
            _ => Ok(()),
        };
        visited
            .map_err(|flaw| format!("line {}: {flaw}", line_at(text, reader.buffer_position())))?;
    }
}

fn malformed(text: &str, reader: &Reader<&[u8]>, cause: &quick_xml::Error) -> Flaw {
    let line = line_at(text, reader.error_position());
    format!("line {line}: the XML is malformed or cut short ({cause}); write it again")
}

fn line_at(text: &str, offset: u64) -> usize {
    1 + text
        .bytes()
        .take(offset as usize)
        .filter(|&byte| byte == b'\n')
        .count()
}
