//! The records of an XML file, each as a small tree. Namespaces are ignored.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::file::{MAX_DEPTH, line_at};

/// The most elements in all the records of a file.
const MAX_ELEMENTS: usize = 10_000_000;

pub(crate) struct Element<'a> {
    tag: BytesStart<'a>,
    text: Cow<'a, str>,
    children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    pub fn children(&self) -> &[Self] {
        &self.children
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name() == name)
    }

    /// The text of the child called `name`; empty if there is none.
    pub fn text_of(&self, name: &str) -> &str {
        self.child(name).map_or("", Self::text)
    }

    /// Empty if there is none.
    pub fn attribute(&self, name: &str) -> String {
        let mut all = self.tag.attributes();
        let all = all.with_checks(false).map_while(Result::ok);
        let mut named = all.filter(|it| it.key.local_name().into_inner() == name);
        named.next().map(|it| it.value.trim().into()).unwrap_or_default()
    }

    /// The outermost elements below this one that have one of `names`, in order.
    pub fn find_all(&self, names: &[&str]) -> Vec<&Self> {
        let (mut found, mut left) = (Vec::new(), Vec::from_iter(self.children.iter().rev()));
        while let Some(element) = left.pop() {
            match names.contains(&element.name()) {
                true => found.push(element),
                false => left.extend(element.children.iter().rev()),
            }
        }
        found
    }

    pub fn find(&self, name: &str) -> Option<&Self> {
        let mut children = self.children.iter();
        children.find_map(|child| if child.name() == name { Some(child) } else { child.find(name) })
    }

    fn append(&mut self, part: Cow<'a, str>) {
        if !self.children.is_empty() {
            return;
        }
        if self.text.is_empty() { self.text = part } else { self.text.to_mut().push_str(&part) }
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
pub(crate) fn records<'a>(text: &'a str, names: &[&str]) -> Result<Vec<Element<'a>>, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut records, mut open) = (Vec::new(), Vec::<Element>::new());
    let (mut depth, mut elements) = (0, 0);
    loop {
        let event = reader.read_event();
        let fault = |cause: String| {
            let line = line_at(text, reader.buffer_position() as usize);
            format!("line {line}: {cause}")
        };
        match (
            event.map_err(|error| fault(format!("it is not valid XML: {error}")))?,
            open.last_mut(),
        ) {
            (Event::Start(_), _) if depth == MAX_DEPTH => {
                return Err(fault(format!("it nests more than {MAX_DEPTH} deep")));
            }
            (Event::Start(_), _) if elements == MAX_ELEMENTS => {
                return Err(fault(format!("its zones may hold {MAX_ELEMENTS} elements at most")));
            }
            (Event::Start(tag), parent) => {
                depth += 1;
                if parent.is_some() || names.contains(&tag.local_name().into_inner()) {
                    elements += 1;
                    open.push(Element { tag, text: Cow::default(), children: Vec::new() });
                }
            }
            (Event::End(_), _) => {
                depth -= 1;
                let mut element = open.pop();
                element.iter_mut().for_each(|it| it.children.shrink_to_fit());
                open.last_mut().map_or(&mut records, |parent| &mut parent.children).extend(element);
            }
            (Event::Text(part), Some(element)) => element.append(part.into_inner()),
            (Event::CData(part), Some(element)) => element.append(part.into_inner()),
            (Event::GeneralRef(name), Some(element)) => element.append(entity(&name).into()),
            (Event::Eof, _) if depth == 0 => return Ok(records),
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
pub(crate) fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let words = text.split([' ', ',', '\t', '\r', '\n']).filter(|word| !word.is_empty());
    let number =
        |word| fast_float2::parse(word).map_err(|_| format!("`{word:.30}` is not a number"));
    words.map(number).collect()
}
