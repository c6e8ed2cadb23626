//! The forms that a language on the VM adds to the common expressions.

use wavestep_expressions::{Evaluator, Fault, Node, VisibleName};
use wavestep_model::{ArcStr, Catalog, VariableId};

/// What a [`Node::Special`] holds.
#[derive(Debug)]
pub enum Syntax {
    /// Source that can stand as an operand, with a gap for each operand of its own between one piece and the next.
    Template(Vec<String>),
    /// Its operand and the `?` of a `?.` after it.
    Safe,
    /// Its first operand, which a search must not work out in the common way. It may read the others, which are
    /// made by [`if_visible`].
    Careful,
    /// A name that is no variable, such as a class's. It may depend on its operands.
    Free(ArcStr),
}

impl Syntax {
    pub fn of(node: &Node) -> Option<&Self> {
        if let Node::Special(form, _) = node { form.downcast_ref() } else { None }
    }
}

/// The variable of this name if the frame sees one, and otherwise a [`Syntax::Free`] name with these operands.
pub fn if_visible(name: &str, operands: Vec<Node>, catalog: &Catalog) -> Node {
    let mut visible = VisibleName::default();
    visible.name = name.into();
    visible.dotted = name.into();
    let is_named = |&id: &VariableId| catalog.dialect.is_same_name(&catalog[id].name, name);
    visible.candidates = catalog.variable_ids().filter(is_named).collect();
    Node::Either(Box::new([
        Node::Visible(Box::new(visible)),
        Node::special(Syntax::Free(name.into()), operands),
    ]))
}

/// Of a [`Node::Either`], the first if it starts with a name that the frame sees, and otherwise the second.
pub fn choose<'n>(
    [first, second]: &'n mut [Node; 2],
    evaluator: &mut Evaluator,
) -> Result<&'n mut Node, Fault> {
    let mut start = &mut *first;
    while let Node::Field(parent, _) = start {
        start = parent;
    }
    let is_unbound = match start {
        Node::Visible(name) => evaluator.bind(name)?.is_none(),
        _ => false,
    };
    Ok(if is_unbound { second } else { first })
}

/// Whether it is a free name with any fields after it, as in `Schema.SObjectType`, and so may be no value.
pub fn is_free_path(mut node: &mut Node, evaluator: &mut Evaluator) -> Result<bool, Fault> {
    loop {
        node = match inner(node) {
            Node::Field(parent, _) => parent,
            Node::Either(nodes) => {
                let [Node::Visible(name), otherwise] = &mut **nodes else { return Ok(false) };
                return Ok(
                    matches!(Syntax::of(otherwise), Some(Syntax::Free(_))) && evaluator.bind(name)?.is_none()
                );
            }
            other => return Ok(matches!(Syntax::of(other), Some(Syntax::Free(_)))),
        };
    }
}

/// The node without any [`Syntax::Careful`] around it.
pub(super) fn inner(node: &mut Node) -> &mut Node {
    if matches!(Syntax::of(node), Some(Syntax::Careful)) { inner(&mut node.operands()[0]) } else { node }
}

pub(super) fn is_safe(node: &Node) -> bool {
    matches!(Syntax::of(node), Some(Syntax::Safe))
}

/// An operand without any [`Syntax::Safe`] around it, so that it is an expression by itself.
pub(super) fn operand(node: &mut Node, index: usize) -> &mut Node {
    let operand = &mut node.operands()[index];
    if is_safe(operand) { &mut operand.operands()[0] } else { operand }
}
