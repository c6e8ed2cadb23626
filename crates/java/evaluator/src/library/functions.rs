//! Lambdas, references to methods, and the comparators and other functions that the JDK builds from them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use wavestep_expressions::Node;
use wavestep_model::ArcStr;

use super::text;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::MemberName;
use crate::classes::linked::Dispatch;
use crate::expression::TypedValue;
use crate::interpreter::{Content, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

/// Where one of these has a comparator, null stands for the natural order.
pub enum Function {
    /// From bytecode. `method` is the one of its interface that it implements.
    Compiled {
        dispatch: Dispatch,
        target: Arc<MemberName>,
        method: ArcStr,
        captured: Vec<JValue>,
    },
    /// One that the user typed, with the names that were bound around it.
    Lambda {
        parameters: Vec<ArcStr>,
        body: RefCell<Node>,
        bindings: Vec<(ArcStr, TypedValue)>,
    },
    /// `name::equals`.
    OfObject(JValue, ArcStr),
    /// `String::length`, `Integer::parseInt` or `Pet::new`.
    OfClass(ArcStr, ArcStr),
    Identity,
    Not(JValue),
    Both(JValue, JValue),
    Either(JValue, JValue),
    /// The second is applied to what the first gives.
    Chain(JValue, JValue),
    Reversed(JValue),
    NaturalOrder,
    IgnoringCase,
    /// A function that gives the key, that function's method, and the order of the keys.
    ByKey(JValue, &'static str, JValue),
    /// The second breaks the ties of the first.
    ThenBy(JValue, JValue),
    /// What null is against anything else, and the order of the rest.
    Nulls(i32, JValue),
}

/// Whether a call is of the one abstract method of a lambda's interface.
pub fn is_abstract_call(jvm: &Interpreter, receiver: &JValue, member: &MemberName) -> bool {
    match jvm.scratch.content(receiver) {
        Some(Content::Function(function)) => match &**function {
            Function::Compiled { method, .. } => *method == member.name,
            _ => true,
        },
        _ => false,
    }
}

impl Interpreter<'_, '_> {
    pub fn make_function(&mut self, interface: &str, function: Function) -> Completion {
        self.spend(8)?;
        Ok(self.scratch.make(interface, Content::Function(Rc::new(function))))
    }

    pub fn make_comparator(&mut self, function: Function) -> Completion {
        self.make_function("java.util.Comparator", function)
    }

    /// Calls an object of a functional interface, whose method has this name.
    pub fn apply(&mut self, function: &JValue, method: &str, arguments: &[JValue]) -> Completion {
        self.spend(4)?;
        let function = &self.callable(function)?;
        if let Some(Content::Function(function)) = self.scratch.content(function) {
            let function = Rc::clone(function);
            return self.nested(|jvm| jvm.apply_made(&function, arguments));
        }
        // The method of a generic interface takes plain objects, if only as a bridge to another.
        let classes = self.classes();
        let class = self.class_of(function)?;
        let is_erased = |parameter: &ArcStr| parameter == OBJECT || PrimitiveType::named(parameter).is_some();
        let files = classes.superclasses(&class).filter_map(|class| classes.declarations(class));
        let mut candidates = files.flat_map(|file| file.methods_named(method)).map(|method| &method.id);
        match candidates
            .find(|id| id.parameters.len() == arguments.len() && id.parameters.iter().all(is_erased))
        {
            Some(member) => {
                self.invoke(Dispatch::Virtual, member, [std::slice::from_ref(function), arguments].concat())
            }
            None => Err(classes.lacks_code(&class, method)),
        }
    }

    pub fn test(&mut self, predicate: &JValue, arguments: &[JValue]) -> Completion<bool> {
        self.apply(predicate, "test", arguments)?.boolean()
    }

    /// By a comparator, or if that is null by `compareTo`.
    pub fn compare(&mut self, order: &JValue, one: &JValue, other: &JValue) -> Completion<i32> {
        if !order.is_null() {
            return self.apply(order, "compare", &[one.boxed(), other.boxed()])?.int();
        }
        self.check_cast(one.non_null()?, "java.lang.Comparable")?;
        self.call(one, "compareTo", &[OBJECT], "int", std::slice::from_ref(other))?.int()
    }

    fn apply_made(&mut self, function: &Function, arguments: &[JValue]) -> Completion {
        Ok(match (function, arguments) {
            (Function::Compiled { dispatch, target, captured, .. }, _) => {
                self.invoke(*dispatch, target, [captured, arguments].concat())?
            }
            (Function::Lambda { parameters, body, bindings }, _) => {
                let mut body =
                    body.try_borrow_mut().map_err(|_| Abrupt::declined("a lambda may not call itself"))?;
                self.apply_lambda(parameters, &mut body, bindings, arguments).map_err(Abrupt::catchable)?
            }
            (Function::OfObject(receiver, name), _) => self.call_by_name(receiver, name, arguments)?,
            (Function::OfClass(class, name), _) => self.call_reference(class, name, arguments)?,
            (Function::Identity, [value]) => value.clone(),
            (Function::Not(test), _) => (!self.test(test, arguments)?).into(),
            (Function::Both(one, other), _) => {
                (self.test(one, arguments)? && self.test(other, arguments)?).into()
            }
            (Function::Either(one, other), _) => {
                (self.test(one, arguments)? || self.test(other, arguments)?).into()
            }
            (Function::Chain(first, second), _) => {
                let between = self.apply(first, "apply", arguments)?.boxed();
                self.apply(second, "apply", &[between])?
            }
            (Function::Reversed(order), [one, other]) => self.compare(order, other, one)?.into(),
            (Function::NaturalOrder, [one, other]) => self.compare(&JValue::Null, one, other)?.into(),
            (Function::IgnoringCase, [one, other]) => {
                text::compare_ignoring_case(self, one.text()?, other.text()?)?.into()
            }
            (Function::ByKey(key, method, order), [one, other]) => {
                let first = self.key_by(key, method, one)?;
                let second = self.key_by(key, method, other)?;
                self.compare(order, &first, &second)?.into()
            }
            (Function::ThenBy(first, second), [one, other]) => match self.compare(first, one, other)? {
                0 => self.compare(second, one, other)?.into(),
                decided => decided.into(),
            },
            (Function::Nulls(sign, order), [one, other]) => match (one.is_null(), other.is_null()) {
                (false, false) => self.compare(order, one, other)?.into(),
                (one, other) => (sign * (i32::from(one) - i32::from(other))).into(),
            },
            _ => return Err(Abrupt::declined("a function was given the wrong number of arguments")),
        })
    }

    fn key_by(&mut self, key: &JValue, method: &str, value: &JValue) -> Completion {
        let result = self.apply(key, method, std::slice::from_ref(value))?;
        result.stored_as(&method.trim_start_matches("applyAs").to_lowercase())
    }
}

/// One of the JDK's own comparators that the program held, as the evaluation would have built it.
pub fn recorded_comparator(jvm: &mut Interpreter, own: &JValue, class: &str) -> Completion<Option<JValue>> {
    let function = match class {
        "java.util.Comparators$NaturalOrderComparator" => Function::NaturalOrder,
        "java.util.Collections$ReverseComparator" => Function::Reversed(JValue::Null),
        "java.lang.String$CaseInsensitiveComparator" => Function::IgnoringCase,
        "java.util.Collections$ReverseComparator2" => Function::Reversed(jvm.part(own, "reversed")?),
        "java.util.Comparators$NullComparator" if !jvm.part(own, "others")?.is_null() => {
            let sign = if jvm.part(own, "nullFirst")?.boolean()? { -1 } else { 1 };
            Function::Nulls(sign, jvm.part(own, "others")?)
        }
        "java.util.Comparator$$Lambda" => {
            let first = jvm.part(own, "first")?;
            let second = jvm.part(own, "second")?;
            match [role(jvm, &first)?, role(jvm, &second)?] {
                [Some("compare"), Some("compare")] => Function::ThenBy(first, second),
                [Some("compare"), Some("apply")] => Function::ByKey(second, "apply", first),
                [Some("apply"), Some("compare")] => Function::ByKey(first, "apply", second),
                [Some(method), _] if second.is_null() => Function::ByKey(first, method, JValue::Null),
                _ => return Ok(None),
            }
        }
        _ => return Ok(None),
    };
    jvm.make_comparator(function).map(Some)
}

/// The method by which a comparator calls a function that it has captured. None unless there is just one such.
fn role(jvm: &mut Interpreter, function: &JValue) -> Completion<Option<&'static str>> {
    const ROLES: [(&str, &str); 5] = [
        ("java.util.Comparator", "compare"),
        ("java.util.function.Function", "apply"),
        ("java.util.function.ToIntFunction", "applyAsInt"),
        ("java.util.function.ToLongFunction", "applyAsLong"),
        ("java.util.function.ToDoubleFunction", "applyAsDouble"),
    ];
    let mut found = Vec::new();
    for (interface, method) in ROLES {
        if !function.is_null() && jvm.is_instance(function, interface)? {
            found.push(method);
        }
    }
    Ok(if found.len() == 1 { found.pop() } else { None })
}

/// The comparator that `comparing`, `thenComparingInt` and the like make.
fn by_key(jvm: &mut Interpreter, name: &str, key: &JValue, order: Option<&JValue>) -> Completion {
    let method = match name.rsplit("omparing").next() {
        Some("Int") => "applyAsInt",
        Some("Long") => "applyAsLong",
        Some("Double") => "applyAsDouble",
        _ => "apply",
    };
    jvm.make_comparator(Function::ByKey(key.non_null()?.clone(), method, order.cloned().into()))
}

/// `thenComparing` takes a comparator or a function that gives a key.
fn is_comparator(jvm: &mut Interpreter, function: &JValue) -> Completion<bool> {
    let function = &jvm.callable(function)?;
    match jvm.scratch.content(function) {
        Some(Content::Function(made)) if let Function::Lambda { parameters, .. } = &**made => {
            Ok(parameters.len() == 2)
        }
        _ => Ok(jvm.classes().extends(&jvm.class_of(function)?, "java.util.Comparator")),
    }
}

methods! {
    FUNCTION = fn function(jvm, call, own: &JValue) {
        "reversed" [] => jvm.make_comparator(Function::Reversed(own.clone()))?,
        "thenComparing" [next] if is_comparator(jvm, next)? => {
            jvm.make_comparator(Function::ThenBy(own.clone(), next.clone()))?
        },
        "thenComparing" | "thenComparingInt" | "thenComparingLong" | "thenComparingDouble" [key, order @ ..] => {
            let next = by_key(jvm, call.name, key, order.first())?;
            jvm.make_comparator(Function::ThenBy(own.clone(), next))?
        },
        "negate" [] => jvm.make_function(OBJECT, Function::Not(own.clone()))?,
        "and" [other] => jvm.make_function(OBJECT, Function::Both(own.clone(), other.clone()))?,
        "or" [other] => jvm.make_function(OBJECT, Function::Either(own.clone(), other.clone()))?,
        "andThen" [after] if jvm.class_of(own)?.ends_with("Function") => {
            jvm.make_function("java.util.function.Function", Function::Chain(own.clone(), after.clone()))?
        },
        "compose" [before] => {
            jvm.make_function("java.util.function.Function", Function::Chain(before.clone(), own.clone()))?
        },
        "apply" | "applyAsInt" | "applyAsLong" | "applyAsDouble" | "test" | "compare" | "accept" | "run"
        | "call" | "get" | "getAsBoolean" | "getAsInt" | "getAsLong" | "getAsDouble" [..] => {
            jvm.apply(own, call.name, call.arguments)?
        },
    }
}

fn entry_order(jvm: &mut Interpreter, part: &str, order: Option<&JValue>) -> Completion {
    let key = jvm.make_function(OBJECT, Function::OfClass("java.util.Map$Entry".into(), part.into()))?;
    by_key(jvm, "comparing", &key, order)
}

methods! {
    FUNCTION_CLASS = fn function_class(jvm, call) {
        "identity" [] => jvm.make_function(OBJECT, Function::Identity)?,
        "not" [test] => jvm.make_function(OBJECT, Function::Not(test.clone()))?,
        "naturalOrder" [] => jvm.make_comparator(Function::NaturalOrder)?,
        "reverseOrder" [] => jvm.make_comparator(Function::Reversed(JValue::Null))?,
        "comparing" | "comparingInt" | "comparingLong" | "comparingDouble" [key, order @ ..] => {
            by_key(jvm, call.name, key, order.first())?
        },
        "comparingByKey" [..] => entry_order(jvm, "getKey", call.arguments.first())?,
        "comparingByValue" [..] => entry_order(jvm, "getValue", call.arguments.first())?,
        "nullsFirst" [order] if !order.is_null() => jvm.make_comparator(Function::Nulls(-1, order.clone()))?,
        "nullsLast" [order] if !order.is_null() => jvm.make_comparator(Function::Nulls(1, order.clone()))?,
    }
}
