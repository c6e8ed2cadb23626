//! Small programs that mean the same in each language, and how they are made from a seed.
//! Every number is from 0 to 6, so equal values with different causes are common.

/// A statement's number, which is unique among all the programs of a run.
pub type Id = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Number,
    Truth,
    /// Three numbers.
    Array,
    /// Two numbers or more.
    List,
    /// It has the keys 0 and 1, and may have 2 and 3.
    Map,
    /// The fields `x` and `y`.
    Record,
}

#[derive(Clone)]
pub enum Expression {
    Number(i64),
    Variable(String),
    /// A sum or a product, modulo 7.
    Arithmetic(char, Box<[Expression; 2]>),
    Modulo(Box<Expression>, i64),
    Plus(String, i64),
    Call(usize, Vec<Expression>),
    Read(Place),
    Size(String),
    RemoveFirst(String),
    Less(Box<[Expression; 2]>),
    Has(String, Box<Expression>),
    Not(Box<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    New(Type, Vec<Expression>),
}

/// An element, an entry or a field of the object in a variable. A field's key is 0 or 1.
#[derive(Clone)]
pub struct Place {
    pub of: Type,
    pub variable: String,
    pub key: Box<Expression>,
}

pub enum Action {
    Declare(Type, String, Expression),
    Assign(String, Expression),
    Store(Place, Expression),
    Push(String, Expression),
    Evaluate(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    ForEach(String, String, Vec<Statement>),
    Break,
    Continue,
    Return(Expression),
    /// The value that is to be explained.
    Check(Expression),
}

pub struct Statement {
    pub id: Id,
    pub action: Action,
}

/// The first parameter bounds the recursion.
pub const PARAMETERS: [(Type, &str); 5] = [
    (Type::Number, "n"),
    (Type::Number, "p"),
    (Type::Array, "cells"),
    (Type::List, "items"),
    (Type::Record, "box"),
];

pub struct Program {
    pub number: usize,
    pub globals: Vec<String>,
    /// The last takes nothing, and ends with the check.
    pub functions: Vec<Vec<Statement>>,
}

struct Variable {
    of: Type,
    name: String,
    is_fixed: bool,
}

#[derive(Default)]
pub struct Generator {
    state: u64,
    ids: Id,
    scope: Vec<Variable>,
    function: usize,
    loops: usize,
    /// A list keeps its size while a loop may be going through it.
    may_resize: bool,
    calls_left: usize,
}

const CALLED: usize = 2;

fn pair(left: Expression, right: Expression) -> Box<[Expression; 2]> {
    Box::new([left, right])
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, ..Self::default() }
    }

    fn below(&mut self, end: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % end
    }

    pub fn program(&mut self, number: usize) -> Program {
        let globals = vec![format!("g{number}a"), format!("g{number}b")];
        let functions = (0..=CALLED).map(|function| self.function(function, &globals)).collect();
        Program { number, globals, functions }
    }

    fn function(&mut self, function: usize, globals: &[String]) -> Vec<Statement> {
        self.function = function;
        self.scope.clear();
        self.may_resize = function == CALLED;
        self.calls_left = 0;
        let mut body = Vec::new();
        if function == CALLED {
            for global in globals {
                let value = Expression::Number(self.below(7) as i64);
                body.push(self.numbered(Action::Assign(global.clone(), value)));
            }
        }
        globals.iter().for_each(|global| self.bring_in(Type::Number, global, false));
        if function == CALLED {
            for of in [Type::Number, Type::Array, Type::List, Type::Map, Type::Record, Type::Record] {
                self.declare_new(of, &mut body);
            }
        } else {
            PARAMETERS.iter().for_each(|&(of, name)| self.bring_in(of, name, name == "n"));
        }
        self.calls_left = function * 2;
        let (count, depth) = if function == CALLED { (9, 2) } else { (2, 1) };
        (0..count).for_each(|_| self.statement(depth, &mut body));
        if function < CALLED && self.below(2) == 0 {
            let mut arguments = self.arguments();
            arguments[0] = Expression::Plus("n".into(), -1);
            let sum =
                Expression::Arithmetic('+', pair(Expression::Call(function, arguments), self.number(0)));
            let deeper = vec![self.numbered(Action::Return(sum))];
            let test = Expression::Less(pair(Expression::Number(0), Expression::Variable("n".into())));
            body.push(self.numbered(Action::If(test, deeper, Vec::new())));
        }
        let result = Expression::Arithmetic('+', pair(self.number(1), self.number(1)));
        body.push(self.numbered(if function == CALLED {
            Action::Check(result)
        } else {
            Action::Return(result)
        }));
        body
    }

    fn numbered(&mut self, action: Action) -> Statement {
        self.ids += 1;
        Statement { id: self.ids, action }
    }

    fn bring_in(&mut self, of: Type, name: &str, is_fixed: bool) {
        self.scope.push(Variable { of, name: name.into(), is_fixed });
    }

    fn declare(&mut self, of: Type, value: Expression, is_fixed: bool, out: &mut Vec<Statement>) -> String {
        let name = format!("v{}", self.ids + 1);
        out.push(self.numbered(Action::Declare(of, name.clone(), value)));
        self.bring_in(of, &name, is_fixed);
        name
    }

    fn declare_new(&mut self, of: Type, out: &mut Vec<Statement>) {
        let value = match of {
            Type::Number => self.number(2),
            Type::Truth => self.test(2),
            Type::Array => Expression::New(of, (0..3).map(|_| self.number(0)).collect()),
            Type::Record => Expression::New(of, (0..2).map(|_| self.number(0)).collect()),
            Type::List | Type::Map => Expression::New(of, Vec::new()),
        };
        let items = [self.number(0), self.number(0)];
        let name = self.declare(of, value, false, out);
        for (key, item) in (0..).zip(items) {
            let place = Place { of, variable: name.clone(), key: Box::new(Expression::Number(key)) };
            match of {
                Type::List => out.push(self.numbered(Action::Push(name.clone(), item))),
                Type::Map => out.push(self.numbered(Action::Store(place, item))),
                _ => {}
            }
        }
    }

    fn variable(&mut self, of: Type, is_assigned: bool) -> Option<String> {
        let fits = |variable: &&Variable| variable.of == of && !(is_assigned && variable.is_fixed);
        let names: Vec<String> =
            self.scope.iter().filter(fits).map(|variable| variable.name.clone()).collect();
        if names.is_empty() {
            return None;
        }
        Some(names[self.below(names.len())].clone())
    }

    fn any_variable(&mut self, of: Type) -> String {
        self.variable(of, false).expect("a function starts with one of each")
    }

    fn object_type(&mut self) -> Type {
        [Type::Array, Type::List, Type::Map, Type::Record][self.below(4)]
    }

    fn place(&mut self, is_written: bool) -> Option<Place> {
        let of = self.object_type();
        let variable = self.variable(of, false)?;
        let keys = match of {
            Type::Array => 3,
            Type::Map if is_written => 4,
            _ => 2,
        };
        let key = match self.below(2) {
            0 if of != Type::Record => Expression::Modulo(Box::new(self.read_number()), keys as i64),
            _ => Expression::Number(self.below(keys) as i64),
        };
        Some(Place { of, variable, key: Box::new(key) })
    }

    fn read_number(&mut self) -> Expression {
        Expression::Variable(self.any_variable(Type::Number))
    }

    fn arguments(&mut self) -> Vec<Expression> {
        let mut arguments = vec![Expression::Modulo(Box::new(self.read_number()), 3), self.number(1)];
        arguments.extend(PARAMETERS[2..].iter().map(|&(of, _)| Expression::Variable(self.any_variable(of))));
        arguments
    }

    fn call(&mut self) -> Option<Expression> {
        self.calls_left = self.calls_left.checked_sub(1)?;
        Some(Expression::Call(self.below(self.function), self.arguments()))
    }

    fn number(&mut self, depth: usize) -> Expression {
        let made = match self.below(if depth == 0 { 7 } else { 12 }) {
            0 => Some(Expression::Number(self.below(7) as i64)),
            1..=3 => self.place(false).map(Expression::Read),
            7 => self
                .variable(Type::List, false)
                .map(|list| Expression::Modulo(Box::new(Expression::Size(list)), 7)),
            8 | 9 => self.call(),
            10 | 11 => {
                let sign = ['+', '*'][self.below(2)];
                Some(Expression::Arithmetic(sign, pair(self.number(depth - 1), self.number(depth - 1))))
            }
            _ => None,
        };
        made.unwrap_or_else(|| self.read_number())
    }

    fn test(&mut self, depth: usize) -> Expression {
        let made = match self.below(if depth == 0 { 5 } else { 10 }) {
            0 => self.variable(Type::Truth, false).map(Expression::Variable),
            1 => self.variable(Type::Map, false).map(|map| {
                Expression::Has(map, Box::new(Expression::Modulo(Box::new(self.read_number()), 4)))
            }),
            5 => Some(Expression::Not(Box::new(self.test(depth - 1)))),
            6 | 7 => Some(Expression::And(pair(self.test(depth - 1), self.test(depth - 1)))),
            8 | 9 => Some(Expression::Or(pair(self.test(depth - 1), self.test(depth - 1)))),
            _ => None,
        };
        // Java's compiler would work out a test of two constants.
        made.unwrap_or_else(|| Expression::Less(pair(self.read_number(), self.number(1))))
    }

    fn block(&mut self, depth: usize, mut block: Vec<Statement>) -> Vec<Statement> {
        let outer = self.scope.len();
        (0..=self.below(2)).for_each(|_| self.statement(depth, &mut block));
        self.scope.truncate(outer);
        block
    }

    fn statement(&mut self, depth: usize, out: &mut Vec<Statement>) {
        let action = match self.below(if depth == 0 { 13 } else { 20 }) {
            0 => {
                let of = [Type::Number, Type::Truth, Type::Array, Type::Record][self.below(4)];
                return self.declare_new(of, out);
            }
            1 => {
                let of = self.object_type();
                if let Some(other) = self.variable(of, false) {
                    self.declare(of, Expression::Variable(other), false, out);
                }
                return;
            }
            2 => {
                let of = self.object_type();
                let names = self.variable(of, true).zip(self.variable(of, false));
                names.map(|(name, other)| Action::Assign(name, Expression::Variable(other)))
            }
            3..=6 => self.place(true).map(|place| Action::Store(place, self.number(1))),
            7 if self.may_resize => Some(Action::Push(self.any_variable(Type::List), self.number(1))),
            8 if self.may_resize => Some(self.removal()),
            9 => self.call().map(Action::Evaluate),
            13..=16 => Some(self.choice(depth - 1)),
            17 | 18 => Some(self.repetition(depth - 1, out)),
            19 => Some(self.for_each(depth - 1)),
            _ => None,
        };
        let action = action.unwrap_or_else(|| self.assignment(|this| this.number(2)));
        out.push(self.numbered(action));
    }

    fn assignment(&mut self, value: impl FnOnce(&mut Self) -> Expression) -> Action {
        let name = self.variable(Type::Number, true).expect("there are globals");
        Action::Assign(name, value(self))
    }

    fn removal(&mut self) -> Action {
        let list = self.any_variable(Type::List);
        let test = Expression::Less(pair(Expression::Number(2), Expression::Size(list.clone())));
        let removal = self.assignment(|_| Expression::RemoveFirst(list));
        Action::If(test, vec![self.numbered(removal)], Vec::new())
    }

    fn choice(&mut self, depth: usize) -> Action {
        let test = self.test(2);
        let mut then = self.block(depth, Vec::new());
        let jump = match self.below(5) {
            0 if self.loops > 0 => Some(Action::Break),
            1 if self.loops > 0 => Some(Action::Continue),
            2 if self.function < CALLED => Some(Action::Return(self.number(1))),
            _ => None,
        };
        then.extend(jump.map(|jump| self.numbered(jump)));
        let otherwise = if self.below(2) == 0 { self.block(depth, Vec::new()) } else { Vec::new() };
        Action::If(test, then, otherwise)
    }

    fn repetition(&mut self, depth: usize, out: &mut Vec<Statement>) -> Action {
        let count = self.declare(Type::Number, Expression::Number(0), true, out);
        let end = Expression::Modulo(Box::new(self.number(1)), 4);
        let mut test = Expression::Less(pair(Expression::Variable(count.clone()), end));
        if self.below(3) == 0 {
            test = Expression::And(pair(test, self.test(0)));
        }
        let step = self.numbered(Action::Assign(count.clone(), Expression::Plus(count, 1)));
        self.loops += 1;
        let body = self.block(depth, vec![step]);
        self.loops -= 1;
        Action::While(test, body)
    }

    fn for_each(&mut self, depth: usize) -> Action {
        let of = [Type::Array, Type::List][self.below(2)];
        let items = self.any_variable(of);
        self.ids += 1;
        let item = format!("v{}", self.ids);
        self.bring_in(Type::Number, &item, true);
        let could_resize = std::mem::replace(&mut self.may_resize, false);
        self.loops += 1;
        let body = self.block(depth, Vec::new());
        self.loops -= 1;
        self.may_resize = could_resize;
        self.scope.pop();
        Action::ForEach(item, items, body)
    }
}
