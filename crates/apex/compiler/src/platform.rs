//! Tells a name that the platform has, and wavestep may lack, from a mistake.

/// The namespaces, the types of `System` and `Schema`, and the standard objects that code often names.
const NAMES: &str = include_str!("platform.txt");

/// The platform makes an object with each of these endings for many others.
const ENDINGS: [&str; 4] = ["history", "share", "feed", "changeevent"];

/// The name is in lower case.
pub fn has(name: &str) -> bool {
    let is_listed = |name: &str| NAMES.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(name));
    name.contains("__")
        || is_listed(name)
        || ENDINGS.iter().filter_map(|end| name.strip_suffix(end)).any(is_listed)
}

/// Whether an org has this object only with several currencies or with Experience Cloud. wavestep's has neither, and
/// code finds that out by asking for one by name.
pub fn needs_a_feature(name: &str) -> bool {
    ["CurrencyType", "DatedConversionRate", "Network", "NetworkMember"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}
