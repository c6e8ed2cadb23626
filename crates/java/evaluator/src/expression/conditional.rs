//! `a ? b : c`. If both branches are numbers its type is the wider of theirs, so the branch that does not run still
//! decides whether the result is `1` or `1.0`, and whether a null box throws.

use wavestep_expressions::{Node, Operator};
use wavestep_model::Value;

use super::TypedValue;
use super::forms::JavaForm;
use crate::abrupt::Completion;
use crate::interpreter::Interpreter;
use crate::primitive::{Primitive, PrimitiveType};
use crate::value::JValue;

/// What matters here of a branch's type.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Primitive(PrimitiveType),
    Boxed(PrimitiveType),
    Other,
}

impl Branch {
    fn of(type_name: &str) -> Self {
        match (PrimitiveType::named(type_name), PrimitiveType::unboxed(type_name)) {
            (Some(kind), _) => Self::Primitive(kind),
            (_, Some(kind)) => Self::Boxed(kind),
            _ => Self::Other,
        }
    }

    fn kind(self) -> Option<PrimitiveType> {
        match self {
            Self::Primitive(kind) | Self::Boxed(kind) => Some(kind),
            Self::Other => None,
        }
    }
}

/// The one thing that they all are.
fn sole(mut branches: impl Iterator<Item = Branch>) -> Option<Branch> {
    let first = branches.next()?;
    branches.all(|other| other == first).then_some(first)
}

impl Interpreter<'_, '_> {
    pub(super) fn conditional(&mut self, nodes: &mut [Node; 3]) -> Completion<TypedValue> {
        let [test, first, second] = nodes;
        let (taken, other) = if self.truth(test, "?")? { (first, second) } else { (second, first) };
        let result = self.evaluate(taken)?;
        if result.value.as_primitive().is_none()
            && (!result.value.is_null() || matches!(taken, Node::Literal(_)))
        {
            return Ok(result.value.into());
        }
        let theirs = match self.branch_of(other) {
            Some(branch) => branch,
            None => self.guess_branch(),
        };
        let Some(other_kind) = theirs.kind() else { return Ok(result.value.boxed().into()) };
        let own = match self.branch_by_value(&result, taken) {
            Some(branch) => branch,
            None => {
                let as_box = Branch::Boxed(result.value.as_primitive().map_or(other_kind, Primitive::kind));
                [as_box, Branch::Other][self.guess(2, || UNTOLD_TYPE)]
            }
        };
        let own_kind = match own.kind() {
            Some(kind) if (kind == PrimitiveType::Boolean) == (other_kind == PrimitiveType::Boolean) => kind,
            _ => return Ok(result.value.boxed().into()),
        };
        if own == theirs {
            return Ok(result);
        }
        let kind = match (own_kind, other_kind) {
            _ if own_kind == other_kind || self.constant_fits(other, own_kind) => own_kind,
            _ if self.constant_fits(taken, other_kind) => other_kind,
            (PrimitiveType::Byte, PrimitiveType::Short) | (PrimitiveType::Short, PrimitiveType::Byte) => {
                PrimitiveType::Short
            }
            _ => own_kind.promoted(other_kind),
        };
        Ok(JValue::from(result.value.primitive()?.cast(kind)).into())
    }

    fn guess_branch(&mut self) -> Branch {
        use PrimitiveType::{Boolean, Double, Float, Int, Long};
        let kinds = [Boolean, Int, Long, Float, Double];
        kinds
            .get(self.guess(kinds.len() + 1, || UNTOLD_TYPE))
            .map_or(Branch::Other, |&kind| Branch::Primitive(kind))
    }

    /// Whether it is a constant int that a narrower type can hold, as the `0` of `upper ? 'A' : 0` is.
    fn constant_fits(&mut self, node: &mut Node, kind: PrimitiveType) -> bool {
        if kind >= PrimitiveType::Int {
            return false;
        }
        let mut is_literal = true;
        let mut may_be_constant = true;
        let classes = self.classes();
        let within = self.frame_class();
        node.visit(&mut |part| match part {
            Node::Literal(_) | Node::Binary(..) | Node::Negate(_) | Node::Not(_) | Node::Choice(_) => {}
            Node::Call(_) | Node::Index(_) => may_be_constant = false,
            Node::Visible(name) => {
                is_literal = false;
                may_be_constant &=
                    name.name.starts_with(char::is_uppercase) || classes.may_be_final(within, &name.name);
            }
            _ => is_literal &= matches!(JavaForm::of(part), Some(JavaForm::Cast(_) | JavaForm::Plus)),
        });
        let fits = match self.speculate(|jvm| jvm.evaluate(node)).map(|typed| typed.value) {
            Some(JValue::Primitive(number @ Primitive::Int(_))) => number.cast(kind).long() == number.long(),
            _ => false,
        };
        // A final variable is a constant too, if what it was given is one.
        fits && may_be_constant && (is_literal || self.guess(2, || UNTOLD_TYPE) == 0)
    }

    /// The type of a branch that does not run.
    fn branch_of(&mut self, node: &mut Node) -> Option<Branch> {
        match self.speculate(|jvm| jvm.evaluate(node)) {
            Some(typed) => self.branch_by_value(&typed, node),
            None => self.branch_by_form(node),
        }
    }

    fn branch_by_value(&mut self, typed: &TypedValue, node: &mut Node) -> Option<Branch> {
        match (self.static_type(typed), &typed.value) {
            (Some(name), _) => Some(Branch::of(name)),
            (None, JValue::Null | JValue::Boxed(..)) => self.branch_by_form(node),
            _ => Some(Branch::Other),
        }
    }

    /// By its declarations alone.
    fn branch_by_form(&mut self, node: &mut Node) -> Option<Branch> {
        let classes = self.classes();
        match node {
            Node::Literal(Value::Null) => Some(Branch::Other),
            Node::Visible(name) if name.receivers.is_empty() => {
                sole(name.candidates.iter().map(|&id| Branch::of(&classes.catalog[id].type_name)))
            }
            Node::Field(_, name) if name == "length" => Some(Branch::Primitive(PrimitiveType::Int)),
            Node::Field(_, name) => {
                let owners = classes
                    .catalog
                    .types()
                    .iter()
                    .filter(|declared| declared.fields.iter().any(|field| field == name.as_str()));
                let types = owners
                    .map(|declared| classes.field_type(&declared.name, name))
                    .collect::<Option<Vec<_>>>()?;
                sole(types.into_iter().map(Branch::of)).filter(|branch| *branch != Branch::Other)
            }
            Node::Index(nodes) => {
                let array = self.speculate(|jvm| jvm.evaluate(&mut nodes[0]))?;
                Some(Branch::of(self.static_type(&array)?.strip_suffix("[]")?))
            }
            Node::Negate(operand) => {
                Some(Branch::Primitive(self.branch_of(operand)?.kind()?.promoted(PrimitiveType::Int)))
            }
            Node::Not(_) => Some(Branch::Primitive(PrimitiveType::Boolean)),
            Node::Binary(operator, nodes) => self.branch_of_operation(*operator, nodes),
            Node::Call(call) => {
                self.branch_of_call(&call.name, if call.has_receiver { call.operands.first() } else { None })
            }
            _ => match JavaForm::of(node)? {
                JavaForm::Cast(wanted) if wanted.dimensions == 0 => Some(Branch::of(&wanted.name)),
                JavaForm::Same(_) | JavaForm::InstanceOf(..) => {
                    Some(Branch::Primitive(PrimitiveType::Boolean))
                }
                _ => None,
            },
        }
    }

    fn branch_of_operation(&mut self, operator: Operator, nodes: &mut [Node; 2]) -> Option<Branch> {
        if operator.compares() || matches!(operator, Operator::And | Operator::Or) {
            return Some(Branch::Primitive(PrimitiveType::Boolean));
        }
        let is_shift =
            matches!(operator, Operator::ShiftLeft | Operator::ShiftRight | Operator::ShiftRightUnsigned);
        Some(match (self.branch_of(&mut nodes[0])?.kind(), self.branch_of(&mut nodes[1])?.kind()) {
            (Some(PrimitiveType::Boolean), Some(PrimitiveType::Boolean)) => {
                Branch::Primitive(PrimitiveType::Boolean)
            }
            (Some(left), Some(right)) => {
                Branch::Primitive(left.promoted(if is_shift { left } else { right }))
            }
            _ => Branch::Other,
        })
    }

    fn branch_of_call(&mut self, name: &str, receiver: Option<&Node>) -> Option<Branch> {
        let classes = self.classes();
        if let Some(declared) = receiver.and_then(|receiver| self.looked_up_type(receiver, name)) {
            return Some(Branch::of(&declared));
        }
        let own = classes.files().flat_map(|file| file.methods_named(name));
        let own = own
            .map(|method| (!method.is_generic).then(|| Branch::of(&method.id.result)))
            .collect::<Option<Vec<_>>>()?;
        let library = match name {
            "size" | "length" | "indexOf" | "hashCode" | "compareTo" | "ordinal" | "intValue"
            | "parseInt" | "len" => Some(Branch::of("int")),
            "charAt" => Some(Branch::of("char")),
            "isEmpty" | "equals" | "contains" | "containsKey" | "startsWith" | "endsWith" => {
                Some(Branch::of("boolean"))
            }
            "toString" | "substring" | "trim" | "name" => Some(Branch::Other),
            _ if crate::library::has_method_named(name) => return None,
            _ => None,
        };
        sole(own.into_iter().chain(library))
    }
}

const UNTOLD_TYPE: &str =
    "the type of this `?:` depends on a declaration that is not recorded; cast its branches";
