//! A walk over XML that forgives what test tools write, but never a file that is cut short.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::fields::Flaw;

pub(super) enum XmlNode<'a> {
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

    /// The value of each of `names`, found in one pass.
    pub fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<Cow<'a, str>>; N], Flaw> {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| {
                format!("an attribute of <{}> is malformed ({cause})", self.name())
            })?;
            let Some(index) = names.iter().position(|&name| name == attribute.key.0) else {
                continue;
            };

            let mut value = attribute.value;
            if value.contains('&') {
                value = Cow::Owned(unescaped(&value).into_owned());
            }
            values[index] = Some(value);
        }
        Ok(values)
    }
}

/// An entity that XML doesn't know stays as it was written.
fn unescaped(raw: &str) -> Cow<'_, str> {
    unescape(raw).unwrap_or(Cow::Borrowed(raw))
}

/// The name of the root element.
pub(super) fn root(text: &str) -> Result<String, Flaw> {
    let mut reader = Reader::from_str(text);
    loop {
        match next_event(&mut reader, text)? {
            Event::Start(start) | Event::Empty(start) => return Ok(Tag(&start).name().to_owned()),
            Event::Eof => return Err(cut_short("before its first element")),
            _ => {}
        }
    }
}

/// Shows each node to `visit`, with its depth: 1 for the root element.
pub(super) fn walk(
    text: &str,
    mut visit: impl FnMut(XmlNode, usize) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;

    let mut depth = 0;
    loop {
        let visited = match next_event(&mut reader, text)? {
            Event::Start(start) => {
                depth += 1;
                visit(XmlNode::Open(Tag(&start)), depth)
            }
            Event::End(end) => {
                depth -= 1;
                visit(XmlNode::Close(end.local_name().into_inner()), depth + 1)
            }
            Event::Text(content) => visit(XmlNode::Text(&content.into_inner()), depth),
            Event::CData(content) => visit(XmlNode::Text(&content.into_inner()), depth),
            Event::GeneralRef(name) => {
                let entity = format!("&{};", name.into_inner());
                visit(XmlNode::Text(&unescaped(&entity)), depth)
            }
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(cut_short("inside an element")),
            _ => Ok(()),
        };
        if let Err(flaw) = visited {
            let line = line_at(text, reader.buffer_position());
            return Err(format!("line {line}: {flaw}"));
        }
    }
}

fn next_event<'a>(reader: &mut Reader<&'a [u8]>, text: &str) -> Result<Event<'a>, Flaw> {
    reader.read_event().map_err(|cause| {
        let line = line_at(text, reader.error_position());
        format!("line {line}: the XML is malformed or cut short ({cause}); write it again")
    })
}

fn cut_short(place: &str) -> Flaw {
    format!("it ends {place}, so it is cut short; write it again")
}

fn line_at(text: &str, offset: u64) -> usize {
    let before = text.bytes().take(offset as usize);
    before.filter(|&byte| byte == b'\n').count() + 1
}
