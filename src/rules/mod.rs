//! Runs a `.rules` program for a host.

mod values;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::rc::Rc;

use wavestep_engine::{Exit, Launch};
use wavestep_model::Source;
use wavestep_rules::{Embedding, HostFunction};
use wavestep_vm::{Fault, Kind, Limits, Machine};

use self::values::{Copier, give, kind_of};
use crate::{Error, ErrorKind, Value};

/// A program in the rule language, to be run with your own inputs, functions and limits. It can touch nothing
/// but what you give it: it has no files and no input, and what it prints is kept for you.
///
/// ```
/// use wavestep::{Rules, Value};
///
/// let results = Rules::new("number total = sum(prices) * (1 + tax(country))")
///     .input("prices", vec![12.5, 7.5])
///     .input("country", "DK")
///     .function("tax", |arguments| match arguments {
///         [Value::Text(country)] if country == "DK" => Ok(0.25.into()),
///         _ => Err("no rate is known".into()),
///     })
///     .max_steps(10_000)
///     .max_memory(1 << 20)
///     .run()?;
/// assert_eq!(results.get("total")?, Value::Float(25.0));
/// # Ok::<(), wavestep::Error>(())
/// ```
#[must_use = "nothing happens until `run` is called"]
pub struct Rules {
    source: Source,
    inputs: BTreeMap<String, Value>,
    functions: Vec<(String, Function)>,
    max_steps: Option<u64>,
    limits: Limits,
}

type Function = Box<dyn FnMut(&[Value]) -> Result<Value, String>>;

impl Rules {
    /// The program with this text.
    pub fn new(text: &str) -> Self {
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(text.as_bytes());
        let source = Source::embedded("program.rules", &text);
        Self {
            source,
            inputs: BTreeMap::new(),
            functions: Vec::new(),
            max_steps: None,
            limits: Limits::default(),
        }
    }

    /// Names the program's file in errors.
    ///
    /// ```
    /// let error = wavestep::Rules::new("print(x)").named("prices.rules").run().unwrap_err();
    /// assert!(error.to_string().contains("prices.rules:1:7"));
    /// ```
    pub fn named(mut self, name: &str) -> Self {
        self.source.name = name.into();
        self
    }

    /// Gives the program a top-level variable, which has the type of this value. It may be a boolean, a
    /// number, a string, or a list or map of such values. A whole number must fit a float exactly.
    pub fn input(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.inputs.insert(name.into(), value.into());
        self
    }

    /// Gives the program a native function. It gets copies of its arguments, with every number a
    /// [`Value::Float`]. An error makes the program fail with that message. To give no result, return
    /// [`Value::Null`], which the program sees as `false`.
    pub fn function(
        mut self,
        name: &str,
        function: impl FnMut(&[Value]) -> Result<Value, String> + 'static,
    ) -> Self {
        self.functions.push((name.into(), Box::new(function)));
        self
    }

    /// Stops the program after this many steps. There is no limit by default.
    ///
    /// ```
    /// let error = wavestep::Rules::new("while (true) {}").max_steps(1000).run().unwrap_err();
    /// assert_eq!(error.kind(), wavestep::ErrorKind::StepLimit);
    /// ```
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.max_steps = Some(steps);
        self
    }

    /// Stops the program once its strings, lists and maps take more than this many bytes, or its output does.
    /// The default is 2 GiB.
    ///
    /// ```
    /// let greedy = wavestep::Rules::new("list all = [] while (true) { push(all, 1) }");
    /// assert_eq!(greedy.max_memory(1 << 20).run().unwrap_err().kind(), wavestep::ErrorKind::MemoryLimit);
    /// ```
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// Compiles the program and runs it to its end, on this thread.
    pub fn run(self) -> Result<Results, Error> {
        let mut embedding = Embedding::default();
        let memory = self.limits.memory;
        // Each input is set by a step of its own.
        let max_steps = self.max_steps.map(|steps| steps.saturating_add(self.inputs.len() as u64));
        for (name, value) in self.inputs {
            let kind = kind_of(&value).map_err(|why| Error::unusable(format!("the input `{name}` {why}")))?;
            embedding.input(&name, kind, Box::new(move |_, context| give(&value, context)));
        }
        for (name, function) in self.functions {
            embedding.function(&name, adapt(name.clone(), function, memory));
        }
        let launch = Launch { max_steps, ..Launch::default() };
        let mut machine = embedding.load(self.source, self.limits, &launch).map_err(Error::of_launch)?;
        let printed = Rc::new(RefCell::new(Some(Vec::new())));
        machine.print_to(Box::new(Capture { printed: Rc::clone(&printed), limit: memory }));
        match (machine.run(&launch), printed.take()) {
            (Exit::Stopped(_), _) => {
                let limit = self.max_steps.unwrap_or_default();
                Err(Error::new(
                    ErrorKind::StepLimit,
                    format!("the program took more than {limit} steps, the limit"),
                ))
            }
            (_, None) => Err(Error::new(
                ErrorKind::MemoryLimit,
                format!("the program printed more than {memory} bytes, the limit"),
            )),
            (Exit::Code(_, Some(failure)), _) => {
                let kind =
                    if machine.heap().is_over_limit() { ErrorKind::MemoryLimit } else { ErrorKind::Failed };
                Err(Error::new(kind, failure.render(false)))
            }
            (_, Some(printed)) => {
                Ok(Results { machine, memory, output: String::from_utf8_lossy(&printed).into() })
            }
        }
    }
}

fn adapt(name: String, mut function: Function, memory: usize) -> HostFunction {
    Box::new(move |arguments, context| {
        let mut copier = Copier::new(&context.heap, memory);
        let arguments: Result<Vec<Value>, _> =
            arguments.iter().map(|&argument| copier.copy(argument)).collect();
        let arguments = arguments.map_err(|why| Fault::new(format!("an argument of `{name}` {why}")))?;
        match function(&arguments).map_err(Fault::new)? {
            Value::Null => Ok(false.into()),
            result => {
                kind_of(&result).map_err(|why| Fault::new(format!("the result of `{name}` {why}")))?;
                give(&result, context)
            }
        }
    })
}

/// Keeps what is printed, or nothing once that is over the limit.
struct Capture {
    printed: Rc<RefCell<Option<Vec<u8>>>>,
    limit: usize,
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let mut printed = self.printed.borrow_mut();
        printed.take_if(|printed| printed.len() + bytes.len() > self.limit);
        printed.as_mut().ok_or(std::io::ErrorKind::OutOfMemory)?.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// What a [`Rules`] program left behind.
///
/// ```
/// use wavestep::{Rules, Value};
///
/// let results = Rules::new("list seen = [true] print(len(seen))").run()?;
/// assert_eq!(results.get("seen")?, Value::List(vec![Value::Bool(true)]));
/// assert_eq!(results.names().collect::<Vec<_>>(), ["seen"]);
/// assert_eq!(results.output(), "1.0\n");
/// # Ok::<(), wavestep::Error>(())
/// ```
pub struct Results {
    machine: Machine,
    memory: usize,
    output: String,
}

impl Results {
    /// A copy of a top-level variable's final value. It is an error if there is no such variable, or if the
    /// value holds itself or its copy would pass the memory limit.
    pub fn get(&self, name: &str) -> Result<Value, Error> {
        let found = self.machine.globals().find(|&(own, value)| own == name && value.kind() != Kind::Absent);
        let (_, value) =
            found.ok_or_else(|| Error::unusable(format!("the program has no variable `{name}`")))?;
        let copy = Copier::new(self.machine.heap(), self.memory).copy(value);
        copy.map_err(|why| Error::unusable(format!("`{name}` {why}")))
    }

    /// The names of the top-level variables, inputs included.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.machine.globals().filter(|(_, value)| value.kind() != Kind::Absent).map(|(name, _)| name)
    }

    /// All that the program printed.
    pub fn output(&self) -> &str {
        &self.output
    }
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rules").field("name", &self.source.name).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Results {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Results").field("output", &self.output).finish_non_exhaustive()
    }
}
