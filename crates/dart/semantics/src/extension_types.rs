//! Declines a member that may be an extension type's. Such a type exists only for the compiler: its values are
//! recorded as their representation, whose own member of that name may do something else.

use wavestep_expressions::{Fault, Node};
use wavestep_model::ArcStr;

use crate::declarations::Declarations;
use crate::evaluate::Evaluation;
use crate::form::Form;
use crate::library::is_among;
use crate::values::{Item, Kind, View};

/// Has the receiver of a member or an operator checked, if an extension type declares one of that name.
pub fn guard(node: &mut Node, declarations: &Declarations) {
    let member: ArcStr = match node {
        Node::Field(_, name) => name.clone(),
        Node::Call(call) if call.has_receiver => call.name.clone(),
        Node::Index(_) => "[]".into(),
        Node::Negate(_) => "-".into(),
        // `~x` is read as `x ^ -1`.
        Node::Binary(operator, nodes) if operator.symbol() == "^" && is_minus_one(&nodes[1]) => "~".into(),
        Node::Binary(operator, _) => operator.symbol().into(),
        Node::Special(form, _) => match form.downcast_ref() {
            Some(Form::Getter(name)) => name.clone(),
            Some(Form::Operator(operator)) => operator.symbol().into(),
            Some(Form::TruncatingDivide) => "~/".into(),
            _ => return,
        },
        _ => return,
    };
    let Some(receiver) = node.operands().first_mut() else { return };
    let is_guarded =
        matches!(receiver, Node::Special(form, _) if matches!(form.downcast_ref(), Some(Form::Receiver(_))));
    if declarations.representations(&member).next().is_some()
        && !is_guarded
        && !is_of_a_class(receiver, declarations)
    {
        *receiver = Node::special(Form::Receiver(member), vec![receiver.take()]);
    }
}

fn is_minus_one(node: &Node) -> bool {
    matches!(node, Node::Literal(wavestep_model::Value::Long(-1)))
}

/// Whether its static type is surely no extension type.
fn is_of_a_class(node: &Node, declarations: &Declarations) -> bool {
    match node {
        Node::Literal(_) => true,
        Node::Visible(name) => declarations.has_only_classes(&name.name),
        Node::Field(_, name) => declarations.has_only_classes(name),
        Node::Negate(node) | Node::Old(node) => is_of_a_class(node, declarations),
        Node::Index(nodes) | Node::Binary(_, nodes) => is_of_a_class(&nodes[0], declarations),
        _ => false,
    }
}

impl Evaluation<'_, '_> {
    /// Passes unless the value may be of an extension type that declares the member.
    pub fn require_own_member(&mut self, receiver: &Item, member: &ArcStr) -> Result<(), Fault> {
        let classes = match self.view(receiver)? {
            View::Int(_) => "int num",
            View::Double(_) => "double num",
            View::Text(_) => "String",
            View::Bool(_) => "bool",
            View::Collection(Kind::List) => "List",
            View::Collection(Kind::Set) => "Set",
            View::Collection(Kind::Map) => "Map",
            View::Null => return Err(Fault::NeedsProgram(member.clone())),
            _ => "",
        };
        let closed = if classes.is_empty() {
            "int double num String bool"
        } else {
            "int double num String bool List Set Map"
        };
        let may_hold =
            |representation: &str| is_among(classes, representation) || !is_among(closed, representation);
        if self.dart.declarations(self.catalog()).representations(member).any(may_hold) {
            return Err(Fault::NeedsProgram(member.clone()));
        }
        Ok(())
    }
}
