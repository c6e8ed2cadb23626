//! Tells a name that the platform has, and wavestep may lack, from a mistake.

/// The namespaces, the types of `System` and `Schema`, and the standard objects that code often names.
const NAMES: &str = include_str!("platform.txt");

/// The platform makes companion objects with these endings, such as `AccountShare`.
const ENDINGS: [&str; 4] = ["history", "share", "feed", "changeevent"];

/// Whether the platform may have this name, which is in lower case.
pub fn has(name: &str) -> bool {
    let is_listed = |name: &str| lists(NAMES, name);
    name.contains("__")
        || is_listed(name)
        || ENDINGS.iter().filter_map(|end| name.strip_suffix(end)).any(is_listed)
}

fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether an org has this object only with several currencies or with Experience Cloud. wavestep's has neither, and
/// code finds that out by asking for one by name.
pub fn needs_a_feature(name: &str) -> bool {
    ["CurrencyType", "DatedConversionRate", "Network", "NetworkMember"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_name_of_a_line_is_found_with_either_line_end() {
        let with_crlf = Vec::from_iter(NAMES.lines()).join("\r\n");
        for name in NAMES.lines().filter_map(|line| line.split_whitespace().next_back()) {
            assert!(lists(NAMES, name) && lists(&with_crlf, name), "{name}");
        }
    }
}
