//! A naive interpreter. Each value carries the set of all the statements that it depends on.
//!
//! A statement depends on what it reads, and on each test before it that could have kept it from running. An element
//! depends on its last write. A size depends on the statements that put something in or took it out, and not on
//! the values that they put in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::program::{Action, Expression, Id, PARAMETERS, Program, Statement, Type};

pub type Causes = BTreeSet<Id>;

/// A number, a truth as 0 or 1, or an object's index.
#[derive(Clone, Default)]
pub struct Value {
    pub number: i64,
    pub causes: Causes,
}

impl Value {
    fn with(mut self, causes: &Causes) -> Self {
        self.causes.extend(causes);
        self
    }
}

#[derive(Default)]
struct Object {
    cells: BTreeMap<i64, Value>,
    size: Causes,
}

/// A function as a list of nodes. The one after the last is its exit.
struct Node<'a> {
    statement: &'a Statement,
    /// For a loop over items, whether this is where it starts.
    is_start: bool,
    /// A test goes to the first if it holds.
    next: Vec<usize>,
}

const EXIT: usize = usize::MAX;

/// Adds a block's nodes, and gives the first. `around` has where `continue` and `break` go.
fn flatten<'a>(block: &'a [Statement], after: usize, around: [usize; 2], nodes: &mut Vec<Node<'a>>) -> usize {
    let mut after = after;
    for statement in block.iter().rev() {
        let own = nodes.len();
        nodes.push(Node { statement, is_start: false, next: Vec::new() });
        nodes[own].next = match &statement.action {
            Action::If(_, then, otherwise) => {
                vec![flatten(then, after, around, nodes), flatten(otherwise, after, around, nodes)]
            }
            Action::While(_, body) | Action::ForEach(.., body) => {
                vec![flatten(body, own, [own, after], nodes), after]
            }
            Action::Continue => vec![around[0]],
            Action::Break => vec![around[1]],
            Action::Return(_) | Action::Check(_) => vec![EXIT],
            _ => vec![after],
        };
        after = own;
        if let Action::ForEach(..) = statement.action {
            after = nodes.len();
            nodes.push(Node { statement, is_start: true, next: vec![own] });
        }
    }
    after
}

/// Whether the function can end after a test without coming to a node.
fn can_avoid(nodes: &[Node], test: usize, avoided: usize) -> bool {
    let mut seen = BTreeSet::from([avoided]);
    let mut waiting = nodes[test].next.clone();
    while let Some(node) = waiting.pop() {
        if seen.insert(node) && node != EXIT {
            waiting.extend(&nodes[node].next);
        }
    }
    seen.contains(&EXIT)
}

type Variables = HashMap<String, Value>;

struct Interpreter<'a> {
    program: &'a Program,
    globals: Variables,
    objects: Vec<Object>,
}

/// The value that the program checks.
pub fn run(program: &Program) -> Value {
    let globals = program.globals.iter().map(|name| (name.clone(), Value::default())).collect();
    let mut interpreter = Interpreter { program, globals, objects: Vec::new() };
    interpreter.call(program.functions.len() - 1, Variables::new(), &Causes::new())
}

impl Interpreter<'_> {
    fn call(&mut self, function: usize, mut locals: Variables, called_by: &Causes) -> Value {
        let mut nodes = Vec::new();
        let mut at = flatten(&self.program.functions[function], EXIT, [EXIT; 2], &mut nodes);
        let mut tests: Vec<(usize, Causes)> = Vec::new();
        let mut loops: HashMap<Id, (Value, i64)> = HashMap::new();
        loop {
            let Node { statement, is_start, next } = &nodes[at];
            tests.retain(|(test, _)| can_avoid(&nodes, *test, at));
            let mut here = called_by.clone();
            here.extend(tests.iter().flat_map(|(_, causes)| causes));
            here.insert(statement.id);
            let mut test = None;
            match &statement.action {
                Action::Declare(_, name, value) | Action::Assign(name, value) => {
                    let value = self.evaluate(value, &locals, &here).with(&here);
                    let home = if self.globals.contains_key(name) { &mut self.globals } else { &mut locals };
                    home.insert(name.clone(), value);
                }
                Action::Store(place, value) => {
                    let key = self.evaluate(&place.key, &locals, &here);
                    let value = self.evaluate(value, &locals, &here);
                    self.put(&locals[&place.variable], key.with(&here), value);
                }
                Action::Push(list, value) => {
                    let value = self.evaluate(value, &locals, &here);
                    let end = self.size(&locals[list]).number;
                    self.put(&locals[list], Value { number: end, causes: here }, value);
                }
                Action::Evaluate(call) => drop(self.evaluate(call, &locals, &here)),
                Action::If(condition, ..) | Action::While(condition, _) => {
                    test = Some(self.evaluate(condition, &locals, &here).with(&here));
                }
                Action::ForEach(_, items, _) if *is_start => {
                    drop(loops.insert(statement.id, (locals[items].clone(), 0)))
                }
                Action::ForEach(item, ..) => {
                    let (items, taken) = loops.get_mut(&statement.id).unwrap();
                    let size = self.size(items).with(&here);
                    if let Some(cell) = self.objects[items.number as usize].cells.get(taken) {
                        locals.insert(item.clone(), cell.clone().with(&size.causes));
                    }
                    test = Some(Value { number: (*taken < size.number).into(), ..size });
                    *taken += 1;
                }
                Action::Break | Action::Continue => {}
                Action::Return(value) | Action::Check(value) => {
                    return self.evaluate(value, &locals, &here).with(&here);
                }
            }
            let way = test.as_ref().map_or(0, |test| usize::from(test.number == 0));
            tests.extend(test.map(|test| (at, test.causes)));
            at = next[way];
        }
    }

    fn put(&mut self, object: &Value, key: Value, value: Value) {
        let key = key.with(&object.causes);
        let object = &mut self.objects[object.number as usize];
        if object.cells.insert(key.number, value.with(&key.causes)).is_none() {
            object.size.extend(key.causes);
        }
    }

    fn size(&self, object: &Value) -> Value {
        let own = &self.objects[object.number as usize];
        Value { number: own.cells.len() as i64, causes: own.size.clone() }.with(&object.causes)
    }

    /// `here` has the statement, and what let this part of it run.
    fn evaluate(&mut self, expression: &Expression, locals: &Variables, here: &Causes) -> Value {
        match expression {
            Expression::Number(number) => Value { number: *number, causes: Causes::new() },
            Expression::Variable(name) => locals.get(name).unwrap_or_else(|| &self.globals[name]).clone(),
            Expression::Plus(name, added) => {
                Value { number: locals[name].number + added, ..locals[name].clone() }
            }
            Expression::Modulo(value, divisor) => {
                let value = self.evaluate(value, locals, here);
                Value { number: value.number % divisor, ..value }
            }
            Expression::Arithmetic(_, operands) | Expression::Less(operands) => {
                let left = self.evaluate(&operands[0], locals, here);
                let right = self.evaluate(&operands[1], locals, here);
                let number = match expression {
                    Expression::Arithmetic('+', _) => (left.number + right.number) % 7,
                    Expression::Arithmetic(..) => left.number * right.number % 7,
                    _ => (left.number < right.number).into(),
                };
                Value { number, ..left }.with(&right.causes)
            }
            Expression::Not(test) => {
                let test = self.evaluate(test, locals, here);
                Value { number: 1 - test.number, ..test }
            }
            Expression::And(operands) | Expression::Or(operands) => {
                let left = self.evaluate(&operands[0], locals, here);
                if (left.number == 1) == matches!(expression, Expression::Or(_)) {
                    return left;
                }
                self.evaluate(&operands[1], locals, &(here | &left.causes)).with(&left.causes)
            }
            Expression::Call(function, arguments) => {
                let mut parameters = Variables::new();
                for ((_, name), argument) in PARAMETERS.iter().zip(arguments) {
                    parameters.insert(name.to_string(), self.evaluate(argument, locals, here).with(here));
                }
                self.call(*function, parameters, here)
            }
            Expression::Read(place) => {
                let object = &locals[&place.variable];
                let key = self.evaluate(&place.key, locals, here).with(&object.causes);
                self.objects[object.number as usize].cells[&key.number].clone().with(&key.causes)
            }
            Expression::Size(list) => self.size(&locals[list]),
            Expression::Has(map, key) => {
                let map = &locals[map];
                let key = self.evaluate(key, locals, here).with(&map.causes);
                let own = &self.objects[map.number as usize];
                match own.cells.get(&key.number) {
                    Some(entry) => Value { number: 1, ..key }.with(&entry.causes),
                    None => Value { number: 0, ..key }.with(&own.size),
                }
            }
            Expression::RemoveFirst(list) => {
                let list = &locals[list];
                let own = &mut self.objects[list.number as usize];
                own.size.extend(here | &list.causes);
                let mut items = std::mem::take(&mut own.cells).into_values();
                let first = items.next().unwrap();
                own.cells = (0..).zip(items).collect();
                first.with(&list.causes)
            }
            Expression::New(of, items) => {
                let items: Vec<Value> =
                    items.iter().map(|item| self.evaluate(item, locals, here).with(here)).collect();
                let size = if *of == Type::Record { Causes::new() } else { here.clone() };
                self.objects.push(Object { cells: (0..).zip(items).collect(), size });
                Value { number: self.objects.len() as i64 - 1, causes: Causes::new() }
            }
        }
    }
}
