//! Evaluates and assigns in a stopped JVM, which has no evaluator of its own.

use std::rc::Rc;

use wavestep_engine::{Assign, Evaluate, TargetError};
use wavestep_expressions::lexer::{TokenKind, tokens};
use wavestep_expressions::{Fault, Term, ThreadDepth};
use wavestep_java_common::dialect;
use wavestep_model::{ObjectId, Value};

use crate::classes::{Class, FINAL, FieldInfo, STATIC};
use crate::ids::JvmThreadId;
use crate::invoke::Argument;
use crate::packet::command::*;
use crate::packet::{Error, Part, Result, refuse, tag_of};
use crate::target::{Debuggee, Frame};

/// The packages whose classes an expression can name bare, after the frame's own.
const PACKAGES: [&str; 3] = ["", "java.lang.", "java.util."];

pub struct Evaluation<'a> {
    pub debuggee: &'a mut Debuggee,
    pub thread: JvmThreadId,
    depth: usize,
    /// Whether the program may be different now.
    pub has_changed: bool,
}

/// What a name or a path stands for.
enum Resolved {
    Value(Value),
    Local {
        slot: i32,
        signature: String,
    },
    /// Of an object, or static.
    Field(Option<ObjectId>, FieldInfo),
    Element {
        array: ObjectId,
        index: usize,
        signature: String,
    },
    Class(Rc<Class>),
    /// Perhaps the start of a class's name.
    Package(String),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Refused(fault.to_string())
    }
}

fn parse(text: &str) -> Result<Term> {
    let marks: Vec<TokenKind> = tokens(text).map(|token| token.kind).collect();
    // The common syntax would read `--i` as two minuses.
    if marks.windows(2).any(|pair| pair == [TokenKind::Other('-'); 2]) {
        return refuse("`--` assigns; use `set` for that");
    }
    Ok(Term::parse(text, &dialect())?)
}

impl Evaluate for Debuggee {
    fn evaluate(&mut self, frame: ThreadDepth, expression: &str) -> std::result::Result<Value, TargetError> {
        self.evaluating(frame, |evaluation| evaluation.plain(&parse(expression)?))
    }
}

impl Assign for Debuggee {
    fn assign(
        &mut self,
        frame: ThreadDepth,
        path: &str,
        expression: &str,
    ) -> std::result::Result<(), TargetError> {
        self.evaluating(frame, |evaluation| {
            let resolved = evaluation.resolve(&parse(path)?)?;
            let value = evaluation.value(&parse(expression)?)?;
            evaluation.store(path, resolved, value)
        })
    }
}

impl Debuggee {
    fn evaluating<T>(
        &mut self,
        frame: ThreadDepth,
        act: impl FnOnce(&mut Evaluation) -> Result<T>,
    ) -> std::result::Result<T, TargetError> {
        let thread = self
            .writer
            .key_of(frame.thread)
            .map(JvmThreadId)
            .ok_or(TargetError::Refused("that thread has ended".into()))?;
        let mut evaluation = Evaluation { debuggee: self, thread, depth: frame.depth, has_changed: false };
        let result = act(&mut evaluation);
        if evaluation.has_changed {
            self.show_again()?;
        }
        Ok(result?)
    }
}

impl Evaluation<'_> {
    /// It is looked up each time, since a call renumbers the frames.
    fn frame(&mut self) -> Result<Frame> {
        let frame = self.debuggee.frames(self.thread)?.into_iter().nth(self.depth.wrapping_sub(1));
        frame.map_or_else(|| refuse("that frame has gone"), Ok)
    }

    /// With a string as its text, and a box as its content.
    pub fn plain(&mut self, term: &Term) -> Result<Value> {
        let value = self.value(term)?;
        self.debuggee.jvm.unwrapped(value)
    }

    pub fn value(&mut self, term: &Term) -> Result<Value> {
        let resolved = self.resolve(term)?;
        self.load(resolved)
    }

    fn load(&mut self, resolved: Resolved) -> Result<Value> {
        let values = match resolved {
            Resolved::Value(value) => return Ok(value),
            Resolved::Local { slot, signature } => {
                let thread = Part::Thread(self.thread);
                let frame = Part::Frame(self.frame()?.id);
                let question = [thread, frame, Part::Int(1), Part::Int(slot), Part::Byte(tag_of(&signature))];
                self.debuggee.jvm.wire.read(LOCALS, &question)?.exactly(1)?
            }
            Resolved::Field(Some(object), field) => self.debuggee.jvm.fields(object, &[field.id])?,
            Resolved::Field(None, field) => self.debuggee.jvm.statics(field.class, &[field.id])?,
            Resolved::Element { array, index, .. } => self
                .debuggee
                .jvm
                .wire
                .read(ELEMENTS, &[Part::Object(array), Part::count(index), Part::Int(1)])?
                .region()?,
            Resolved::Class(class) => return refuse(format!("{} is a class, not a value", class.name)),
            Resolved::Package(name) => {
                return refuse(format!("`{name}` is no variable here, and no class that has loaded"));
            }
        };
        Ok(values.into_iter().next().unwrap_or(Value::Unknown))
    }

    fn store(&mut self, path: &str, resolved: Resolved, value: Value) -> Result<()> {
        let signature = match &resolved {
            Resolved::Field(_, field) if field.is(FINAL) => return refuse(format!("`{path}` is final")),
            Resolved::Local { .. } if path.trim() == "this" => return refuse("`this` cannot be assigned"),
            Resolved::Local { signature, .. } | Resolved::Element { signature, .. } => signature.clone(),
            Resolved::Field(_, field) => field.signature.clone(),
            Resolved::Package(_) => return self.load(resolved).map(drop),
            _ => return refuse(format!("`{path}` is not a variable, a field or an array's element")),
        };
        if self.distance(&value, &signature, true)?.is_none() {
            let wanted = wavestep_classfile::type_name(&signature);
            return refuse(format!("`{path}` has the type {wanted}, and cannot hold that value"));
        }
        let tag = tag_of(&signature);
        let value = self.convert(value, &signature)?;
        let (command, mut parts) = match resolved {
            Resolved::Local { slot, .. } => {
                let frame = Part::Frame(self.frame()?.id);
                (
                    SET_LOCALS,
                    vec![Part::Thread(self.thread), frame, Part::Int(1), Part::Int(slot), Part::Byte(tag)],
                )
            }
            Resolved::Field(Some(object), field) => {
                (SET_FIELDS, vec![Part::Object(object), Part::Int(1), Part::Field(field.id)])
            }
            Resolved::Field(None, field) => {
                (SET_STATICS, vec![Part::Class(field.class), Part::Int(1), Part::Field(field.id)])
            }
            Resolved::Element { array, index, .. } => {
                (SET_ELEMENTS, vec![Part::Object(array), Part::count(index), Part::Int(1)])
            }
            _ => return Ok(()),
        };
        parts.push(Part::Value(tag, &value));
        self.has_changed = true;
        self.debuggee.jvm.wire.ask(command, &parts).map(drop)
    }

    fn resolve(&mut self, term: &Term) -> Result<Resolved> {
        Ok(Resolved::Value(match term {
            Term::Literal(value) => value.clone(),
            Term::Name(name) => return self.name(name),
            Term::Field(parent, name) => {
                let parent = self.resolve(parent)?;
                return self.member(parent, name);
            }
            Term::Index(terms) => return self.element(&terms[0], &terms[1]),
            Term::Choice(terms) => self.conditional(terms)?,
            Term::Binary(operator, terms) => self.binary(*operator, terms)?,
            Term::Call { receiver, name, arguments } => {
                let (class, object) = self.receiver(receiver.as_deref(), name)?;
                let arguments =
                    arguments.iter().map(|argument| self.argument(argument)).collect::<Result<_>>()?;
                self.call_declared(&class, object, name, arguments)?
            }
        }))
    }

    /// A value, with the class that its variable is declared to hold.
    fn argument(&mut self, term: &Term) -> Result<Argument> {
        let resolved = self.resolve(term)?;
        self.with_declared(resolved)
    }

    fn with_declared(&mut self, resolved: Resolved) -> Result<Argument> {
        let signature = match &resolved {
            Resolved::Local { signature, .. } => signature.as_str(),
            // A field of a type variable has the signature of a plain object, whatever it is where it is used.
            Resolved::Field(_, field) if field.signature != "Ljava/lang/Object;" => &field.signature,
            _ => "",
        };
        let name = signature.starts_with('L').then(|| wavestep_classfile::type_name(signature));
        let declared = name.map_or(Ok(None), |name| self.debuggee.jvm.class_named(&name))?;
        Ok(Argument { value: self.load(resolved)?, declared })
    }

    fn receiver(&mut self, term: Option<&Term>, method: &str) -> Result<(Rc<Class>, Option<ObjectId>)> {
        let Some(term) = term else {
            let mut scopes = self.scopes()?;
            for index in 0..scopes.len() {
                if !self.overloads(&scopes[index].0, method)?.is_empty() {
                    return Ok(scopes.swap_remove(index));
                }
            }
            return refuse(format!("no method named `{method}` is visible here"));
        };
        let Argument { value, declared } = match self.resolve(term)? {
            Resolved::Class(class) => return Ok((class, None)),
            resolved => self.with_declared(resolved)?,
        };
        match (self.convert(value, "Ljava/lang/Object;")?, declared) {
            // As in Java, the declared type says which overloads there are, and the call is still virtual.
            (Value::Object(object), Some(declared)) if !self.overloads(&declared, method)?.is_empty() => {
                Ok((declared, Some(object)))
            }
            (Value::Object(object), _) => Ok((self.debuggee.jvm.class_of(object)?, Some(object))),
            _ => refuse(format!("`{method}` cannot be called on null")),
        }
    }

    fn local(&mut self, name: &str) -> Result<Option<Resolved>> {
        let frame = self.frame()?;
        let local = frame.code.locals(frame.location.index).find(|local| local.name == name);
        Ok(local.map(|local| Resolved::Local { slot: local.slot, signature: local.signature.clone() }))
    }

    /// The classes whose members the frame can name bare, innermost first, each with its instance.
    fn scopes(&mut self) -> Result<Vec<(Rc<Class>, Option<ObjectId>)>> {
        let mut instance = self.local("this")?.map_or(Ok(Value::Null), |this| self.load(this))?;
        let own = self.frame()?.location.class;
        let mut scopes = Vec::new();
        let jvm = &mut self.debuggee.jvm;
        let mut class = Some(jvm.class(own)?);
        while let Some(inner) = class {
            let object = crate::objects::ids_in(&[instance]).next();
            let outer = inner.fields.iter().find(|field| field.name.starts_with("this$")).zip(object);
            instance = outer
                .map_or(Ok(Vec::new()), |(field, object)| jvm.fields(object, &[field.id]))?
                .pop()
                .unwrap_or_default();
            class = inner.name.rsplit_once('$').map_or(Ok(None), |(outer, _)| jvm.class_named(outer))?;
            scopes.push((inner, object));
        }
        Ok(scopes)
    }

    fn name(&mut self, name: &str) -> Result<Resolved> {
        if let Some(local) = self.local(name)? {
            return Ok(local);
        }
        let scopes = self.scopes()?;
        let mut prefixes = Vec::new();
        for (class, object) in scopes {
            // An inner class keeps a copy of each local that it uses.
            match class.field(name).or_else(|| class.field(&format!("val${name}"))) {
                Some(field) if field.is(STATIC) => return Ok(Resolved::Field(None, field.clone())),
                Some(field) if object.is_some() => return Ok(Resolved::Field(object, field.clone())),
                _ => prefixes.extend([
                    format!("{}$", class.name),
                    class.name[..class.name.rfind('.').map_or(0, |dot| dot + 1)].into(),
                ]),
            }
        }
        for prefix in prefixes.iter().map(String::as_str).chain(PACKAGES) {
            if let Some(class) = self.debuggee.jvm.class_named(&format!("{prefix}{name}"))? {
                return Ok(Resolved::Class(class));
            }
        }
        // Imports are not in a class file, so any other class counts if it alone has the name.
        let mut namesakes = self.debuggee.jvm.loaded()?;
        namesakes.retain(|(_, whole)| whole.rsplit('.').next() == Some(name));
        match namesakes[..] {
            [(class, _)] => Ok(Resolved::Class(self.debuggee.jvm.class(class)?)),
            _ => Ok(Resolved::Package(name.into())),
        }
    }

    fn member(&mut self, parent: Resolved, name: &str) -> Result<Resolved> {
        let (class, object) = match parent {
            Resolved::Package(package) => {
                let whole = format!("{package}.{name}");
                return Ok(self
                    .debuggee
                    .jvm
                    .class_named(&whole)?
                    .map_or(Resolved::Package(whole), Resolved::Class));
            }
            Resolved::Class(class) => {
                match self.debuggee.jvm.class_named(&format!("{}${name}", class.name))? {
                    Some(nested) => return Ok(Resolved::Class(nested)),
                    None => (class, None),
                }
            }
            resolved => match self.load(resolved)? {
                Value::Object(object) => (self.debuggee.jvm.class_of(object)?, Some(object)),
                _ => return refuse(format!("only an object has a field `{name}`")),
            },
        };
        match (class.field(name), object) {
            (Some(field), _) if field.is(STATIC) => Ok(Resolved::Field(None, field.clone())),
            (Some(field), Some(_)) => Ok(Resolved::Field(object, field.clone())),
            (_, Some(array)) if name == "length" && class.is_array() => {
                Ok(Resolved::Value(Value::Int(self.debuggee.jvm.length(array)? as i32)))
            }
            _ => refuse(format!("{} has no field `{name}`", class.name)),
        }
    }

    fn element(&mut self, array: &Term, index: &Term) -> Result<Resolved> {
        let unfit = || refuse("`[]` takes an array and an int here; for a collection, call its own methods");
        let (Value::Object(array), Value::Int(index)) = (self.value(array)?, self.plain(index)?) else {
            return unfit();
        };
        let class = self.debuggee.jvm.class_of(array)?;
        let Some(signature) = class.signature.strip_prefix('[') else { return unfit() };
        let length = self.debuggee.jvm.length(array)?;
        let index = usize::try_from(index)
            .ok()
            .filter(|&index| index < length)
            .ok_or(Fault::BadIndex(index.into(), length))?;
        Ok(Resolved::Element { array, index, signature: signature.into() })
    }
}
