//! Parses XML for `Dom.Document` and `XmlStreamReader`.

use roxmltree::{Document, Node, NodeType};
use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;

natives! {
    "XmlEvent" {
        "public static List<String> parse(String xml)" => |c| parse(c),
    }
}

/// A constant of `XmlTag`, a name or a text, a namespace and a value.
type XmlEvent<'a> = [Option<&'a str>; 4];

/// The namespaces and attributes of an element follow its start.
fn parse(call: &mut NativeCall) -> Result {
    let text = call.text(0)?.to_owned();
    let refuse = |error| call.throw("XmlException", format!("Failed to parse XML due to: {error}"));
    let document = Document::parse(&text).map_err(refuse)?;
    let mut events = Vec::new();
    let mut open = Vec::<Node>::new();
    for node in document.descendants() {
        while let Some(ended) = open.pop_if(|element| Some(*element) != node.parent()) {
            events.push(tag("END_ELEMENT", ended));
        }
        match node.node_type() {
            NodeType::Element => {
                open.push(node);
                events.extend(start(node));
            }
            NodeType::Text => events.push([Some("CHARACTERS"), node.text(), None, None]),
            NodeType::Comment => events.push([Some("COMMENT"), node.text(), None, None]),
            _ => events.extend(
                node.pi().map(|pi| [Some("PROCESSING_INSTRUCTION"), Some(pi.target), None, pi.value]),
            ),
        }
    }
    events.extend(open.into_iter().rev().map(|ended| tag("END_ELEMENT", ended)));
    call.new_list(known::STRING, events.into_iter().flatten())
}

fn tag<'a>(kind: &'a str, element: Node<'a, 'a>) -> XmlEvent<'a> {
    let name = element.tag_name();
    [Some(kind), Some(name.name()), name.namespace().filter(|namespace| !namespace.is_empty()), None]
}

fn start<'a>(element: Node<'a, 'a>) -> impl Iterator<Item = XmlEvent<'a>> {
    let declared = element
        .namespaces()
        .filter(move |each| {
            element.parent().is_none_or(|parent| !parent.namespaces().any(|outer| outer == *each))
        })
        .map(|each| [Some("NAMESPACE"), each.name().or(Some("")), Some(each.uri()), None]);
    let attributes = element
        .attributes()
        .map(|each| [Some("ATTRIBUTE"), Some(each.name()), each.namespace(), Some(each.value())]);
    [tag("START_ELEMENT", element)].into_iter().chain(declared).chain(attributes)
}
