//! Decides how the objects of a class are read and shown. A class shows only what cannot go stale: fields
//! whose writes are reported, what never changes, and what the patches in `rewrite/patches.txt` follow.

use wavestep_classfile::type_name;
use wavestep_java_common::selection::is_jdk;
use wavestep_model::{Declaration, Shape, Type, TypeId};

use crate::spelling::{self, Spell};
use crate::symbols::{Place, Symbols};
use crate::wire::*;

#[derive(Clone)]
pub struct Layout {
    pub type_id: TypeId,
    /// The type to give while the keys are in an order that readers know.
    pub sorted_type_id: TypeId,
    pub form: Form,
}

/// How the values that the agent reads become cells.
#[derive(Clone)]
pub enum Form {
    Cells,
    /// The first is an enum constant's name.
    Constant,
    /// Each is a key of a set.
    Keys,
    /// A hash comes before each entry.
    Hashed,
    Number(Spell),
    Symbol(Spell),
    /// Nothing is known of the object but its class, which has this short name.
    Opaque(String),
}

/// How one of the JDK's classes is shown, and so are its subclasses.
pub struct Known {
    /// One of [`readers`].
    pub reader: u8,
    pub shape: Shape,
    pub form: Form,
    /// Each is a letter, then the field's names in different JDKs with bars between, then perhaps a colon
    /// and the name to show.
    pub fields: &'static str,
}

impl Known {
    /// With no fields to name.
    pub fn plain(reader: u8, shape: Shape) -> Self {
        Self { reader, shape, form: Form::Cells, fields: "" }
    }

    /// Each field's letter, its names, and the name to show.
    pub fn each_field(&self) -> impl Iterator<Item = (char, &'static str, &'static str)> {
        self.fields.split_whitespace().map(|field| {
            let (names, shown) = field[1..].split_once(':').unwrap_or((&field[1..], &field[1..]));
            (field.as_bytes()[0].into(), names, shown)
        })
    }

    /// Whether its first field is an exception's message.
    pub fn has_message(&self) -> bool {
        self.fields.starts_with([MESSAGE, WORDED])
    }
}

/// What an exception's constructor was given, which is not its message if its class has its own `getMessage`.
pub const GIVEN_MESSAGE: &str = "detailMessage";

/// The ways in which a field is read, beside the letters of the JVM's own types.
pub mod letters {
    pub use crate::wire::{CAUSE, ELEMENTS, FLAG, INLINE, ITSELF, KEYS, OCCUPIED, SECOND};
}

/// The ways in which an object's content is read.
pub mod readers {
    pub use crate::wire::{
        READ_ARRAY, READ_ARRAY_LIST, READ_BUILDER, READ_CONCURRENT_MAP, READ_DEQUE, READ_FIELDS,
        READ_HASH_MAP, READ_LINKED_LIST, READ_LINKED_MAP, READ_PRIORITY_QUEUE, READ_TREE_MAP, READ_VECTOR,
    };
}

pub fn known(class: &str) -> Option<Known> {
    let collection = Known::plain;
    let fields = |shape, form, fields| Known { reader: READ_FIELDS, shape, form, fields };
    let record = |names| fields(Shape::Record, Form::Cells, names);
    // A view stands for what is behind it, and so changes when that does.
    let view = |names| fields(Shape::Scalar, Form::Cells, names);
    let number = |spell, names| fields(Shape::Scalar, Form::Number(spell), names);
    let symbol = |spell, names| fields(Shape::Scalar, Form::Symbol(spell), names);
    Some(match class.strip_prefix("java.")? {
        "lang.String" => view("=:value"),
        "lang.Short" | "lang.Byte" => view("Ivalue"),
        "lang.Class" => symbol(spelling::class, "="),
        "lang.Enum" => fields(Shape::Scalar, Form::Constant, ">name"),
        "lang.Throwable" => record("\"detailMessage:message ^cause"),
        "lang.reflect.InvocationTargetException" => record("\"detailMessage:message ^target:cause"),
        "lang.reflect.UndeclaredThrowableException" => {
            record("\"detailMessage:message ^undeclaredThrowable|cause:cause")
        }
        "lang.ExceptionInInitializerError" | "security.PrivilegedActionException" => {
            record("\"detailMessage:message ^exception|cause:cause")
        }
        "lang.ClassNotFoundException" => record("\"detailMessage:message ^ex|cause:cause"),
        "io.InvalidClassException"
        | "net.URISyntaxException"
        | "nio.charset.CharacterCodingException"
        | "nio.file.FileSystemException"
        | "nio.file.InvalidPathException"
        | "util.IllegalFormatException"
        | "util.regex.PatternSyntaxException" => record("!detailMessage:message ^cause"),
        "lang.AbstractStringBuilder" => collection(READ_BUILDER, Shape::Chars),

        "util.ArrayList" => collection(READ_ARRAY_LIST, Shape::List),
        "util.Vector" => collection(READ_VECTOR, Shape::List),
        "util.LinkedList" => collection(READ_LINKED_LIST, Shape::List),
        "util.ArrayDeque" => collection(READ_DEQUE, Shape::List),
        "util.PriorityQueue" => collection(READ_PRIORITY_QUEUE, Shape::List),
        "util.HashMap" => collection(READ_HASH_MAP, Shape::Map),
        "util.LinkedHashMap" => collection(READ_LINKED_MAP, Shape::Map),
        "util.TreeMap" => collection(READ_TREE_MAP, Shape::Map),
        "util.concurrent.ConcurrentHashMap" => {
            Known { form: Form::Hashed, ..collection(READ_CONCURRENT_MAP, Shape::Map) }
        }
        "util.concurrent.CopyOnWriteArrayList" => fields(Shape::List, Form::Cells, "*array"),
        "util.HashSet" | "util.concurrent.ConcurrentHashMap$KeySetView" => view("#map"),
        "util.TreeSet" | "util.Collections$SetFromMap" => view("#m"),
        "util.concurrent.CopyOnWriteArraySet" => view("Lal"),
        "util.Arrays$ArrayList" => view("La"),
        "util.Collections$UnmodifiableCollection"
        | "util.Collections$SynchronizedCollection"
        | "util.Collections$CheckedCollection" => view("Lc"),
        "util.HashMap$KeySet"
        | "util.HashMap$Values"
        | "util.HashMap$EntrySet"
        | "util.LinkedHashMap$LinkedKeySet"
        | "util.LinkedHashMap$LinkedValues"
        | "util.LinkedHashMap$LinkedEntrySet"
        | "util.TreeMap$Values"
        | "util.TreeMap$EntrySet" => record("Lthis$0:map"),
        "util.TreeMap$KeySet" => record("Lm:map"),
        // It is a `LinkedList` whose own nodes are never used.
        "util.LinkedList$ReverseOrderLinkedListView" => record("Llist"),
        "util.Collections$UnmodifiableMap"
        | "util.Collections$SynchronizedMap"
        | "util.Collections$CheckedMap" => view("Lm"),

        "util.ImmutableCollections$ListN" => fields(Shape::List, Form::Cells, "*elements"),
        "util.ImmutableCollections$List12" => fields(Shape::List, Form::Cells, "Le0 2e1"),
        "util.ImmutableCollections$SetN" => fields(Shape::Set, Form::Keys, "+elements"),
        "util.ImmutableCollections$Set12" => fields(Shape::Set, Form::Keys, "Le0 2e1"),
        "util.ImmutableCollections$MapN" => fields(Shape::Map, Form::Cells, "+table"),
        "util.ImmutableCollections$Map1" => fields(Shape::Map, Form::Cells, "Lk0 Lv0"),
        "util.Collections$SingletonList" => fields(Shape::List, Form::Cells, "Lelement"),
        "util.Collections$SingletonSet" => fields(Shape::Set, Form::Keys, "Lelement"),
        "util.Collections$SingletonMap" => fields(Shape::Map, Form::Cells, "Lk Lv"),
        "util.Collections$EmptyList" => fields(Shape::List, Form::Cells, ""),
        "util.Collections$EmptySet" => fields(Shape::Set, Form::Cells, ""),
        "util.Collections$EmptyMap" => fields(Shape::Map, Form::Cells, ""),

        "util.HashMap$Node"
        | "util.TreeMap$Entry"
        | "util.KeyValueHolder"
        | "util.AbstractMap$SimpleEntry"
        | "util.AbstractMap$SimpleImmutableEntry" => record("Lkey Lvalue"),
        "util.concurrent.ConcurrentHashMap$MapEntry" => record("Lkey Lval:value"),
        "util.Optional" => record("Lvalue"),
        "util.OptionalInt" => record("ZisPresent Ivalue"),
        "util.OptionalLong" => record("ZisPresent Jvalue"),
        "util.OptionalDouble" => record("ZisPresent Dvalue"),
        "util.concurrent.atomic.AtomicBoolean" => view("?value"),
        "util.concurrent.atomic.AtomicInteger" => view("Ivalue"),
        "util.concurrent.atomic.AtomicLong" => view("Jvalue"),
        "util.concurrent.atomic.AtomicReference" => view("Lvalue"),
        "util.concurrent.atomic.AtomicIntegerArray"
        | "util.concurrent.atomic.AtomicLongArray"
        | "util.concurrent.atomic.AtomicReferenceArray" => view("Larray"),

        "math.BigInteger" => number(spelling::big_integer, "Isignum >mag"),
        "math.BigDecimal" => number(spelling::big_decimal, "Iscale JintCompact >intVal"),
        "util.UUID" => symbol(spelling::uuid, "JmostSigBits JleastSigBits"),
        "time.LocalDate" => symbol(spelling::date, "Iyear Smonth Sday"),
        "time.LocalTime" => symbol(spelling::time, "Bhour Bminute Bsecond Inano"),
        "time.LocalDateTime" => symbol(spelling::date_time, ">date >time"),
        "time.OffsetTime" => symbol(spelling::offset_time, ">time >offset"),
        "time.OffsetDateTime" => symbol(spelling::zoned_date_time, ">dateTime >offset"),
        "time.ZonedDateTime" => symbol(spelling::zoned_date_time, ">dateTime >offset >zone"),
        "time.ZoneOffset" | "time.ZoneRegion" => symbol(spelling::text, ">id"),
        "time.Instant" => symbol(spelling::instant, "Jseconds Inanos"),
        "time.Duration" => symbol(spelling::duration, "Jseconds Inanos"),
        "time.Period" => symbol(spelling::period, "Iyears Imonths Idays"),
        "time.Year" => symbol(spelling::year, "Iyear"),
        "time.YearMonth" => symbol(spelling::year_month, "Iyear Imonth"),
        "time.MonthDay" => symbol(spelling::month_day, "Imonth Iday"),
        _ => return None,
    })
}

/// As [`known`], with the classes that only the agent can read.
fn known_to_agent(class: &str) -> Option<Known> {
    let (reader, shape, form, fields) = match class {
        "java.util.EnumMap" => (READ_ENUM_MAP, Shape::Map, Form::Cells, ""),
        "java.util.RegularEnumSet" => (READ_ENUM_SET, Shape::Set, Form::Keys, ""),
        "java.util.concurrent.atomic.LongAdder" => (READ_FIELDS, Shape::Scalar, Form::Cells, "=:value"),
        _ => return known(class),
    };
    Some(Known { reader, shape, form, fields })
}

/// A name from `Class.getName`, as source code spells it.
pub fn source_name(name: &str) -> String {
    if name.starts_with('[') { type_name(name) } else { name.into() }
}

/// Answers [`ABOUT_TYPE`]: a role, the interfaces, and then each class from this one up, with its loaders.
/// The answer is a reader and the fields for it to read.
pub(crate) fn describe(question: &[&str], symbols: &mut Symbols) -> Option<(Layout, Vec<String>)> {
    let ([role, interfaces], chain) = question.split_first_chunk()?;
    let chain: &[[&str; 2]] = chain.as_chunks().0;
    let (role, name) = (role.parse::<u32>().ok()?, chain.first()?[0]);
    let supertypes = chain[1..].iter().map(|class| class[0]).chain(interfaces.split_terminator(';'));
    let mut declared = Type {
        name: source_name(name),
        supertypes: supertypes.map(String::from).collect(),
        ..Type::default()
    };
    let base = match name.starts_with('[') {
        true => Some((0, Known::plain(READ_ARRAY, Shape::List))),
        false => {
            chain.iter().enumerate().find_map(|(height, class)| Some((height, known_to_agent(class[0])?)))
        }
    };
    let is_rewritten =
        chain.iter().any(|[class, lineage]| symbols.class_mut(&class.replace('.', "/"), lineage).is_some());
    let plain = is_rewritten.then_some((chain.len(), Known::plain(READ_FIELDS, Shape::Record)));
    let (height, base) =
        base.or(plain).filter(|_| role != AS_OPAQUE).unwrap_or_else(|| (0, opaque(&mut declared.name)));

    let is_shell = role == AS_SHELL;
    let base = if is_shell { Known::plain(READ_FIELDS, Shape::Scalar) } else { base };
    declared.fields.extend(is_shell.then(|| "<content>".into()));

    let mut answer = vec![base.reader.to_string()];
    for (letter, names, shown) in base.each_field() {
        answer.extend([height.to_string(), letter.into(), names.into()]);
        declared.fields.push(shown.into());
    }
    for [class, lineage] in chain[..height].iter().filter(|_| base.fields.starts_with(MESSAGE)) {
        match symbols.class_mut(&class.replace('.', "/"), lineage) {
            Some(class) if class.words_its_message => declared.fields[0] = GIVEN_MESSAGE.into(),
            None if !is_jdk(class) => answer[2] = WORDED.into(),
            _ => {}
        }
    }
    declared.shape = if role == AS_SET && base.shape == Shape::Map { Shape::Set } else { base.shape };
    match (base.shape, &base.form) {
        (Shape::Record | Shape::Scalar, Form::Cells | Form::Constant) => {
            add_own_fields(&chain[..height], symbols, &mut declared.fields, &mut answer)
        }
        (Shape::Scalar, _) => declared.fields = vec!["value".into()],
        _ => declared.fields.clear(),
    }
    if is_shell && declared.fields.len() == 1 {
        return None;
    }
    let mut declare = |declared| TypeId(symbols.declare(Declaration::Type(declared)));
    let sorted_type_id =
        (base.reader == READ_TREE_MAP).then(|| declare(Type { sorted: true, ..declared.clone() }));
    let type_id = declare(declared);
    Some((Layout { type_id, sorted_type_id: sorted_type_id.unwrap_or(type_id), form: base.form }, answer))
}

/// For a class that is shown by its name alone. The name is made the same from run to run.
pub fn opaque(name: &mut String) -> Known {
    // A lambda's class has a number and an address in its name, which differ from run to run.
    if let Some(place) = name.find("$$Lambda") {
        name.truncate(place + "$$Lambda".len());
    }
    let short = name.rsplit('.').next().unwrap_or(name).into();
    Known { reader: READ_FIELDS, shape: Shape::Scalar, form: Form::Opaque(short), fields: "" }
}

/// Adds the name to show for a field of the program's. A superclass's fields must come first.
pub fn name_field(names: &mut Vec<String>, field: &str) {
    // A local that an inner class has captured keeps its name.
    let shown = field.strip_prefix("val$").unwrap_or(field);
    // As in Java, the bare name means the subclass's field.
    for hidden in names.iter_mut().filter(|name| name.trim_start_matches("super$") == shown) {
        hidden.insert_str(0, "super$");
    }
    names.push(shown.into());
}

fn add_own_fields(
    chain: &[[&str; 2]],
    symbols: &mut Symbols,
    names: &mut Vec<String>,
    answer: &mut Vec<String>,
) {
    for (height, [class, lineage]) in chain.iter().enumerate().rev() {
        let Some(class) = symbols.class_mut(&class.replace('.', "/"), lineage) else { continue };
        for field in
            class.fields.iter_mut().filter(|field| matches!(field.place, Place::Unplaced | Place::Cell(_)))
        {
            field.place = Place::Cell(names.len() as u32);
            name_field(names, &field.name);
            let letter = if field.descriptor.len() == 1 { &field.descriptor } else { "L" };
            answer.extend([height.to_string(), letter.into(), field.name.clone()]);
        }
    }
}
