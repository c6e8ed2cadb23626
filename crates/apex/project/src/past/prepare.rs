//! Marks the parts of an expression that a search would get wrong by working them out in the common way.

use std::collections::BTreeSet;

use wavestep_expressions::{Call, Node, Operator, VisibleName};
use wavestep_model::{Catalog, Owner, Value, VariableId};
use wavestep_vm::expressions::{Syntax, if_visible};

use super::outline::{Outline, binds_in};

/// A Decimal of up to this many characters compares as the Double nearest to it does.
const LONGEST_EXACT: usize = 15;

/// The methods whose query may bind any variable in scope.
const DYNAMIC_QUERIES: [&str; 5] =
    ["query", "countquery", "getquerylocator", "getcursor", "getpaginationcursor"];

/// The operands have been prepared.
pub fn prepare(node: &mut Node, outline: &Outline, catalog: &Catalog) {
    let preparer = Preparer { outline, catalog };
    // None if the node needs no care, and otherwise what else it may read.
    let reads = match node {
        Node::Visible(name) => preparer.is_subtle(name).then(|| vec![preparer.this()]),
        Node::Signal(signal) => outline.is_static_property(signal.root.variable).then(Vec::new),
        Node::Field(parent, name) => {
            preparer.mark_class(parent);
            preparer.is_subtle_field(name).then(Vec::new)
        }
        Node::Call(call) => preparer.call(call),
        Node::Either(_) => preparer.either(node),
        Node::Index(nodes) => {
            to_double(&mut nodes[1]);
            None
        }
        Node::Negate(operand) => {
            if let Node::Literal(Value::Decimal(digits)) = &**operand
                && digits.starts_with(|first| ('1'..='9').contains(&first))
            {
                *node = Node::Literal(Value::Decimal(format!("-{digits}").into()));
            }
            None
        }
        Node::Binary(operator, nodes) => preparer.binary(*operator, nodes),
        _ => None,
    };
    if let Some(mut operands) = reads {
        operands.insert(0, node.take());
        *node = Node::special(Syntax::Careful, operands);
    }
}

fn to_double(node: &mut Node) {
    if let Node::Literal(Value::Decimal(digits)) = node
        && digits.len() <= LONGEST_EXACT
        && let Ok(number) = digits.parse()
    {
        *node = Node::Literal(Value::Double(number));
    }
}

/// Takes the marks off a name and the fields after it. Returns whether one of them asked for care.
fn unmark(node: &mut Node) -> bool {
    if matches!(Syntax::of(node), Some(Syntax::Careful)) {
        *node = node.operands()[0].take();
        unmark(node);
        return true;
    }
    match node {
        Node::Field(parent, _) => unmark(parent),
        Node::Either(nodes) => {
            *node = nodes[0].take();
            false
        }
        _ => false,
    }
}

struct Preparer<'a> {
    outline: &'a Outline,
    catalog: &'a Catalog,
}

impl Preparer<'_> {
    fn this(&self) -> Node {
        if_visible("this", Vec::new(), self.catalog)
    }

    /// Whether a field of this name may be a property, or be hidden by a subclass's.
    fn is_subtle_field(&self, name: &str) -> bool {
        let count =
            |fields: &[String]| fields.iter().filter(|field| field.eq_ignore_ascii_case(name)).count();
        self.outline.is_property_name(name)
            || self.catalog.types().iter().any(|declared| count(&declared.fields) > 1)
    }

    /// Whether a bare name may also be a static that is inherited, or one that a subclass's field seems to hide.
    fn is_subtle(&self, name: &VisibleName) -> bool {
        let is_subtle_static = |&id: &VariableId| match &self.catalog[id].owner {
            Owner::Global(class) => !class.is_empty() && self.outline.is_extended(class, self.catalog),
            Owner::Local(_) => false,
        };
        self.is_subtle_field(&name.name) || name.candidates.iter().any(is_subtle_static)
    }

    /// Leaves it to the compiler what the name before a dot means, wherever that is no variable, if it may be a class.
    fn mark_class(&self, node: &mut Node) {
        let Node::Visible(name) = node else { return };
        let catalog = self.catalog;
        let is_own_variable = |&id: &VariableId| {
            let is_library = matches!(catalog[id].owner, Owner::Local(function) if catalog[function].library);
            catalog[id].name == name.name && !is_library
        };
        let is_field =
            || catalog.types().iter().flat_map(|declared| &declared.fields).any(|field| *field == name.name);
        if name.candidates.iter().any(is_own_variable)
            || is_field()
            || !self.outline.is_class(&name.name, catalog)
        {
            return;
        }
        // Which inner classes there are depends on the frame, as `this` does.
        let class = Node::special(Syntax::Free(name.name.clone()), vec![self.this()]);
        *node = Node::Either(Box::new([node.take(), class]));
    }

    fn call(&self, call: &mut Call) -> Option<Vec<Node>> {
        if !call.has_receiver {
            return call.builtin.is_none().then(|| vec![self.this()]);
        }
        self.mark_class(&mut call.operands[0]);
        if !DYNAMIC_QUERIES.iter().any(|name| name.eq_ignore_ascii_case(&call.name)) {
            return None;
        }
        let mut typed = BTreeSet::new();
        for operand in &mut call.operands {
            operand.visit(&mut |node| {
                if let Node::Literal(Value::Text(text)) = node {
                    typed.extend(binds_in(text));
                }
            });
        }
        let catalog = self.catalog;
        let bound = self.outline.binds(catalog);
        let locals = catalog.variables().iter().filter(|variable| matches!(variable.owner, Owner::Local(_)));
        let names: BTreeSet<String> = locals.map(|variable| variable.name.to_lowercase()).collect();
        let names =
            names.iter().filter(|&name| bound.contains(name) || typed.contains(name) || name == "this");
        Some(names.map(|name| if_visible(name, Vec::new(), catalog)).collect())
    }

    /// A path that the frame may see, and else a signal or a constant.
    fn either(&self, node: &mut Node) -> Option<Vec<Node>> {
        let Node::Either(nodes) = node else { return None };
        let [first, second] = &mut **nodes;
        if !matches!(second, Node::Literal(_)) {
            return unmark(first).then(Vec::new);
        }
        // The compiler knows what `Color.RED` and `Account.Name` are better than a name can tell.
        let mut is_marked = false;
        first.visit(&mut |part| is_marked |= Syntax::of(part).is_some());
        if is_marked {
            *node = first.take();
        }
        None
    }

    fn binary(&self, operator: Operator, nodes: &mut [Node; 2]) -> Option<Vec<Node>> {
        use Operator::{Divide, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let is_nonzero = matches!(nodes[1], Node::Literal(Value::Int(1..) | Value::Long(1..)));
        match operator {
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                nodes.iter_mut().for_each(to_double)
            }
            // Dividing a Double by zero throws.
            Divide if !is_nonzero && nodes.iter_mut().any(|operand| self.may_be_double(operand)) => {
                return Some(Vec::new());
            }
            _ => {}
        }
        None
    }

    fn may_be_double(&self, node: &mut Node) -> bool {
        let may_hold = |&id: &VariableId| ["Double", "Object"].contains(&&*self.catalog[id].type_name);
        match node {
            Node::Literal(value) => matches!(value, Value::Double(_) | Value::Float(_)),
            Node::Visible(name) => !name.receivers.is_empty() || name.candidates.iter().any(may_hold),
            Node::Signal(signal) => may_hold(&signal.root.variable),
            Node::Binary(..) | Node::Negate(_) => {
                node.operands().iter_mut().any(|operand| self.may_be_double(operand))
            }
            _ => true,
        }
    }
}
