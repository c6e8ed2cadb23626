//! The JDK's everyday methods, for typed expressions and interpreted bytecode alike. A recording holds a collection
//! as its elements and a string as its text, so the JDK's own code could not run on them.
//! Invariant: each method gives what every JDK from 8 on does, or declines.

/// A table of methods. It makes a function that gives none if no row fits, and the list of their names.
macro_rules! methods {
    ($(#[$doc:meta])* $names:ident = fn $function:ident($jvm:ident, $call:ident $(, $parameter:ident: $type:ty)*) {
        $($($name:literal)|+ [$($arguments:tt)*] $(if $guard:expr)? => $body:expr,)*
    }) => {
        pub const $names: &[&str] = &[$($($name),+),*];

        $(#[$doc])*
        pub fn $function(
            $jvm: &mut $crate::interpreter::Interpreter,
            $call: $crate::library::LibraryCall
            $(, $parameter: $type)*
        ) -> $crate::abrupt::Completion<Option<$crate::value::JValue>> {
            Ok(Some(match ($call.name, $call.arguments) {
                $(($($name)|+, [$($arguments)*]) $(if $guard)? => $crate::library::result($body),)*
                _ => return Ok(None),
            }))
        }
    };
}

mod arrays;
mod boxes;
mod collections;
mod dates;
mod decimal;
mod enums;
mod everyday;
mod functions;
mod holders;
mod math;
mod objects;
mod output;
mod references;
mod reflection;
mod sorting;
mod streams;
mod text;
mod throwables;

use wavestep_expressions::simple_name;
use wavestep_java_common::layouts::jdk_layout;

pub use self::arrays::deep_equals;
pub use self::collections::{
    CHANGED_UNDER_VIEW, CollectionNotes, Iteration, MapPart, ORDER_OF_ACCESS, Table, is_skeleton,
};
pub use self::dates::LOCAL_DATE;
pub use self::decimal::Decimal;
pub use self::functions::{Function, is_abstract_call, recorded_comparator};
pub use self::holders::opaque;
pub use self::objects::identity_hash_untold;
pub use self::reflection::annotation_element;
pub use self::streams::{Collector, Pipeline};
pub use self::throwables::raised;
use crate::abrupt::{Abrupt, Completion};
use crate::classes::is_jdk_enum;
use crate::interpreter::{Content, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

/// The arguments have the types that were written, and do not include the receiver.
#[derive(Clone, Copy)]
pub struct LibraryCall<'a> {
    pub name: &'a str,
    pub arguments: &'a [JValue],
}

fn result(value: impl Into<JValue>) -> JValue {
    value.into()
}

pub fn has_method_named(name: &str) -> bool {
    let tables = [
        arrays::ARRAYS,
        boxes::BOX,
        boxes::BOX_CLASS,
        dates::DATE,
        dates::DATE_CLASS,
        decimal::NUMBER,
        decimal::NUMBER_CLASS,
        enums::ENUM,
        functions::FUNCTION,
        functions::FUNCTION_CLASS,
        holders::ATOMIC,
        holders::ENTRY,
        holders::OPTIONAL,
        holders::OPTIONAL_CLASS,
        math::MATH,
        objects::OBJECTS,
        objects::PLAIN_OBJECT,
        objects::SYSTEM,
        output::OUTPUT,
        references::ENCODER,
        references::LOCAL,
        references::LOCAL_CLASS,
        references::REFERENCE,
        throwables::THROWABLE,
        &["values", "valueOf"],
    ];
    let groups = [collections::TABLES, everyday::TABLES, reflection::TABLES, streams::TABLES, text::TABLES];
    let mut all = tables.iter().chain(groups.into_iter().flatten());
    all.any(|table| table.contains(&name)) || everyday::has_getter_named(name)
}

pub fn call_static(jvm: &mut Interpreter, call: LibraryCall, class: &str) -> Completion<Option<JValue>> {
    if let Some(kind) = PrimitiveType::of_box(class) {
        return match boxes::box_class(jvm, call, kind)? {
            None if kind == PrimitiveType::Char => text::character_class(jvm, call),
            result => Ok(result),
        };
    }
    if !class.starts_with("java.") {
        return Ok(None);
    }
    match simple_name(class) {
        "Arrays" => arrays::arrays(jvm, call),
        "BigDecimal" | "BigInteger" => decimal::number_class(jvm, call, class),
        "Charset" => text::charset_class(jvm, call),
        "AccessibleObject" | "AccessController" => reflection::accessing(jvm, call),
        "Modifier" => reflection::modifier_class(jvm, call),
        "Array" => reflection::array_class(jvm, call),
        "Collections" => collections::utilities(jvm, call),
        "Collectors" => streams::collectors(jvm, call),
        "Comparator" | "Function" | "UnaryOperator" | "Predicate" | "Entry" => {
            functions::function_class(jvm, call)
        }
        "Enum" => enums::value_of(jvm, call),
        "List" | "Set" | "Map" | "EnumSet" => collections::factories(jvm, call, class),
        "LocalDate" => dates::date_class(jvm, call),
        "Math" | "StrictMath" => math::math(jvm, call),
        "Objects" => objects::objects(jvm, call),
        "Optional" => holders::optional_class(jvm, call),
        "Pattern" => text::compiling(jvm, call),
        "Stream" | "IntStream" | "LongStream" | "DoubleStream" => streams::sources(jvm, call, class),
        "Spliterators" | "StreamSupport" => streams::iterated(jvm, call),
        "String" => text::string_class(jvm, call),
        "System" => objects::system(jvm, call),
        "ThreadLocal" => references::local_class(jvm, call),
        _ => Ok(None),
    }
}

/// `is_super` is for a call from a subclass's own method, as `super.size()`.
pub fn call_instance(
    jvm: &mut Interpreter,
    call: LibraryCall,
    receiver: &JValue,
    is_super: bool,
) -> Completion<Option<JValue>> {
    if call.name == "getClass" && call.arguments.is_empty() {
        return objects::class_object(jvm, receiver).map(Some);
    }
    match receiver {
        JValue::Text(units, _) => return text::string(jvm, call, units),
        JValue::Primitive(primitive) | JValue::Boxed(primitive, _) => {
            return boxes::of_box(jvm, call, *primitive);
        }
        JValue::Class(name) => return reflection::of_class(jvm, call, name),
        _ => {}
    }
    let classes = jvm.classes();
    let class = jvm.class_of(receiver)?;
    if reflection::is_made_annotation(jvm, &class) {
        // Its `equals` is not `Object`'s.
        return Ok(None);
    }
    let base = classes.library_base(&class);
    let result = match jvm.scratch.content(receiver) {
        Some(Content::Iterator(_)) => collections::iterator(jvm, call, receiver)?,
        Some(Content::Stream(pipeline)) => return streams::call(jvm, call, receiver, &pipeline.clone()),
        Some(Content::Function(_)) => functions::function(jvm, call, receiver)?,
        _ if base == OBJECT && classes.extends(&class, "java.util.Comparator") => {
            functions::function(jvm, call, receiver)?
        }
        _ => return call_by_base(jvm, call, receiver, base, is_super),
    };
    match result {
        None => objects::plain_object(jvm, call, receiver),
        result => Ok(result),
    }
}

fn call_by_base(
    jvm: &mut Interpreter,
    call: LibraryCall,
    receiver: &JValue,
    base: &str,
    is_super: bool,
) -> Completion<Option<JValue>> {
    let classes = jvm.classes();
    let extends = |above| classes.extends(base, above);
    if let Some(result) = everyday::getter(jvm, call, receiver, base)? {
        return Ok(Some(result));
    }
    match base {
        OBJECT | "java.lang.Number" => objects::plain_object(jvm, call, receiver),
        _ if base.ends_with(']') => objects::plain_object(jvm, call, receiver),
        "java.lang.StringBuilder" | "java.lang.StringBuffer" => match text::builder(jvm, call, receiver)? {
            None => objects::plain_object(jvm, call, receiver),
            result => Ok(result),
        },
        collections::bits::BIT_SET_CLASS => collections::bits::call(jvm, call, receiver),
        "java.util.StringJoiner" => text::joiner(jvm, call, receiver),
        output::PRINT_STREAM if matches!(receiver, JValue::Made(_)) => output::print(jvm, call, receiver),
        text::PATTERN_CLASS => text::compiled(jvm, call, receiver),
        text::MATCHER_CLASS => text::matcher(jvm, call, receiver),
        text::STRING_READER => text::reader(jvm, call, receiver),
        text::STRING_WRITER => text::string_writer(jvm, call, receiver),
        text::WRITER_CLASS => match text::writer(jvm, call, receiver)? {
            None => objects::plain_object(jvm, call, receiver),
            result => Ok(result),
        },
        _ if collections::is_skeleton(base) => collections::inherited(jvm, call, receiver, base),
        "java.math.BigDecimal" | "java.math.BigInteger" => {
            let number = jvm.number(receiver)?;
            decimal::number(jvm, call, &number, base)
        }
        _ if base.starts_with("java.util.Optional") => {
            let held = holders::held(jvm, receiver, base)?;
            holders::optional(jvm, call, receiver, held, base)
        }
        _ if holders::atomic_type(base).is_some() => holders::atomic(jvm, call, receiver, base),
        references::PLAIN_LOCAL | references::SUPPLIED_LOCAL => references::local(jvm, call, receiver, base),
        _ if references::is_reference(base) => references::reference(jvm, call, receiver, base),
        _ if extends("java.nio.charset.Charset") => text::charset(jvm, call, receiver),
        _ if extends("java.nio.charset.CharsetEncoder") => references::encoder(jvm, call, receiver, base),
        _ if extends("java.util.Collection") || extends("java.util.Map") => {
            collections::call(jvm, call, receiver, is_super)
        }
        _ if extends("java.util.Map$Entry") => holders::entry(jvm, call, receiver),
        _ if extends("java.lang.Enum") => enums::of_enum(jvm, call, receiver, base),
        _ if extends("java.lang.Throwable") => match throwables::throwable(jvm, call, receiver, base)? {
            None if call.name != "toString" => objects::plain_object(jvm, call, receiver),
            result => Ok(result),
        },
        _ if base.starts_with("java.time.") || base == "java.util.UUID" => {
            match dates::symbol(jvm, receiver)? {
                Some(text) => dates::date(jvm, call, receiver, &text, base),
                None => Ok(None),
            }
        }
        _ => call_on_value(jvm, call, receiver, base),
    }
}

fn call_on_value(
    jvm: &mut Interpreter,
    call: LibraryCall,
    receiver: &JValue,
    base: &str,
) -> Completion<Option<JValue>> {
    let result = match everyday::call(jvm, call, receiver, base)? {
        None => reflection::call(jvm, call, receiver, base)?,
        result => result,
    };
    if result.is_some() || !matches!(receiver, JValue::Recorded(_)) {
        return Ok(result);
    }
    let method = format!("{}.{}", simple_name(base), call.name);
    if jdk_layout(base).is_some() {
        Err(Abrupt::unsupported(&method))
    } else {
        Err(Abrupt::untold(format!("the code of `{method}` is not in the recording")))
    }
}

/// `new` of one of the JDK's classes.
pub fn construct(jvm: &mut Interpreter, call: LibraryCall, class: &str) -> Completion<Option<JValue>> {
    let arguments = call.arguments;
    if let Some(kind) = PrimitiveType::of_box(class) {
        let value = boxes::box_class(jvm, LibraryCall { name: "valueOf", arguments }, kind)?;
        return value
            .map(|value| Ok(JValue::Boxed(value.primitive()?, jvm.scratch.fresh_identity())))
            .transpose();
    }
    match class {
        OBJECT if arguments.is_empty() => jvm.allocate(&class.into()).map(Some),
        "java.lang.String"
        | "java.lang.StringBuilder"
        | "java.lang.StringBuffer"
        | "java.util.StringJoiner" => text::construct(jvm, class, arguments),
        "java.math.BigDecimal" | "java.math.BigInteger" | "java.math.MathContext" => {
            decimal::construct(jvm, class, arguments)
        }
        _ if holders::atomic_type(class).is_some() => holders::new_atomic(jvm, class, arguments),
        text::STRING_READER if arguments.len() == 1 => text::new_reader(jvm, &arguments[0]).map(Some),
        text::STRING_WRITER if arguments.is_empty() => text::new_writer(jvm).map(Some),
        everyday::DATE_CLASS | "java.text.ParsePosition" => everyday::construct(jvm, class, arguments),
        references::PLAIN_LOCAL if arguments.is_empty() => Ok(Some(references::new_local(jvm, None))),
        _ if references::is_reference(class) && arguments.len() == 1 => {
            Ok(Some(references::new_holder(jvm, class, arguments[0].boxed())))
        }
        _ if throwables::is_plain(jvm, class) => {
            let exception = jvm.allocate(&class.into())?;
            Ok(construct_base(jvm, &exception, class, arguments)?.map(|_| exception))
        }
        _ => collections::construct(jvm, class, arguments),
    }
}

/// What `super(…)` does for a class of the program's that extends one of the JDK's.
pub fn construct_base(
    jvm: &mut Interpreter,
    object: &JValue,
    base: &str,
    arguments: &[JValue],
) -> Completion<Option<JValue>> {
    match (base, arguments) {
        (OBJECT | "java.lang.Record" | "java.lang.Number" | text::WRITER_CLASS, []) => Ok(Some(JValue::Void)),
        (_, []) if collections::is_skeleton(base) => Ok(Some(JValue::Void)),
        ("java.lang.Enum", [name, _]) => Ok(Some(jvm.set_cell(object, 0, name.clone())?.into())),
        _ if throwables::is_plain(jvm, base) => throwables::initialise(jvm, object, base, arguments),
        // Those that copy a set or a map call the subclass's own `add` or `put`.
        ("java.util.ArrayList", _) | (_, [] | [JValue::Primitive(_)]) => {
            let Some(content) = collections::construct(jvm, base, arguments)? else { return Ok(None) };
            Ok(Some(jvm.set_cell(object, 0, content)?.into()))
        }
        _ => Ok(None),
    }
}

pub fn static_field(jvm: &mut Interpreter, class: &str, name: &str) -> Completion<Option<JValue>> {
    if let Some(kind) = PrimitiveType::of_box(class) {
        return Ok(boxes::constant(kind, name));
    }
    let is_capitals = !name.contains(char::is_lowercase);
    Ok(Some(match (class, name) {
        ("java.lang.Math" | "java.lang.StrictMath", "PI") => std::f64::consts::PI.into(),
        ("java.lang.Math" | "java.lang.StrictMath", "E") => std::f64::consts::E.into(),
        ("java.lang.String", "CASE_INSENSITIVE_ORDER") => jvm.make_comparator(Function::IgnoringCase)?,
        ("java.lang.System", "out" | "err") => output::standard_stream(jvm, name)?,
        ("java.lang.System", "in") => {
            return Err(Abrupt::declined("this uses `System.in`, and an expression may read no input"));
        }
        ("java.math.BigDecimal" | "java.math.BigInteger" | "java.math.MathContext", _) => {
            return decimal::constant(jvm, class, name);
        }
        ("java.util.Locale", _) => return everyday::constant_locale(jvm, name),
        ("java.nio.charset.StandardCharsets", _) => return text::charset_named(jvm, &name.replace('_', "-")),
        ("java.lang.reflect.Modifier", _) => return Ok(reflection::modifier_bit(name).map(JValue::from)),
        (text::PATTERN_CLASS, "CASE_INSENSITIVE") => text::CASE_INSENSITIVE.into(),
        ("java.util.Calendar" | "java.util.GregorianCalendar", _) => {
            return Ok(everyday::calendar_constant(name));
        }
        ("java.lang.Void", "TYPE") => JValue::Class("void".into()),
        _ if is_capitals && (is_jdk_enum(class) || jvm.classes().extends(class, "java.lang.Enum")) => {
            JValue::Constant(format!("{class}.{name}").into())
        }
        _ => return Ok(None),
    }))
}

impl Interpreter<'_, '_> {
    /// The arguments for a `T...` parameter, which come in an array from bytecode and either way from a user.
    fn spread(&mut self, arguments: &[JValue]) -> Completion<Vec<JValue>> {
        if let [only @ (JValue::Recorded(_) | JValue::Made(_))] = arguments
            && let Some(element) = self.class_of(only)?.strip_suffix("[]")
            && PrimitiveType::named(element).is_none()
        {
            return self.cells(only);
        }
        if let [JValue::Null] = arguments {
            return Err(Abrupt::declined(
                "a lone null may be the array of arguments or one of them; cast it",
            ));
        }
        Ok(arguments.iter().map(JValue::boxed).collect())
    }
}
