//! Works out from the recorded values alone what means the same whatever the declared types are.
//! Invariant: it gives what the compiled expression would or else nothing, and it gives all that a search's quick
//! path does.

use wavestep_expressions::{Builtin, Call, Evaluator, Fault, Found, Node, Operator};
use wavestep_model::{ArcStr, Catalog, Shape, TypeId, Value};
use wavestep_vm::expressions::{Syntax, choose, is_free_path};

use super::ApexSemantics;

pub enum Miss {
    Fault(Fault),
    /// It takes the compiler.
    Hard,
}

impl<T: Into<Fault>> From<T> for Miss {
    fn from(fault: T) -> Self {
        Self::Fault(fault.into())
    }
}

pub type Outcome<T = Found> = Result<T, Miss>;

/// The length of an Id's short form, which a map of Ids makes long before it looks.
const SHORT_ID: usize = 15;

pub struct Direct<'a, 'e> {
    pub semantics: &'a ApexSemantics,
    pub evaluator: &'a mut Evaluator<'e>,
}

impl Direct<'_, '_> {
    pub fn catalog(&self) -> &Catalog {
        self.evaluator.replay().catalog()
    }

    pub fn evaluate(&mut self, node: &mut Node) -> Outcome {
        if matches!(node, Node::Field(..)) && is_free_path(node, self.evaluator)? {
            return self.constant(node)?.map(Found::from).ok_or(Miss::Hard);
        }
        match node {
            Node::Literal(_) | Node::Old(_) | Node::Changed(_) => Ok(self.evaluator.evaluate_common(node)?),
            Node::Visible(_) | Node::Signal(_) => self.variable(node),
            Node::Either(nodes) => {
                let chosen = choose(nodes, self.evaluator)?;
                self.evaluate(chosen)
            }
            Node::Field(parent, name) => {
                let holder = self.receiver(parent)?;
                self.field(holder, parent, name)
            }
            Node::Index(nodes) => {
                let parent = self.plain(&mut nodes[0])?;
                let key = self.evaluate(&mut nodes[1])?.value;
                Ok(self.evaluator.index(&parent, key)?)
            }
            Node::Not(operand) => Ok(Value::Bool(!self.truth(operand, "!")?).into()),
            Node::Negate(operand) => Ok(match self.plain(operand)? {
                Value::Int(number) => Value::Int(number.wrapping_neg()).into(),
                Value::Long(number) => Value::Long(number.wrapping_neg()).into(),
                Value::Double(number) => Value::Double(-number).into(),
                _ => return Err(Miss::Hard),
            }),
            Node::Binary(operator @ (Operator::And | Operator::Or), nodes) => {
                let first = self.truth(&mut nodes[0], operator.symbol())?;
                let is_open = first == (*operator == Operator::And);
                Ok(Value::Bool(if is_open { self.truth(&mut nodes[1], operator.symbol())? } else { first })
                    .into())
            }
            Node::Binary(operator, nodes) => self.binary(*operator, nodes).map(Found::from),
            Node::Call(call) => self.call(call),
            Node::Special(form, operands) if matches!(form.downcast_ref(), Some(Syntax::Careful)) => {
                self.carefully(&mut operands[0])
            }
            Node::Choice(_) | Node::Special(..) => Err(Miss::Hard),
        }
    }

    fn plain(&mut self, node: &mut Node) -> Outcome<Value> {
        let value = self.evaluate(node)?.value;
        Ok(self.evaluator.reader().plain(value)?)
    }

    fn truth(&mut self, node: &mut Node, operator: &'static str) -> Outcome<bool> {
        match self.plain(node)? {
            Value::Bool(truth) => Ok(truth),
            Value::Null => Err(Fault::Operand(operator, "null").into()),
            _ => Err(Miss::Hard),
        }
    }

    /// What a path from a class gives, such as an enum's constant. It is mostly worked out only once.
    fn constant(&mut self, node: &mut Node) -> Result<Option<Value>, Fault> {
        self.semantics.interpreter(self.catalog())?.evaluate_whole(node, self.evaluator)
    }

    fn variable(&mut self, node: &mut Node) -> Outcome {
        let unassigned = match self.evaluator.evaluate_common(node) {
            Err(fault @ Fault::Unassigned(_)) => fault,
            found => return Ok(found?),
        };
        let variable = match node {
            Node::Visible(name) => self.evaluator.bind(name)?.map(|(variable, _)| variable),
            Node::Signal(signal) => Some(signal.root.variable),
            _ => None,
        };
        if !variable.is_some_and(|variable| self.semantics.outline(self.catalog()).is_lazy_static(variable)) {
            return Err(unassigned.into());
        }
        // The program would set up the class's statics first.
        match self.constant(node) {
            Ok(Some(value)) => Ok(value.into()),
            Err(fault @ Fault::Trace(_)) => Err(fault.into()),
            Err(fault) if !self.evaluator.is_condition => {
                Err(Fault::Declined(format!("{unassigned}, and its class cannot be set up here: {fault}"))
                    .into())
            }
            _ => Err(unassigned.into()),
        }
    }

    /// What is before a dot. A class that is spelled as some variable is has no mark, and is known only here.
    fn receiver(&mut self, node: &mut Node) -> Outcome<Value> {
        match self.evaluate(node) {
            Err(Miss::Fault(Fault::Unbound(name)))
                if !self.evaluator.is_condition
                    && self.semantics.outline(self.catalog()).is_class(&name, self.catalog())
                    && matches!(node, Node::Visible(_)) =>
            {
                Err(Miss::Hard)
            }
            found => Ok(found?.value),
        }
    }

    fn field(&mut self, holder: Value, parent: &Node, name: &ArcStr) -> Outcome {
        let is_null = holder == Value::Null;
        match self.evaluator.field(holder, name) {
            Err(fault @ Fault::Trace(_)) => Err(fault.into()),
            Err(fault) if fault.is_unknown() => Err(fault.into()),
            // A record that a field holds may be null, and a field of it then is too.
            Err(fault)
                if is_null && matches!(parent, Node::Visible(_) | Node::Signal(_) | Node::Index(_)) =>
            {
                Err(fault.into())
            }
            Err(_) => Err(Miss::Hard),
            Ok(found) => Ok(found),
        }
    }

    /// A node that `prepare` has marked.
    fn carefully(&mut self, node: &mut Node) -> Outcome {
        if is_free_path(node, self.evaluator)? {
            return Err(Miss::Hard);
        }
        match node {
            Node::Binary(..) => self.evaluate(node),
            Node::Field(parent, name) => {
                let holder = self.receiver(parent)?;
                match self.property(&holder, name)? {
                    Some(found) => Ok(found),
                    None => self.field(holder, parent, name),
                }
            }
            Node::Visible(name) => match self.evaluator.bind(name)? {
                Some((variable, false))
                    if !self.semantics.outline(self.catalog()).is_static_property(variable) =>
                {
                    self.variable(node)
                }
                _ => Err(Miss::Hard),
            },
            _ => Err(Miss::Hard),
        }
    }

    /// What a property that only gives a field gives. None if the name is that of one plain field.
    fn property(&mut self, holder: &Value, name: &ArcStr) -> Outcome<Option<Found>> {
        let (&Value::Object(id), Some((type_id, Shape::Record, _))) =
            (holder, self.evaluator.reader().outline(holder)?)
        else {
            return Ok(None);
        };
        let catalog = self.catalog();
        let declared = &catalog[type_id];
        if declared.fields.iter().filter(|field| field.eq_ignore_ascii_case(name)).count() > 1 {
            return Err(Miss::Hard);
        }
        let at = self.evaluator.at;
        // In its own accessors, a property's name means the field behind it.
        let function =
            self.evaluator.replay().frame(at.thread, at.depth).map(|view| &catalog[view.frame.function].name);
        let is_in_accessor = function.is_some_and(|name| name.ends_with(".get") || name.ends_with(".set"));
        match self.semantics.returned_cell(type_id, name, true, catalog) {
            Some(index) if !is_in_accessor => Ok(self.evaluator.reader().cell(id, index)?.map(Found::from)),
            _ if self.semantics.outline(catalog).is_property_of(declared, name) => Err(Miss::Hard),
            _ => Ok(None),
        }
    }

    fn call(&mut self, call: &mut Call) -> Outcome {
        let Some(first) = call.operands.first_mut() else { return Err(Miss::Hard) };
        if call.has_receiver && is_free_path(first, self.evaluator)? {
            return Err(Miss::Hard);
        }
        let subject = self.receiver(first)?;
        let outline = self.evaluator.reader().outline(&subject)?;
        if let (&Value::Object(id), Some((type_id, ..)), 1, true) =
            (&subject, outline, call.operands.len(), call.has_receiver)
            && let Some(index) = self.semantics.returned_cell(type_id, &call.name, false, self.catalog())
        {
            return self.evaluator.reader().cell(id, index)?.map(Found::from).ok_or(Miss::Hard);
        }
        let builtin = call.builtin.ok_or(Miss::Hard)?;
        let argument = match call.operands.get_mut(1) {
            Some(node) => self.evaluate(node)?.value,
            None => Value::Absent,
        };
        if call.has_receiver && !self.is_common(call, &subject, &argument)? {
            return Err(Miss::Hard);
        }
        Ok(self.evaluator.builtin(builtin, subject, argument)?)
    }

    /// Whether a method of Apex's library does with these values what the built-in call of its name does.
    fn is_common(&mut self, call: &Call, subject: &Value, argument: &Value) -> Outcome<bool> {
        let mut reader = self.evaluator.reader();
        let is_token = matches!(subject, Value::Object(_));
        let subject = reader.plain(subject.clone())?;
        let argument = reader.plain(argument.clone())?;
        let collection = reader
            .outline(&subject)?
            .filter(|(_, shape, _)| matches!(shape, Shape::List | Shape::Set | Shape::Map));
        Ok(match (call.builtin, &subject, &argument, collection) {
            (Some(Builtin::Length | Builtin::IsEmpty), Value::Text(_), ..) => true,
            (Some(Builtin::Length | Builtin::IsEmpty), .., Some(_)) => true,
            (Some(Builtin::Name), Value::Symbol(_), ..) => !is_token,
            (
                Some(Builtin::Contains | Builtin::StartsWith | Builtin::EndsWith),
                Value::Text(_),
                Value::Text(_),
                _,
            ) => true,
            (Some(Builtin::Get), _, Value::Int(_), Some((_, Shape::List, _))) => true,
            (Some(Builtin::Get), _, key, Some((type_id, Shape::Map, _)))
            | (Some(Builtin::Contains), _, key, Some((type_id, Shape::Map | Shape::Set, _))) => {
                is_plain_key(key, type_id, self.catalog())
            }
            _ => false,
        })
    }
}

/// Whether a map or a set looks for this key as it is.
fn is_plain_key(key: &Value, collection: TypeId, catalog: &Catalog) -> bool {
    let declared = &catalog[collection];
    // One that extends a map or a set finds names in any case.
    if declared.supertypes.iter().any(|name| name.starts_with("Map<") || name == "Set<String>") {
        return false;
    }
    match (declared.name.split(['<', ',', '>']).nth(1), key) {
        (Some("String"), Value::Text(text)) => text.len() != SHORT_ID,
        (Some("Id"), Value::Text(text)) => super::operators::is_id(text) && text.len() != SHORT_ID,
        (Some("Integer" | "Long"), Value::Int(_)) | (Some("Long"), Value::Long(_)) => true,
        _ => false,
    }
}
