//! Calls a method in a stopped JVM. The JVM checks no types, so every argument is checked and converted here.

use std::rc::Rc;
use std::time::{Duration, Instant};

use wavestep_classfile::Signature;
use wavestep_model::{ObjectId, Value};

use crate::classes::{BRIDGE, Class, MethodInfo, STATIC};
use crate::connection::{Connection, PATIENCE};
use crate::evaluate::Evaluation;
use crate::events::{EventRequest, RequestSpec, StepKind, Suspend};
use crate::ids::JvmThreadId;
use crate::objects::{BOXES, ids_in};
use crate::packet::command::*;
use crate::packet::{Body, Command, Error, Part, Result, optional, primitive_width, refuse, tag_of};

/// How long a call may run before it is ended by an exception.
const BUDGET: Duration = Duration::from_secs(5);
/// Only the calling thread runs.
const SINGLE_THREADED: Part = Part::Int(1);
const INTERFACE: i32 = 0x200;
/// Each primitive widens to those after it.
const WIDENING: &[u8] = b"BSIJFD";
/// Java takes any overload that needs no boxing before one that does.
const BOXING: usize = 1000;
const CASTING: usize = BOXING * BOXING;
const STRING: &str = "java.lang.String";

/// A value for a parameter, with the class that picks an overload for it, if that is not its own.
pub struct Argument {
    pub value: Value,
    pub declared: Option<Rc<Class>>,
}

fn primitive_tag(value: &Value) -> Option<u8> {
    Some(match value {
        Value::Bool(_) => b'Z',
        Value::Char(_) => b'C',
        Value::Int(_) => b'I',
        Value::Long(_) => b'J',
        Value::Float(_) => b'F',
        Value::Double(_) => b'D',
        _ => return None,
    })
}

/// How far a primitive is from a primitive type. An assignment may narrow an int that fits.
fn widening(value: &Value, to: u8, narrows: bool) -> Option<usize> {
    let rank = |tag| WIDENING.iter().position(|known| *known == tag);
    match (value, to) {
        _ if primitive_tag(value)? == to => Some(0),
        (&Value::Int(number), b'B') if narrows => i8::try_from(number).ok().map(|_| 1),
        (&Value::Int(number), b'S') if narrows => i16::try_from(number).ok().map(|_| 1),
        (&Value::Int(number), b'C') if narrows => u16::try_from(number).ok().map(|_| 1),
        (Value::Char(_), _) => rank(to)?.checked_sub(1).filter(|&steps| steps > 0),
        _ => rank(to)?.checked_sub(rank(primitive_tag(value)?)?),
    }
}

fn widened(value: Value, to: u8) -> Value {
    let whole = match value {
        Value::Float(number) if to == b'D' => return Value::Double(number.into()),
        Value::Char(code) => i64::from(code),
        Value::Int(number) => number.into(),
        Value::Long(number) => number,
        _ => return value,
    };
    match to {
        b'F' => Value::Float(whole as f32),
        b'D' => Value::Double(whole as f64),
        // It is cut to its width as it is written.
        _ => Value::Long(whole),
    }
}

fn parameters(method: &MethodInfo) -> Vec<&str> {
    Signature::parse(&method.signature).map(|signature| signature.parameters).unwrap_or_default()
}

fn step(thread: JvmThreadId) -> RequestSpec {
    RequestSpec::Step { thread, step_kind: StepKind::Instruction, skipped: &[] }
}

/// The JVM holds an exception back until the thread's next event, so this asks for one. An empty loop never
/// steps to another instruction, and needs the breakpoint.
fn nudge(wire: &mut Connection, thread: JvmThreadId) -> Result<Vec<Option<EventRequest>>> {
    let subject = Part::Thread(thread);
    wire.tell(SUSPEND_THREAD, &[subject]);
    let innermost = wire.ask(FRAMES, &[subject, Part::Int(0), Part::Int(1)]);
    let location =
        optional(innermost.and_then(|mut reply| reply.list(|body| body.frame().and(body.location()))))?;
    let specs = location.into_iter().flatten().map(RequestSpec::Breakpoint).chain([step(thread)]);
    let made = wire.request(&specs.map(|spec| (spec, Suspend::Nothing)).collect::<Vec<_>>());
    wire.tell(RESUME_THREAD, &[subject]);
    made
}

impl Evaluation<'_> {
    fn class_named(&mut self, name: &str) -> Result<Rc<Class>> {
        self.debuggee.jvm.class_named(name)?.map_or_else(|| refuse(format!("{name} has not loaded")), Ok)
    }

    /// The class that a value has, or would have as an object.
    fn class_for(&mut self, value: &Value) -> Result<Rc<Class>> {
        match (value, BOXES.iter().find(|(_, tag)| Some(*tag) == primitive_tag(value))) {
            (Value::Object(id), _) => self.debuggee.jvm.class_of(*id),
            (Value::Text(_), _) => self.class_named(STRING),
            (_, Some((name, _))) => self.class_named(name),
            _ => refuse("that has no value"),
        }
    }

    /// How far a value is from the type with this signature, if that can hold it.
    pub fn distance(&mut self, value: &Value, signature: &str, narrows: bool) -> Result<Option<usize>> {
        let tag = tag_of(signature);
        let is_primitive = primitive_tag(value).is_some();
        if primitive_width(tag).is_some() {
            let steps = widening(&self.debuggee.jvm.unwrapped(value.clone())?, tag, narrows);
            return Ok(steps.map(|steps| steps + if is_primitive { 0 } else { BOXING }));
        } else if *value == Value::Null {
            return Ok(Some(0));
        }
        let class = self.class_for(value)?;
        Ok(self.class_distance(&class, signature)?.map(|steps| steps + if is_primitive { BOXING } else { 0 }))
    }

    fn class_distance(&mut self, class: &Rc<Class>, signature: &str) -> Result<Option<usize>> {
        let mut fitting = vec![class.signature.clone()];
        fitting.extend(self.debuggee.jvm.supertypes(class)?.iter().map(|above| above.signature.clone()));
        if class.signature.starts_with("[L") || class.signature.starts_with("[[") {
            fitting.push("[Ljava/lang/Object;".into());
        }
        fitting.push("Ljava/lang/Object;".into());
        Ok(fitting.iter().position(|fit| fit == signature))
    }

    /// A parameter that only the value's own class fits comes last, since Java would ask for a cast.
    fn argument_distance(&mut self, argument: &Argument, signature: &str) -> Result<Option<usize>> {
        let own = self.distance(&argument.value, signature, false)?;
        match &argument.declared {
            Some(declared) if signature.starts_with('L') => {
                Ok(self.class_distance(declared, signature)?.or(own.map(|steps| steps + CASTING)))
            }
            _ => Ok(own),
        }
    }

    /// A value as a type that can hold it does: boxed, unboxed, widened, or made into a string.
    pub fn convert(&mut self, value: Value, signature: &str) -> Result<Value> {
        match value {
            _ if primitive_width(tag_of(signature)).is_some() => {
                Ok(widened(self.debuggee.jvm.unwrapped(value)?, tag_of(signature)))
            }
            Value::Null | Value::Object(_) => Ok(value),
            Value::Text(text) => {
                let made = self.debuggee.jvm.wire.ask(CREATE_STRING, &[Part::Text(&text)])?.object()?;
                self.pin(Value::Object(made))
            }
            _ => {
                let class = self.class_for(&value)?;
                self.call(&class, None, "valueOf", vec![value])
            }
        }
    }

    fn pin(&mut self, value: Value) -> Result<Value> {
        for object in ids_in(std::slice::from_ref(&value)) {
            self.debuggee.jvm.wire.ask(DISABLE_COLLECTION, &[Part::Object(object)])?;
            self.debuggee.pinned.push(object);
        }
        Ok(value)
    }

    /// The methods of this name that a class has or inherits, nearest first.
    pub fn overloads(&mut self, class: &Rc<Class>, name: &str) -> Result<Vec<MethodInfo>> {
        let class = if class.is_array() { self.class_named("java.lang.Object")? } else { class.clone() };
        let mut found = Vec::new();
        for owner in [vec![class.clone()], self.debuggee.jvm.supertypes(&class)?].concat() {
            let methods = self.debuggee.jvm.methods(owner.id)?;
            found.extend(methods.iter().filter(|method| method.name == name && !method.is(BRIDGE)).cloned());
        }
        Ok(found)
    }

    pub fn call(
        &mut self,
        class: &Rc<Class>,
        object: Option<ObjectId>,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Value> {
        let arguments = arguments.into_iter().map(|value| Argument { value, declared: None }).collect();
        self.call_declared(class, object, name, arguments)
    }

    pub fn call_declared(
        &mut self,
        class: &Rc<Class>,
        object: Option<ObjectId>,
        name: &str,
        arguments: Vec<Argument>,
    ) -> Result<Value> {
        let overloads = self.overloads(class, name)?;
        let mut fitting = Vec::new();
        for method in overloads.iter().filter(|method| object.is_some() || method.is(STATIC)) {
            let mut total = if parameters(method).len() == arguments.len() { Some(0) } else { None };
            for (argument, parameter) in arguments.iter().zip(parameters(method)) {
                total = total
                    .zip(self.argument_distance(argument, parameter)?)
                    .map(|(total, steps)| total + steps);
            }
            fitting.extend(total.map(|total| (total, method)));
        }
        let Some(&(_, method)) = fitting.iter().min_by_key(|(total, _)| *total) else {
            let fault = if overloads.is_empty() { "" } else { " that takes these arguments" };
            return refuse(format!("{} has no method `{name}`{fault}", class.name));
        };
        let mut converted = Vec::new();
        for (argument, parameter) in arguments.into_iter().zip(parameters(method)) {
            converted.push((tag_of(parameter), self.convert(argument.value, parameter)?));
        }
        let thread = Part::Thread(self.thread);
        let owner = Part::Class(method.class);
        let is_interface = self.debuggee.jvm.wire.read(MODIFIERS, &[owner])?.int()? & INTERFACE != 0;
        let (command, mut parts) = match object {
            Some(object) if !method.is(STATIC) => (INVOKE, vec![Part::Object(object), thread, owner]),
            _ if is_interface => (INVOKE_INTERFACE_STATIC, vec![owner, thread]),
            _ => (INVOKE_STATIC, vec![owner, thread]),
        };
        parts.extend([Part::Method(method.id), Part::count(converted.len())]);
        parts.extend(converted.iter().flat_map(|(tag, value)| [Part::Byte(*tag), Part::Value(*tag, value)]));
        parts.push(SINGLE_THREADED);
        let stopper = self.new_error()?;
        let mut reply = self.run(command, &parts, stopper)?;
        match (reply.value()?, reply.value()?) {
            (_, Value::Object(thrown)) if Some(thrown) == stopper => {
                // Ending it also interrupted its thread, which the program must not notice. The JVM holds
                // that back too, until the thread's next event.
                let threads = self.class_named("java.lang.Thread")?;
                let nudges = self.debuggee.jvm.wire.request(&[(step(self.thread), Suspend::Nothing)])?;
                let cleared = self.call(&threads, None, "interrupted", Vec::new());
                nudges.into_iter().flatten().for_each(|nudge| self.debuggee.jvm.wire.clear(nudge));
                cleared?;
                refuse(format!(
                    "`{name}` was still running after {} seconds, and was ended",
                    BUDGET.as_secs()
                ))
            }
            (_, Value::Object(thrown)) => refuse(format!("`{name}` threw {}", self.describe(thrown)?)),
            (result, _) => self.pin(result),
        }
    }

    /// What to throw in a call that overruns. It cannot be made then, for want of a thread to make it on.
    fn new_error(&mut self) -> Result<Option<ObjectId>> {
        let class = self.class_named("java.lang.Error")?;
        let methods = self.debuggee.jvm.methods(class.id)?;
        let plain = methods.iter().find(|method| method.name == "<init>" && method.signature == "()V");
        let Some(plain) = plain else { return Ok(None) };
        let parts = [
            Part::Class(class.id),
            Part::Thread(self.thread),
            Part::Method(plain.id),
            Part::Int(0),
            SINGLE_THREADED,
        ];
        let made = self.run(NEW_INSTANCE, &parts, None)?.value()?;
        Ok(ids_in(&[self.pin(made)?]).next())
    }

    fn run(&mut self, command: Command, parts: &[Part], mut stopper: Option<ObjectId>) -> Result<Body> {
        let debuggee = &mut *self.debuggee;
        debuggee.jvm.wire.forget_reads();
        let request = debuggee.jvm.wire.send(command, parts);
        let start = Instant::now();
        let mut nudges = Vec::new();
        while !debuggee.jvm.wire.has_reply(request)? {
            debuggee.take_in_events(Some(self.thread))?;
            debuggee.drain_output();
            if start.elapsed() > BUDGET + PATIENCE {
                let why = "the call cannot be ended, and may wait for a lock that a stopped thread holds";
                return Err(debuggee.jvm.wire.give_up(Error::Lost(why.into())));
            } else if let Some(error) = stopper.take_if(|_| start.elapsed() > BUDGET) {
                debuggee.jvm.wire.tell(STOP_THREAD, &[Part::Thread(self.thread), Part::Object(error)]);
                nudges = nudge(&mut debuggee.jvm.wire, self.thread)?;
            }
        }
        nudges.into_iter().flatten().for_each(|nudge| debuggee.jvm.wire.clear(nudge));
        debuggee.take_in_events(Some(self.thread))?;
        debuggee.jvm.wire.forget_reads();
        let reply = debuggee.jvm.wire.reply(request)?;
        self.has_changed = true;
        Ok(reply)
    }

    fn describe(&mut self, thrown: ObjectId) -> Result<String> {
        let class = self.debuggee.jvm.class_of(thrown)?;
        let [message] = self.debuggee.jvm.named(thrown, &class, ["detailMessage"])?;
        Ok(match self.debuggee.jvm.unwrapped(message)? {
            Value::Text(message) => format!("{}: {message}", class.name),
            _ => class.name.clone(),
        })
    }
}
