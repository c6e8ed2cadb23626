//! Static fields, and the initialiser that runs when a class is first used, if the program had not run it by then.

use wavestep_classfile::access;
use wavestep_expressions::{Fault, simple_name};
use wavestep_model::{Event, FunctionId, Moment, Step, Value, VariableId};
use wavestep_trace::{Replay, Trace};

use super::{Holds, Interpreter};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::{ClassFile, FieldInfo};
use crate::library;
use crate::primitive::Primitive;
use crate::value::{Identity, JValue};

const INITIALISER: &str = "<clinit>";

impl Interpreter<'_, '_> {
    /// The static field that a name means in a class.
    pub fn static_field(&mut self, class: &str, name: &str) -> Completion {
        let classes = self.classes();
        let Some(owner) = classes.static_owner(class, name) else {
            return match library::static_field(self, classes.library_base(class), name)? {
                Some(value) => Ok(value),
                None => Err(unrecorded(class, name)),
            };
        };
        let file = classes.declarations(owner);
        let field = file.and_then(|file| file.field(name));
        if let Some(FieldInfo { constant: Some(constant), type_name, .. }) =
            field.filter(|field| field.is(access::FINAL))
        {
            return constant.stored_as(type_name);
        }
        if let Some(value) = self.scratch.static_field(owner, name) {
            return Ok(value.clone());
        }
        self.require_usable(owner)?;
        if let Some(field) = field
            && field.is(access::SYNTHETIC)
            && file.is_some_and(|file| !file.is(access::SYNTHETIC))
        {
            return self.synthetic_static(owner, field);
        }
        let variable = classes.static_variable(owner, name);
        if let Some(file) = file
            && !variable.is_some_and(|variable| self.has_been_assigned(variable))
        {
            self.initialise(file)?;
            if let Some(value) = self.scratch.static_field(owner, name) {
                return Ok(value.clone());
            }
        }
        self.recorded_static(owner, name, variable.ok_or_else(|| unrecorded(owner, name))?)
    }

    pub fn set_static_field(&mut self, class: &str, name: &str, value: JValue) -> Completion<()> {
        let classes = self.classes();
        let owner = classes.static_owner(class, name).ok_or_else(|| unrecorded(class, name))?;
        if let Some(file) = classes.declarations(owner) {
            self.initialise(file)?;
        }
        self.scratch.set_static(owner, name, value);
        Ok(())
    }

    fn recorded_static(&mut self, owner: &str, name: &str, variable: VariableId) -> Completion {
        let classes = self.classes();
        let is_named = |other: &&VariableId| classes.catalog[**other].name == name;
        if classes.statics(owner).iter().filter(is_named).count() > 1 {
            return Err(Abrupt::untold(format!("several classes named {owner} were loaded")));
        }
        let cell = self.evaluator.reader().global(variable).clone();
        if cell.value.is_absent() {
            return Err(Abrupt::untold(format!("{} has not been loaded at this step", simple_name(owner))));
        }
        self.newest_read = self.newest_read.max(cell.written);
        self.import(
            cell.value,
            Holds::of(&classes.catalog[variable].type_name),
            Identity::Written(cell.written),
        )
    }

    /// One that a compiler added, which the recorder does not follow.
    fn synthetic_static(&mut self, owner: &str, field: &FieldInfo) -> Completion {
        let value = match field.name.as_str() {
            "$assertionsDisabled" => (self
                .guess(2, || "an `assert` fails, and the recording does not tell whether those were on")
                == 0)
                .into(),
            "$VALUES" | "ENUM$VALUES" => {
                let constants = self.enum_values(owner)?;
                self.make_array(owner, constants)?
            }
            // The Eclipse compiler fills it on first use.
            name if name.starts_with("$SWITCH_TABLE$") => JValue::Null,
            name => return Err(unrecorded(owner, name)),
        };
        self.scratch.remember_static(owner, &field.name, value.clone());
        Ok(value)
    }

    pub fn enum_values(&mut self, class: &str) -> Completion<Vec<JValue>> {
        let mut constants = Vec::new();
        for name in self.classes().enum_constants(class) {
            let constant = self.static_field(class, name)?;
            if constant.is_null() {
                return Err(Abrupt::untold(format!("{} is still being initialised", simple_name(class))));
            }
            // Without the class's file, a static that only holds a constant is among them.
            if self.constant_name(&constant)? == name {
                constants.push(constant);
            }
        }
        if constants.is_empty() { Err(unrecorded(class, "values()")) } else { Ok(constants) }
    }

    /// Whether it holds what only code could have put there, so that its class's initialiser has begun.
    pub fn has_been_assigned(&mut self, variable: VariableId) -> bool {
        match &self.evaluator.reader().global(variable).value {
            Value::Absent | Value::Null => false,
            value => Primitive::of(value).is_none_or(|primitive| !primitive.equals(primitive.kind().zero())),
        }
    }

    /// What the JVM does before it calls a class's static method or makes an object of it.
    pub fn initialise_class(&mut self, class: &str) -> Completion<()> {
        match self.classes().declarations(class) {
            Some(file) => self.nested(|jvm| jvm.initialise(file)),
            None => Ok(()),
        }
    }

    /// Throws what the JVM does for a class whose initialiser has failed.
    fn require_usable(&mut self, class: &str) -> Completion<()> {
        let replay = self.evaluator.replay();
        if self.classes().facts.is_live
            || !self.memo.failed_initialisers.has_failed(replay.trace(), class, replay.moment())?
        {
            return Ok(());
        }
        let detail = format!("the initialiser of {} has failed", simple_name(class));
        Err(Abrupt::Raised("java.lang.NoClassDefFoundError", detail))
    }

    /// Runs a class's initialiser on scratch, unless the program has run it.
    fn initialise(&mut self, file: &ClassFile) -> Completion<()> {
        if self.scratch.initialised.contains(&file.name) {
            return Ok(());
        }
        self.require_usable(&file.name)?;
        self.scratch.initialised.insert(file.name.clone());
        let superclass = file.supertypes.first().map_or("", |above| above);
        if self.was_initialised(file)? {
            // With no initialiser, nothing shows whether it has been used, and so whether its superclass has.
            let has_initialiser = file.methods_named(INITIALISER).next().is_some();
            return if has_initialiser { Ok(()) } else { self.initialise_class(superclass) };
        }
        let classes = self.classes();
        if classes.is_altered(&file.name) {
            return Err(classes.lacks_code(&file.name, INITIALISER));
        }
        self.spend(file.fields.len())?;
        for field in file.fields.iter().filter(|field| field.is(access::STATIC)) {
            let first = field.constant.clone().unwrap_or_else(|| JValue::default_of(&field.type_name));
            self.scratch.remember_static(&file.name, &field.name, first.stored_as(&field.type_name)?);
        }
        self.initialise_class(superclass)?;
        let initialiser = classes.file(&file.name).and_then(|file| file.methods_named(INITIALISER).next());
        // It does the same whenever it runs, so it counts as no effect of what led to it.
        let watch = self.scratch.start_watch();
        let ended = initialiser.map(|method| self.run(method, Vec::new()));
        self.scratch.resume_watch(watch);
        match ended {
            Some(Err(Abrupt::Thrown(_) | Abrupt::Raised(..))) => {
                Err(Abrupt::declined(format!("the initialiser of {} would throw", simple_name(&file.name))))
            }
            Some(Err(fault)) => Err(fault),
            _ => Ok(()),
        }
    }

    /// Whether the recorded statics of a class are those that code would see.
    fn was_initialised(&mut self, file: &ClassFile) -> Completion<bool> {
        let classes = self.classes();
        if file.is(access::SYNTHETIC) {
            return Ok(false);
        }
        let statics = classes.statics(&file.name);
        let loaded = statics.first().map(|&first| self.evaluator.reader().global(first).clone());
        let is_unloaded = match &loaded {
            Some(cell) => cell.value.is_absent(),
            None => classes.facts.is_live || classes.functions(&file.name).is_empty(),
        };
        // A live JVM's classes are declared only as they are met.
        if is_unloaded {
            return Ok(classes.facts.is_live);
        }
        if file.methods_named(INITIALISER).next().is_none() {
            return Ok(true);
        }
        self.spend(statics.len())?;
        let is_constant = |variable: VariableId| {
            file.field(&classes.catalog[variable].name).is_some_and(|field| field.constant.is_some())
        };
        if statics.iter().any(|&variable| !is_constant(variable) && self.has_been_assigned(variable)) {
            return Ok(true);
        }
        // Every static is as it was when the class loaded, which does not tell. The call of the initialiser does.
        let function = classes.functions_named(&file.name, INITIALISER).next();
        let reader = self.evaluator.reader();
        let trace = reader.replay.trace().clone();
        let now = reader.replay.moment();
        let called = match function {
            Some(function) => self.memo.first_call(function, || first_call(&trace, function))?,
            None => None,
        };
        if let Some(called) = called {
            return Ok(called <= now);
        }
        let mut was_loaded_before = false;
        if classes.facts.starts_late || trace.start() > Moment(0) {
            let mut start = Replay::new(trace);
            start.seek_step(Step(0))?;
            was_loaded_before = loaded.is_none_or(|cell| cell.written <= start.moment());
        }
        let may_have_run_unseen = function.is_none() || classes.facts.is_live || was_loaded_before;
        let reason =
            || format!("the recording does not tell whether {} was initialised", simple_name(&file.name));
        Ok(may_have_run_unseen && self.guess(2, reason) == 0)
    }
}

fn first_call(trace: &Trace, function: FunctionId) -> wavestep_trace::Result<Option<Moment>> {
    for chunk in 0..trace.chunk_count() {
        if !trace.summary(chunk)?.threads.iter().any(|thread| thread.called.contains(&function)) {
            continue;
        }
        let mut replay = Replay::new(trace.clone());
        replay.enter_chunk(chunk)?;
        while replay.moment() < trace.chunk(chunk).end
            && let Some(event) = replay.advance()?
        {
            if matches!(event, Event::Call(called) if called == function) {
                return Ok(Some(replay.moment()));
            }
        }
    }
    Ok(None)
}

fn unrecorded(class: &str, name: &str) -> Abrupt {
    Fault::Untold(format!("`{}.{name}` is not in the recording", simple_name(class)).into()).into()
}
