//! Words each instruction's value as its source would: `a[i]`, `list.size()`, `i < n`. A text may differ from the
//! source in form, as `!(x >= 3)` does from `x < 3`, and never in meaning.

use rustc_hash::FxHashMap;
use wavestep_expressions::Operator::{self, *};
use wavestep_expressions::{format_plain, simple_name};
use wavestep_model::{ArcStr, Catalog, Value};

use super::graph::successors;
use super::method::Body;
use crate::classes::MemberName;
use crate::classes::linked::{Action, CallSite, Dispatch};
use crate::interpreter::export::text_value;
use crate::interpreter::holds;
use crate::primitive::PrimitiveType;
use crate::value::JValue;

/// An operand that is longer than this is left out of the text that holds it.
const LONGEST_PART: usize = 48;
const ELIDED: &str = "…";

pub struct Description {
    /// How many values are on the operand stack before it.
    pub depth: usize,
    /// What it gives or writes.
    pub text: ArcStr,
    /// The array that it indexes, or the receiver that it calls.
    pub base: ArcStr,
    pub test: Option<Test>,
    /// For a `pop` or a `dup`, how many values it takes, and how many it puts their copy under.
    pub shuffled: (usize, usize),
    /// Whether what it stores or gives is an iterator that the source does not name.
    pub is_iterator: bool,
}

pub struct Test {
    pub text: ArcStr,
    jumps_if: bool,
    /// Whether a `switch` has the keys that its source has, as one on an enum or a string does not.
    pub has_plain_keys: bool,
}

impl Test {
    /// What the text came to, if a conditional jump took the edge of this index.
    pub fn outcome(&self, edge: usize) -> bool {
        self.jumps_if == (edge == 1)
    }
}

/// A value on the operand stack.
#[derive(Clone, Default)]
struct Term {
    text: ArcStr,
    type_name: ArcStr,
    /// How tightly its outermost operator binds. It is 0 if it has none.
    looseness: u8,
    special: Special,
}

#[derive(Clone, Default, PartialEq)]
enum Special {
    #[default]
    None,
    Int(i32),
    /// What `lcmp` and its like give for these two, with their result for NaN if there is such a thing.
    Comparison(ArcStr, ArcStr, Option<i32>),
    /// An object whose constructor is still to be called, made by this instruction.
    Blank(usize),
    /// A builder that stands for `+`.
    Joining,
    Iterator,
    /// A number that stands for an enum constant or a string in a `switch`.
    Key,
}

const RELATIONAL: u8 = 4;

fn looseness(operator: Operator) -> u8 {
    match operator {
        Multiply | Divide | Remainder => 1,
        Add | Subtract => 2,
        ShiftLeft | ShiftRight | ShiftRightUnsigned => 3,
        BitAnd => 5,
        BitXor => 6,
        BitOr => 7,
        _ => RELATIONAL,
    }
}

impl Term {
    fn new(text: impl Into<ArcStr>, type_name: &str) -> Self {
        Self { text: text.into(), type_name: type_name.into(), ..Self::default() }
    }

    /// As an operand that may be as loose as this.
    fn within(&self, looseness: u8) -> String {
        match &self.text {
            text if text.len() > LONGEST_PART => ELIDED.into(),
            text if self.looseness > looseness => format!("({text})"),
            text => text.to_string(),
        }
    }

    /// As the other side of a comparison with this one.
    fn beside(&self, other: &Term) -> String {
        match (&self.special, other.type_name.as_str()) {
            (&Special::Int(code @ 32..127), "char") => format!("{:?}", char::from(code as u8)),
            (&Special::Int(number), "boolean") => (number != 0).to_string(),
            _ => self.within(RELATIONAL - 1),
        }
    }

    fn words(&self) -> usize {
        if self.type_name == "long" || self.type_name == "double" { 2 } else { 1 }
    }
}

struct Describer<'a> {
    code: &'a Body,
    catalog: &'a Catalog,
    stack: Vec<Term>,
    /// What each of the compiler's own variables was given.
    unnamed: FxHashMap<usize, Term>,
    last_unnamed: Option<ArcStr>,
}

/// None if the code would not pass a JVM's verifier.
pub fn describe(code: &Body, catalog: &Catalog) -> Option<Vec<Option<Description>>> {
    let actions = &code.linked.actions;
    let mut before: Vec<Option<Vec<Term>>> = vec![None; actions.len()];
    let mut described: Vec<Option<Description>> = actions.iter().map(|_| None).collect();
    let mut waiting = std::collections::BTreeSet::from([0]);
    before[0] = Some(Vec::new());
    for handler in &code.linked.handlers {
        *before.get_mut(handler.target)? = Some(vec![Term::new("exception", "")]);
        waiting.insert(handler.target);
    }
    let mut describer =
        Describer { code, catalog, stack: Vec::new(), unnamed: FxHashMap::default(), last_unnamed: None };
    while let Some(at) = waiting.pop_first() {
        describer.stack = before[at].take()?;
        described[at] = Some(describer.describe(at)?);
        for to in successors(&actions[at], at) {
            if described.get(to)?.is_some() {
                continue;
            }
            match &mut before[to] {
                Some(other) => {
                    if let Some((other, own)) = other.last_mut().zip(describer.stack.last())
                        && other.text != own.text
                    {
                        *other = Term::new(ELIDED, &own.type_name);
                    }
                }
                unreached => *unreached = Some(describer.stack.clone()),
            }
            waiting.insert(to);
        }
    }
    Some(described)
}

pub fn is_boxing(member: &MemberName) -> bool {
    let boxes = member.name == "valueOf"
        && matches!(&member.parameters[..], [only] if PrimitiveType::named(only).is_some());
    let unboxes = member.name.ends_with("Value") && member.parameters.is_empty();
    (boxes || unboxes)
        && (PrimitiveType::of_box(&member.owner).is_some() || member.owner == "java.lang.Number")
}

impl Describer<'_> {
    fn take(&mut self, count: usize) -> Option<Vec<Term>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    /// How many of the top values make up this many words.
    fn values_in(&self, mut words: usize) -> usize {
        let taken = self.stack.iter().rev().take_while(|term| {
            let is_wanted = words > 0;
            words = words.saturating_sub(term.words());
            is_wanted
        });
        taken.count()
    }

    fn local(&self, at: usize, slot: usize) -> Term {
        let kind = match self.code.instructions[at].operation {
            wavestep_classfile::Operation::Load(kind, _) if kind.width() == 2 => "long",
            _ => "",
        };
        match self.code.variables[at].map(|variable| &self.catalog[variable]) {
            Some(named) => Term::new(&named.name, &named.type_name),
            None => {
                let given = self.unnamed.get(&slot).filter(|term| (term.words() == 2) == (kind == "long"));
                given.cloned().unwrap_or_else(|| Term::new(ELIDED, kind))
            }
        }
    }

    /// Returns the text that stands for the variable.
    fn store_unnamed(&mut self, slot: usize, mut stored: Term) -> ArcStr {
        if let Special::Int(number) = stored.special {
            // A `switch` on a string keeps the string in one variable, and the number of its case in the next.
            let is_case =
                number == -1 || self.unnamed.get(&slot).is_some_and(|term| term.special == Special::Key);
            stored = match self.last_unnamed.clone() {
                Some(subject) if is_case => Term { special: Special::Key, ..Term::new(subject, "int") },
                _ => Term::new("index", "int"),
            };
        }
        self.last_unnamed = Some(stored.text.clone());
        self.unnamed.insert(slot, stored.clone());
        stored.text
    }

    fn describe(&mut self, at: usize) -> Option<Description> {
        let mut own = Description {
            depth: self.stack.len(),
            text: ArcStr::new(),
            base: ArcStr::new(),
            test: None,
            shuffled: (0, 0),
            is_iterator: false,
        };
        let action = &self.code.linked.actions[at];
        match action {
            Action::Store(slot) => {
                let stored = self.stack.pop()?;
                own.is_iterator = stored.special == Special::Iterator;
                own.text = match self.code.variables[at] {
                    Some(_) => self.local(at, *slot).text,
                    None => self.store_unnamed(*slot, stored),
                };
            }
            Action::Increment(slot, _) => own.text = self.local(at, *slot).text,
            Action::Pop { words } => {
                own.shuffled.0 = self.values_in(*words);
                self.take(own.shuffled.0)?;
            }
            Action::Duplicate { words, under } => {
                let count = self.values_in(*words);
                let both = self.values_in(words + under);
                own.shuffled = (count, both - count);
                let copied = self.stack[self.stack.len() - count..].to_vec();
                let place = self.stack.len() - both;
                self.stack.splice(place..place, copied);
            }
            Action::Swap => {
                let pair = self.take(2)?;
                self.stack.extend(pair.into_iter().rev());
            }
            Action::StoreElement => own.base = self.take(3)?[0].within(0).into(),
            Action::PutField(field) => {
                let operands = self.take(2)?;
                own.text = self.field_text(&operands[0], field).into();
            }
            Action::PutStatic(field) => {
                self.stack.pop()?;
                own.text = self.static_text(field).into();
            }
            Action::Return { has_value: true } | Action::Throw | Action::Monitor => {
                own.text = self.stack.pop()?.text
            }
            Action::Return { .. } | Action::Goto(_) | Action::Unsupported => {}
            Action::IfZero(..)
            | Action::IfInts(..)
            | Action::IfSame(..)
            | Action::IfNull(..)
            | Action::Switch(..) => {
                own.test = self.test(action, at)?;
            }
            _ => {
                let term = self.value(action, at, &mut own)?;
                own.text = term.text.clone();
                own.is_iterator = term.special == Special::Iterator;
                if term.type_name != "void" {
                    self.stack.push(term);
                }
            }
        }
        Some(own)
    }

    fn value(&mut self, action: &Action, at: usize, own: &mut Description) -> Option<Term> {
        Some(match action {
            Action::Push(constant) => self.constant(constant),
            Action::Load(slot) => self.local(at, *slot),
            Action::LoadElement => {
                let pair = self.take(2)?;
                own.base = pair[0].within(0).into();
                // `laload` and `daload`.
                let by_opcode =
                    if matches!(self.code.instructions[at].opcode, 47 | 49) { "long" } else { "" };
                let element = pair[0].type_name.strip_suffix("[]").unwrap_or(by_opcode);
                if pair[1].special == Special::Key {
                    return Some(pair[1].clone());
                }
                Term::new(format!("{}[{}]", own.base, pair[1].within(u8::MAX)), element)
            }
            Action::Length => Term::new(format!("{}.length", self.stack.pop()?.within(0)), "int"),
            Action::Arithmetic(operator) => {
                let pair = self.take(2)?;
                let looseness = looseness(*operator);
                let text = format!(
                    "{} {} {}",
                    pair[0].within(looseness),
                    operator.symbol(),
                    pair[1].within(looseness - 1)
                );
                let keeps_type = pair[0].words() == 2 || pair[0].type_name == "boolean";
                Term { looseness, ..Term::new(text, if keeps_type { &pair[0].type_name } else { "int" }) }
            }
            Action::Negate => {
                let operand = self.stack.pop()?;
                Term::new(format!("-{}", operand.within(0)), &operand.type_name)
            }
            Action::Convert(to) => {
                let operand = self.stack.pop()?;
                let from = PrimitiveType::named(&operand.type_name);
                if from.is_none_or(|from| from.widens_to(*to))
                    && !(operand.looseness == 1 && operand.text.contains('/'))
                {
                    return Some(Term { type_name: to.name().into(), special: Special::None, ..operand });
                }
                Term::new(format!("({}) {}", to.name(), operand.within(0)), to.name())
            }
            Action::Compare(unordered) => {
                let pair = self.take(2)?;
                const LCMP: u8 = 148;
                let for_nan = (self.code.instructions[at].opcode != LCMP).then_some(*unordered);
                let [left, right] = [&pair[0], &pair[1]].map(|side| side.within(RELATIONAL - 1).into());
                Term { special: Special::Comparison(left, right, for_nan), ..Term::new(ELIDED, "int") }
            }
            Action::GetStatic(field) => Term::new(self.static_text(field), &field.result),
            Action::GetField(field) => {
                let object = self.stack.pop()?;
                Term::new(self.field_text(&object, field), &field.result)
            }
            Action::Invoke(dispatch, member) => self.call(*dispatch, member, at, own)?,
            Action::Dynamic(site, member) => {
                let arguments = self.take(member.parameters.len())?;
                self.call_site(site, member, &arguments)
            }
            Action::New(class) => Term {
                special: Special::Blank(at),
                ..Term::new(format!("new {}", simple_name(class)), class)
            },
            Action::NewArray(class, dimensions) => {
                self.take(*dimensions)?;
                Term::new(format!("new {}", simple_name(class)), class)
            }
            Action::Cast(class) => Term { type_name: class.clone(), ..self.stack.pop()? },
            Action::InstanceOf(class) => {
                let text = format!("{} instanceof {}", self.stack.pop()?.within(0), simple_name(class));
                Term { looseness: RELATIONAL, ..Term::new(text, "boolean") }
            }
            _ => return None,
        })
    }

    fn constant(&self, constant: &JValue) -> Term {
        let shown = |value: &Value| format_plain(value, &self.catalog.dialect);
        match constant {
            JValue::Primitive(number) => {
                let special = if number.kind() == PrimitiveType::Int {
                    Special::Int(number.int())
                } else {
                    Special::None
                };
                Term { special, ..Term::new(shown(&number.to_value()), number.kind().name()) }
            }
            JValue::Text(units, _) => Term::new(shown(&text_value(units)), ""),
            JValue::Class(class) => Term::new(format!("{}.class", simple_name(class)), ""),
            _ => Term::new("null", ""),
        }
    }

    fn field_text(&self, object: &Term, field: &MemberName) -> String {
        let name = field.name.strip_prefix("val$").unwrap_or(&field.name);
        let is_own = object.text == "this" || object.text.starts_with("this$");
        if is_own && !self.has_local(name) { name.into() } else { format!("{}.{name}", object.within(0)) }
    }

    /// Such a local would hide a field that is named bare.
    fn has_local(&self, name: &str) -> bool {
        self.catalog.locals(self.code.function).iter().any(|&local| self.catalog[local].name == name)
    }

    fn static_text(&self, member: &MemberName) -> String {
        let own = &self.catalog[self.code.function].namespace;
        let is_near = own
            .strip_prefix(member.owner.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('$'));
        if is_near && !self.has_local(&member.name) {
            member.name.to_string()
        } else {
            format!("{}.{}", simple_name(&member.owner), member.name)
        }
    }

    fn call(
        &mut self,
        dispatch: Dispatch,
        member: &MemberName,
        at: usize,
        own: &mut Description,
    ) -> Option<Term> {
        let arguments = self.take(member.parameters.len())?;
        let receiver = if dispatch == Dispatch::Static { None } else { Some(self.stack.pop()?) };
        let result = &member.result;
        if is_boxing(member) {
            return Some(Term { type_name: result.clone(), ..receiver.or(arguments.into_iter().next())? });
        }
        let argument = |(term, parameter): (&Term, &ArcStr)| match term.special {
            Special::Int(_) => term.beside(&Term::new("", parameter)),
            _ => term.within(u8::MAX),
        };
        let mut list = arguments.iter().zip(&member.parameters).map(argument).collect::<Vec<_>>().join(", ");
        if list.len() > LONGEST_PART {
            list = ELIDED.into();
        }
        let Some(receiver) = receiver else {
            return Some(Term::new(format!("{}({list})", self.static_text(member)), result));
        };
        own.base = receiver.within(0).into();
        let special = |special, text: String| Term { special, ..Term::new(text, result) };
        let base = &own.base;
        let is_stored_unnamed = matches!(self.code.linked.actions.get(at + 1), Some(Action::Store(_)))
            && self.code.variables[at + 1].is_none();
        Some(match (&receiver.special, member.name.as_str()) {
            (Special::Blank(_), "<init>") => {
                let is_joining = member.owner == "java.lang.StringBuilder" && arguments.is_empty();
                let mut made = Term::new(format!("{base}({list})"), &member.owner);
                made.special = if is_joining { Special::Joining } else { Special::None };
                for blank in self.stack.iter_mut().filter(|term| term.special == receiver.special) {
                    *blank = made.clone();
                }
                Term::new(made.text, "void")
            }
            (_, "<init>") => Term::new(format!("super({list})"), "void"),
            (Special::Joining, "append") if receiver.looseness == 0 => {
                Term { looseness: 2, ..special(Special::Joining, list) }
            }
            (Special::Joining, "append") => {
                Term { looseness: 2, ..special(Special::Joining, format!("{} + {list}", receiver.within(2))) }
            }
            (Special::Joining, "toString") => Term { special: Special::None, ..receiver },
            (_, "iterator") if is_stored_unnamed => special(Special::Iterator, base.to_string()),
            (Special::Iterator, "hasNext") => Term::new(format!("more in {base}"), result),
            (Special::Iterator, "next") => Term::new(format!("next in {base}"), result),
            (_, "ordinal") if self.stack.last().is_some_and(|table| table.text.contains("$SwitchMap$")) => {
                special(Special::Key, base.to_string())
            }
            (_, "hashCode") if self.last_unnamed.as_ref() == Some(&receiver.text) => {
                special(Special::Key, base.to_string())
            }
            (_, name) if base == "this" => Term::new(format!("{name}({list})"), result),
            (_, name) => Term::new(format!("{base}.{name}({list})"), result),
        })
    }

    fn call_site(&self, site: &CallSite, member: &MemberName, arguments: &[Term]) -> Term {
        let mut given = arguments.iter();
        match site {
            CallSite::Concatenate(parts) => {
                let mut texts = Vec::new();
                for part in parts
                    .iter()
                    .filter(|part| !matches!(part, Some(JValue::Text(units, _)) if units.is_empty()))
                {
                    let term = part
                        .as_ref()
                        .map(|constant| self.constant(constant))
                        .or_else(|| given.next().cloned());
                    texts.extend(term.map(|term| term.within(1)));
                }
                Term { looseness: 2, ..Term::new(texts.join(" + "), &member.result) }
            }
            CallSite::Lambda(_, body) if body.name.starts_with("lambda$") => {
                Term::new("lambda", &member.result)
            }
            CallSite::Lambda(_, body) => {
                Term::new(format!("{}::{}", simple_name(&body.owner), body.name), &member.result)
            }
            CallSite::RecordMethod(_) => Term::new(format!("{}()", member.name), &member.result),
            CallSite::TypeSwitch(_) => {
                let subject = given.next().map(|term| term.text.clone()).unwrap_or_default();
                Term { special: Special::Key, ..Term::new(subject, "int") }
            }
        }
    }

    /// The inner option is none for the test of whether assertions are on, which no source has.
    fn test(&mut self, action: &Action, at: usize) -> Option<Option<Test>> {
        let right = self.stack.pop()?;
        let plain = |text: ArcStr, jumps_if| Test { text, jumps_if, has_plain_keys: false };
        let equality = |is_equal: bool| if is_equal { Equal } else { NotEqual };
        Some(Some(match (action, &right.special) {
            (Action::Switch(..), special) => {
                Test { has_plain_keys: *special != Special::Key, ..plain(right.text, true) }
            }
            _ if right.text.ends_with("$assertionsDisabled") => return Some(None),
            (Action::IfZero(jump, _), Special::Comparison(left, right, for_nan)) => {
                self.comparison(left, *jump, right, *for_nan, at)
            }
            (Action::IfZero(jump, _), _) if right.type_name == "boolean" => {
                plain(right.text, *jump == NotEqual)
            }
            (Action::IfZero(jump, _), _) => {
                self.comparison(&right.within(RELATIONAL - 1), *jump, "0", None, at)
            }
            (Action::IfNull(is_null, _), _) => {
                self.comparison(&right.within(0), equality(*is_null), "null", None, at)
            }
            (Action::IfInts(..) | Action::IfSame(..), _) => {
                let left = self.stack.pop()?;
                let jump = match *action {
                    Action::IfInts(jump, _) => jump,
                    _ => equality(matches!(action, Action::IfSame(true, _))),
                };
                self.comparison(&left.beside(&right), jump, &right.beside(&left), None, at)
            }
            _ => return None,
        }))
    }

    /// The compiler mostly jumps on the opposite of what was written. The line's text tells where it did not.
    fn comparison(&self, left: &str, jump: Operator, right: &str, for_nan: Option<i32>, at: usize) -> Test {
        let opposite = match jump {
            Equal => NotEqual,
            NotEqual => Equal,
            Less => GreaterOrEqual,
            GreaterOrEqual => Less,
            Greater => LessOrEqual,
            _ => Greater,
        };
        let worded = |operator: Operator| format!("{left} {} {right}", operator.symbol());
        let line = self.catalog.source_of(self.code.function).line(self.code.lines[at]).unwrap_or_default();
        let squeezed = |text: &str| text.replace(char::is_whitespace, "");
        let likeness = |operator: Operator| {
            (
                squeezed(line).contains(&squeezed(&worded(operator))),
                line.contains(&format!(" {} ", operator.symbol())),
            )
        };
        let jumps_if = match for_nan {
            // An order is false of NaN, so only one of the two means what the jump does.
            Some(result) if !matches!(jump, Equal | NotEqual) => !holds(jump, result, 0),
            _ => likeness(jump) > likeness(opposite),
        };
        Test { text: worded(if jumps_if { jump } else { opposite }).into(), jumps_if, has_plain_keys: false }
    }
}
