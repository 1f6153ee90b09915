//! The records of an XML file, each as a small tree. Namespaces are ignored.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::file::{MAX_DEPTH, line_at};

/// The most elements in all the records of a file.
const MAX_ELEMENTS: usize = 10_000_000;

/// The records of a file. Their elements lie in one list, each followed by all that it contains.
pub(crate) struct Records<'a>(Vec<Node<'a>>);

impl Records<'_> {
    pub fn iter(&self) -> impl Iterator<Item = Element<'_>> {
        siblings(&self.0)
    }
}

struct Node<'a> {
    tag: BytesStart<'a>,
    text: Cow<'a, str>,
    /// The length of its name's prefix, with the colon.
    prefix_bytes: u32,
    descendants: u32,
}

impl<'a> Node<'a> {
    fn new(tag: BytesStart<'a>) -> Self {
        let colon = tag.name().into_inner().bytes().position(|byte| byte == b':');
        let prefix_bytes = colon.map_or(0, |at| at as u32 + 1);
        Self { tag, text: Cow::default(), prefix_bytes, descendants: 0 }
    }

    fn name(&self) -> &str {
        &self.tag.name().into_inner()[self.prefix_bytes as usize..]
    }

    fn append(&mut self, part: Cow<'a, str>) {
        if self.text.is_empty() { self.text = part } else { self.text.to_mut().push_str(&part) }
    }
}

/// A node and its descendants.
#[derive(Clone, Copy)]
pub(crate) struct Element<'a>(&'a [Node<'a>]);

/// Takes the first node of `nodes`, with its descendants.
fn take_element<'a>(nodes: &mut &'a [Node<'a>]) -> Option<Element<'a>> {
    nodes.split_off(..=nodes.first()?.descendants as usize).map(Element)
}

fn siblings<'a>(mut nodes: &'a [Node<'a>]) -> impl Iterator<Item = Element<'a>> {
    std::iter::from_fn(move || take_element(&mut nodes))
}

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        self.0[0].name()
    }

    /// The text before its first child.
    pub fn text(self) -> &'a str {
        self.0[0].text.trim()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        siblings(&self.0[1..])
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    /// The text of the child called `name`; empty if there is none.
    pub fn text_of(self, name: &str) -> &'a str {
        self.child(name).map_or("", Self::text)
    }

    /// Empty if there is none.
    pub fn attribute(self, name: &str) -> String {
        let mut all = self.0[0].tag.attributes();
        let all = all.with_checks(false).map_while(Result::ok);
        let mut named = all.filter(|it| it.key.local_name().into_inner() == name);
        named.next().map(|it| it.value.trim().into()).unwrap_or_default()
    }

    /// The outermost elements below this one that have one of `names`, in order.
    pub fn find_all(self, names: &[&str]) -> impl Iterator<Item = Self> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            rest = &rest[rest.iter().position(|node| names.contains(&node.name()))?..];
            take_element(&mut rest)
        })
    }

    pub fn find(self, name: &str) -> Option<Self> {
        self.find_all(&[name]).next()
    }
}

/// The name of the first element.
pub(crate) fn root_name(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().into());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The outermost elements of `text` that have one of `names`.
pub(crate) fn records<'a>(text: &'a str, names: &[&str]) -> Result<Records<'a>, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut nodes, mut open, mut depth) = (Vec::<Node>::new(), Vec::new(), 0);
    loop {
        let event = reader.read_event();
        let fault = |cause: String| {
            let line = line_at(text, reader.buffer_position() as usize);
            format!("line {line}: {cause}")
        };
        let event = event.map_err(|error| fault(format!("it is not valid XML: {error}")))?;
        let count = nodes.len();
        let childless = open.last().filter(|&index| index + 1 == count).and(nodes.last_mut());
        match (event, childless) {
            (Event::Start(_), _) if depth == MAX_DEPTH => {
                return Err(fault(format!("it nests more than {MAX_DEPTH} deep")));
            }
            (Event::Start(_), _) if count == MAX_ELEMENTS => {
                return Err(fault(format!("its zones may hold {MAX_ELEMENTS} elements at most")));
            }
            (Event::Start(tag), _) => {
                depth += 1;
                let node = Node::new(tag);
                if !open.is_empty() || names.contains(&node.name()) {
                    open.push(nodes.len());
                    nodes.push(node);
                }
            }
            (Event::End(_), _) => {
                depth -= 1;
                if let Some(index) = open.pop() {
                    nodes[index].descendants = (nodes.len() - index - 1) as u32;
                }
            }
            (Event::Text(part), Some(node)) => node.append(part.into_inner()),
            (Event::CData(part), Some(node)) => node.append(part.into_inner()),
            (Event::GeneralRef(name), Some(node)) => node.append(entity(&name).into()),
            (Event::Eof, _) if depth == 0 => return Ok(Records(nodes)),
            (Event::Eof, _) => return Err(fault("the file is cut off".into())),
            _ => {}
        }
    }
}

/// What the entity called `name` stands for. One that is not known stays as it was written.
pub(crate) fn entity(name: &str) -> String {
    let written = format!("&{name};");
    unescape(&written).map(Cow::into_owned).unwrap_or(written)
}

/// The numbers in `text`, between spaces or commas.
pub(crate) fn numbers(mut text: &str) -> impl Iterator<Item = Result<f64, String>> {
    let is_separator = |byte: u8| matches!(byte, b' ' | b',' | b'\t' | b'\r' | b'\n');
    std::iter::from_fn(move || {
        text = &text[text.bytes().position(|byte| !is_separator(byte))?..];
        match fast_float2::parse_partial(text) {
            Ok((number, length)) if text[length..].bytes().next().is_none_or(is_separator) => {
                text = &text[length..];
                Some(Ok(number))
            }
            _ => {
                let (word, rest) =
                    text.split_at(text.bytes().position(is_separator).unwrap_or(text.len()));
                text = rest;
                Some(Err(format!("`{word:.30}` is not a number")))
            }
        }
    })
}
