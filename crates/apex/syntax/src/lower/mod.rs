//! Turns the parser's nodes into the tree. Invariant: the parse has no error, so a node has the parts
//! that the grammar gives it; one that does not is refused, never unwrapped.

mod declarations;
mod expressions;
mod literals;
mod statements;

use tree_sitter::Node;

use crate::DEEPEST;
use crate::tree::{File, Name, SourcePosition, Span, TypeName};

pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

impl SyntaxError {
    pub fn at(node: Node, message: impl Into<String>) -> Self {
        Self { span: node.byte_range(), message: message.into() }
    }
}

type Lowered<T> = Result<T, SyntaxError>;

pub struct Lowering<'a> {
    text: &'a str,
    /// The text as the parser was given it.
    input: &'a [u8],
    /// Where each byte is that continues a character, so that a column needs no scan of its line.
    continuations: Vec<usize>,
    depth: usize,
    objects: Vec<String>,
    /// The offsets of brackets that the parser took for a cast's.
    pub false_casts: Vec<usize>,
}

impl<'a> Lowering<'a> {
    pub fn new(text: &'a str, input: &'a [u8]) -> Self {
        let continuations = if text.is_ascii() {
            Vec::new()
        } else {
            (0..text.len()).filter(|&at| !text.is_char_boundary(at)).collect()
        };
        Self { text, input, continuations, depth: 0, objects: Vec::new(), false_casts: Vec::new() }
    }

    pub fn file(&mut self, root: Node) -> Lowered<File> {
        let mut file = File::default();
        for node in root.named_children(&mut root.walk()) {
            match node.kind() {
                kind if is_type_declaration(kind) => file.types.push(self.type_declaration(node)?),
                "trigger_declaration" => file.triggers.push(self.trigger(node)?),
                "method_declaration" => file.methods.push(self.method(node)?),
                _ => file.statements.extend(self.statement(node)?),
            }
        }
        Ok(File { objects: std::mem::take(&mut self.objects), ..file })
    }

    fn nested<T>(&mut self, node: Node, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == DEEPEST {
            return Err(too_deep(node));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn text(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn name(&self, node: Node) -> Name {
        Name::new(self.text(node), node.byte_range())
    }

    fn position(&self, node: Node) -> SourcePosition {
        let span = node.byte_range();
        let start = node.start_position();
        let continued_before = |end: usize| self.continuations.partition_point(|&at| at < end);
        let column =
            start.column - (continued_before(span.start) - continued_before(span.start - start.column));
        SourcePosition { span, line: start.row as u32 + 1, column: column as u32 + 1 }
    }

    fn unexpected(&self, node: Node) -> SyntaxError {
        let token = self.text(node).split_whitespace().next().unwrap_or_default();
        SyntaxError::at(node, format!("Unexpected token '{}'.", &token[..token.floor_char_boundary(40)]))
    }

    /// Refuses a part that only Java has.
    fn without(&self, node: Node, name: &str) -> Lowered<()> {
        node.child_by_field_name(name).map_or(Ok(()), |found| Err(self.unexpected(found)))
    }

    fn type_name(&mut self, node: Node) -> Lowered<TypeName> {
        let span = node.byte_range();
        self.nested(node, |this| match node.kind() {
            "type_identifier" | "identifier" | "void_type" | "boolean_type" => {
                Ok(TypeName { path: vec![this.name(node)], arguments: Vec::new(), span })
            }
            "scoped_type_identifier" => {
                let mut path = this.type_name(part(node, 0)?)?.path;
                path.push(this.name(part(node, 1)?));
                Ok(TypeName { path, arguments: Vec::new(), span })
            }
            "generic_type" => {
                let arguments = this.type_names(part(node, 1)?)?;
                Ok(TypeName { arguments, span, ..this.type_name(part(node, 0)?)? })
            }
            "array_type" => {
                let element = this.type_name(field(node, "element")?)?;
                this.with_dimensions(element, field(node, "dimensions")?)
            }
            _ => Err(this.unexpected(node)),
        })
    }

    fn type_names(&mut self, list: Node) -> Lowered<Vec<TypeName>> {
        parts(list).into_iter().map(|each| self.type_name(each)).collect()
    }

    fn with_dimensions(&self, element: TypeName, dimensions: Node) -> Lowered<TypeName> {
        match self.text(dimensions).matches('[').count() {
            count if self.depth + height(&element) + count > DEEPEST => Err(too_deep(dimensions)),
            count => Ok((0..count).fold(element, |element, _| list_of(element, dimensions.end_byte()))),
        }
    }
}

fn too_deep(node: Node) -> SyntaxError {
    SyntaxError::at(node, format!("This is nested more than {DEEPEST} deep, the limit"))
}

fn height(named: &TypeName) -> usize {
    named.arguments.iter().map(|argument| height(argument) + 1).max().unwrap_or(0)
}

fn list_of(element: TypeName, end: usize) -> TypeName {
    let span = element.span.start..end;
    let path = ["System", "List"].map(|name| Name::new(name, span.clone())).into();
    TypeName { path, arguments: vec![element], span }
}

fn is_type_declaration(kind: &str) -> bool {
    matches!(kind, "class_declaration" | "interface_declaration" | "enum_declaration")
}

/// The named children, without comments.
fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn part(node: Node, index: usize) -> Lowered<Node> {
    parts(node).get(index).copied().ok_or_else(|| SyntaxError::at(node, "This is incomplete"))
}

fn part_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.named_children(&mut node.walk()).find(|child| child.kind() == kind)
}

fn field<'t>(node: Node<'t>, name: &str) -> Lowered<Node<'t>> {
    node.child_by_field_name(name).ok_or_else(|| SyntaxError::at(node, format!("This has no {name}")))
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    let is_part = |child: &Node| child.is_named() && !child.is_extra();
    node.children_by_field_name(name, &mut node.walk()).filter(is_part).collect()
}
