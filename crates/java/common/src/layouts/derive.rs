//! Works out the cells of the everyday values from their fields.
//! Invariant: how many values a function takes never depends on whether it can use them. The rest become cells too.

use wavestep_model::Value;

use super::source_name;
use super::to_string::{Fields, instant_text};

pub type Deriver = fn(&mut Fields) -> Vec<Value>;

/// The cells that these values make, and then the values that are left.
pub fn derived(values: &[Value], deriver: Deriver) -> Vec<Value> {
    let mut fields = Fields(values.iter());
    let mut cells = deriver(&mut fields);
    cells.extend(fields.0.cloned());
    cells
}

impl<'a> Fields<'a> {
    fn value(&mut self) -> Value {
        self.0.next().cloned().unwrap_or(Value::Unknown)
    }

    fn values<const N: usize>(&mut self) -> [Value; N] {
        std::array::from_fn(|_| self.value())
    }

    fn is_true(&mut self) -> bool {
        self.value() == Value::Bool(true)
    }

    /// The elements of a [`Counted`](super::FieldKind::Counted) array.
    fn counted(&mut self) -> Option<&'a [Value]> {
        let count = usize::try_from(self.number()?).ok()?;
        let (elements, rest) = self.0.as_slice().split_at_checked(count)?;
        self.0 = rest.iter();
        Some(elements)
    }
}

fn symbol(text: Option<String>) -> Value {
    match text {
        Some(text) if text.is_empty() => Value::Symbol("\"\"".into()),
        Some(text) => Value::Symbol(text.into()),
        None => Value::Unknown,
    }
}

fn text_in(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

fn int_in(value: &Value) -> Option<i32> {
    if let Value::Int(number) = value { Some(*number) } else { None }
}

/// A part with the marks around it, or nothing if it is null.
fn part(before: &str, value: &Value, after: &str) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        _ => Some(format!("{before}{}{after}", text_in(value)?)),
    }
}

pub fn name(fields: &mut Fields) -> Vec<Value> {
    vec![symbol(fields.text())]
}

/// A number of milliseconds since 1970, as an `Instant` shows it.
pub fn millis_text(millis: i64) -> String {
    instant_text(millis.div_euclid(1000), millis.rem_euclid(1000) * 1_000_000)
}

/// Its time, or else the local time that its setters have left, which the JDK has yet to put in a zone.
fn date_parts(fields: &mut Fields) -> Result<i64, Option<String>> {
    let is_pending = fields.value() == Value::Bool(false);
    let millis = fields.number();
    let local = fields.values::<6>().map(|part| int_in(&part));
    match (millis, local) {
        (Some(millis), _) if !is_pending => Ok(millis),
        (_, [Some(year), Some(month), Some(day), Some(hour), Some(minute), Some(second)]) => {
            Err(Some(format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02} (local)")))
        }
        _ => Err(None),
    }
}

pub fn date(fields: &mut Fields) -> Vec<Value> {
    match date_parts(fields) {
        Ok(millis) => vec![symbol(Some(millis_text(millis))), Value::Long(millis)],
        Err(local) => vec![symbol(local), Value::Unknown],
    }
}

pub fn timestamp(fields: &mut Fields) -> Vec<Value> {
    let whole_seconds = date_parts(fields);
    let nanos = fields.number().unwrap_or(0);
    let (text, time) = match whole_seconds {
        Ok(millis) => {
            let text = instant_text(millis.div_euclid(1000), nanos);
            (Some(text), Value::Long(millis.wrapping_add(nanos / 1_000_000)))
        }
        Err(local) => (local, Value::Unknown),
    };
    vec![symbol(text), time, Value::Int(nanos as i32)]
}

pub fn calendar(fields: &mut Fields) -> Vec<Value> {
    let is_time_set = fields.is_true();
    let millis = fields.number();
    let values = fields.counted();
    let stamps = fields.counted();
    let time = if is_time_set { millis.map(millis_text) } else { pending_fields(values, stamps) };
    vec![symbol(time), fields.value()]
}

/// After `set`, a calendar has only its fields until it is next read.
fn pending_fields(values: Option<&[Value]>, stamps: Option<&[Value]>) -> Option<String> {
    /// Each field, and whether it is shown when the calendar computed it itself.
    const FIELDS: [(&str, bool); 17] = [
        ("ERA", false),
        ("YEAR", true),
        ("MONTH", true),
        ("WEEK_OF_YEAR", false),
        ("WEEK_OF_MONTH", false),
        ("DAY_OF_MONTH", true),
        ("DAY_OF_YEAR", false),
        ("DAY_OF_WEEK", false),
        ("DAY_OF_WEEK_IN_MONTH", false),
        ("AM_PM", false),
        ("HOUR", false),
        ("HOUR_OF_DAY", true),
        ("MINUTE", true),
        ("SECOND", true),
        ("MILLISECOND", true),
        ("ZONE_OFFSET", false),
        ("DST_OFFSET", false),
    ];
    const COMPUTED: i32 = 1;
    let mut shown = Vec::new();
    for (((name, is_usual), value), stamp) in FIELDS.iter().zip(values?).zip(stamps?) {
        let stamp = int_in(stamp)?;
        if stamp > COMPUTED || (stamp == COMPUTED && *is_usual) {
            shown.push(format!("{name}={}", int_in(value)?));
        }
    }
    Some(format!("pending({})", shown.join(" ")))
}

pub fn locale(fields: &mut Fields) -> Vec<Value> {
    let [language, script, country, variant, extensions] = fields.values();
    let parts = [&language, &script, &country, &variant, &extensions].map(|part| text_in(part).unwrap_or(""));
    let text = locale_text(parts);
    let shown = if text.is_empty() { "Locale.ROOT".into() } else { text };
    vec![symbol(Some(shown)), language, script, country, variant]
}

/// As `Locale.toString`.
fn locale_text([language, script, country, variant, extensions]: [&str; 5]) -> String {
    if language.is_empty() && country.is_empty() {
        return String::new();
    }
    let mut text = String::from(language);
    if [country, variant, script, extensions].iter().any(|part| !part.is_empty()) {
        text += &format!("_{country}");
    }
    if !variant.is_empty() {
        text += &format!("_{variant}");
    }
    if !script.is_empty() {
        text += &format!("_#{script}");
    }
    if !extensions.is_empty() {
        text += &format!("_{}{extensions}", if script.is_empty() { "#" } else { "" });
    }
    text
}

fn path_cells(path: Option<String>) -> Vec<Value> {
    let text = path.as_deref().map_or(Value::Unknown, |path| Value::Text(path.into()));
    vec![symbol(path), text]
}

pub fn path(fields: &mut Fields) -> Vec<Value> {
    path_cells(fields.text())
}

fn bytes_in(elements: Option<&[Value]>) -> Option<Vec<u8>> {
    elements?.iter().map(|byte| Some(int_in(byte)? as u8)).collect()
}

pub fn encoded_path(fields: &mut Fields) -> Vec<Value> {
    path_cells(bytes_in(fields.counted()).and_then(|bytes| String::from_utf8(bytes).ok()))
}

pub fn uri(fields: &mut Fields) -> Vec<Value> {
    let [written, opaque_part] = fields.values();
    let parts: [Value; 8] = fields.values();
    // One that was resolved or normalised has no text until it is asked for it.
    let text = if written == Value::Null { uri_text(&opaque_part, &parts) } else { part("", &written, "") };
    [symbol(text)].into_iter().chain(parts).collect()
}

fn uri_text(opaque_part: &Value, parts: &[Value; 8]) -> Option<String> {
    let [scheme, authority, user, host, port, path, query, fragment] = parts;
    let mut text = part("", scheme, ":")?;
    if *path == Value::Null {
        return Some(text + text_in(opaque_part)? + &part("#", fragment, "")?);
    }
    if *host == Value::Null {
        text += &part("//", authority, "")?;
    } else {
        text += &format!("//{}{}", part("", user, "@")?, text_in(host)?);
        if *port != Value::Int(-1) {
            text += &format!(":{}", int_in(port)?);
        }
    }
    Some(text + text_in(path)? + &part("?", query, "")? + &part("#", fragment, "")?)
}

/// Its last cell says whether its handler is one that writes a URL in the usual way.
pub fn url(fields: &mut Fields) -> Vec<Value> {
    let parts: [Value; 8] = fields.values();
    let is_usual = fields.values::<2>().contains(&Value::Bool(true));
    [symbol(url_text(&parts))].into_iter().chain(parts).chain([Value::Bool(is_usual)]).collect()
}

fn url_text([protocol, authority, _, _, _, path, query, fragment]: &[Value; 8]) -> Option<String> {
    let mut text = part("", protocol, ":")?;
    if text_in(authority) != Some("") {
        text += &part("//", authority, "")?;
    }
    Some(text + &part("", path, "")? + &part("?", query, "")? + &part("#", fragment, "")?)
}

fn address_cells(host: &Value, address: Option<String>) -> Vec<Value> {
    let shown = part("", host, "/").zip(address.as_ref()).map(|(host, address)| host + address);
    vec![symbol(shown), address.map_or(Value::Unknown, |address| Value::Text(address.into()))]
}

pub fn address_4(fields: &mut Fields) -> Vec<Value> {
    let host = fields.value();
    let address = fields.number().map(|bits| std::net::Ipv4Addr::from_bits(bits as u32).to_string());
    address_cells(&host, address)
}

pub fn address_6(fields: &mut Fields) -> Vec<Value> {
    let host = fields.value();
    let bytes = bytes_in(fields.counted());
    let has_scope = fields.is_true();
    let number = fields.number();
    let scope = match (fields.text(), number) {
        (Some(interface), _) => format!("%{interface}"),
        (None, Some(number)) if has_scope => format!("%{number}"),
        _ => String::new(),
    };
    let address = bytes.map(|bytes| {
        let groups = bytes.as_chunks().0.iter().map(|pair| format!("{:x}", u16::from_be_bytes(*pair)));
        groups.collect::<Vec<_>>().join(":") + &scope
    });
    address_cells(&host, address)
}

/// Its text is null once it is closed.
pub fn string_reader(fields: &mut Fields) -> Vec<Value> {
    let is_closed = fields.is_true();
    let [text, next, mark] = fields.values();
    vec![if is_closed { Value::Null } else { text }, next, mark]
}

/// One with no array has its elements outside the heap, or in another buffer.
pub fn buffer(fields: &mut Fields) -> Vec<Value> {
    let [position, limit, capacity, array, offset] = fields.values();
    vec![position, limit, capacity, if array == Value::Null { Value::Unknown } else { array }, offset]
}

pub const PENDING: &str = "pending";
pub const DONE: &str = "done";
pub const FAILED: &str = "failed";
pub const CANCELLED: &str = "cancelled";

/// A future's state, and its value or its exception.
fn outcome(state: &str, value: Value, exception: Value) -> Vec<Value> {
    let result = match state {
        DONE => value,
        FAILED => exception,
        _ => Value::Null,
    };
    vec![Value::Symbol(state.into()), result]
}

pub fn completable_future(fields: &mut Fields) -> Vec<Value> {
    let is_done = fields.is_true();
    // Null and exceptions are kept in a wrapper.
    let is_wrapped = fields.is_true();
    let is_cancelled = fields.is_true();
    let [exception, result] = fields.values();
    let state = if !is_done {
        PENDING
    } else if is_cancelled {
        CANCELLED
    } else if exception != Value::Null {
        FAILED
    } else {
        DONE
    };
    outcome(state, if is_wrapped { Value::Null } else { result }, exception)
}

pub fn future_task(fields: &mut Fields) -> Vec<Value> {
    let state = fields.number();
    let result = fields.value();
    let state = match state {
        Some(0) => PENDING,
        Some(2) => DONE,
        Some(3) => FAILED,
        Some(4..) => CANCELLED,
        // Another thread is completing it.
        _ => return vec![Value::Unknown; 2],
    };
    outcome(state, result.clone(), result)
}

/// Its state, and its exception. Before JDK 17 that is kept outside the task.
fn task_parts(fields: &mut Fields) -> (&'static str, Value) {
    let release = fields.number().unwrap_or(0);
    let status = fields.number().unwrap_or(0) as u32;
    let exception = fields.value();
    let is_set = |bit: u32| status >> bit & 1 == 1;
    let state = match release {
        _ if !is_set(31) => PENDING,
        ..11 if is_set(29) => DONE,
        ..11 if is_set(30) => CANCELLED,
        ..11 => FAILED,
        _ if is_set(17) => FAILED,
        ..17 if is_set(18) => CANCELLED,
        17.. if is_set(16) => CANCELLED,
        _ => DONE,
    };
    match state {
        FAILED if exception == Value::Null => (state, Value::Unknown),
        FAILED => (state, exception),
        _ => (state, Value::Null),
    }
}

pub fn fork_join_task(fields: &mut Fields) -> Vec<Value> {
    let (state, exception) = task_parts(fields);
    vec![Value::Symbol(state.into()), exception]
}

pub fn task_with_result(fields: &mut Fields) -> Vec<Value> {
    let (state, exception) = task_parts(fields);
    outcome(state, fields.value(), exception)
}

pub fn stack_trace_element(fields: &mut Fields) -> Vec<Value> {
    const NATIVE: i32 = -2;
    let parts = fields.values();
    let [class, method, file, line] = &parts;
    let place = match (text_in(file), int_in(line)) {
        (_, Some(NATIVE)) => "Native Method".into(),
        (Some(file), Some(line @ 0..)) => format!("{file}:{line}"),
        (Some(file), _) => file.into(),
        (None, _) => "Unknown Source".into(),
    };
    let text =
        text_in(class).zip(text_in(method)).map(|(class, method)| format!("{class}.{method}({place})"));
    [symbol(text)].into_iter().chain(parts).collect()
}

fn short_class_name(class: &Value) -> Option<String> {
    source_name(text_in(class)?).rsplit('.').next().map(String::from)
}

fn parameter_list(parameters: Option<&[Value]>) -> Option<String> {
    let names: Vec<String> = parameters?.iter().map(short_class_name).collect::<Option<_>>()?;
    Some(format!("({})", names.join(", ")))
}

/// As in `Bank.balance`.
fn member_text(class: &Value, name: &Value) -> Option<String> {
    Some(format!("{}.{}", short_class_name(class)?, text_in(name)?))
}

pub fn field(fields: &mut Fields) -> Vec<Value> {
    let [class, name] = fields.values();
    vec![symbol(member_text(&class, &name)), name]
}

pub fn method(fields: &mut Fields) -> Vec<Value> {
    let [class, name] = fields.values();
    let parameters = parameter_list(fields.counted());
    vec![symbol(member_text(&class, &name).zip(parameters).map(|(name, list)| name + &list)), name]
}

pub fn constructor(fields: &mut Fields) -> Vec<Value> {
    let class = fields.value();
    let parameters = parameter_list(fields.counted());
    let text = short_class_name(&class).zip(parameters).map(|(class, list)| format!("new {class}{list}"));
    vec![symbol(text), class]
}
