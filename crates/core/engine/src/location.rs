//! A place in a program as a user names it, and the sites that it comes to.

use std::collections::BTreeMap;
use std::path::Path;

use wavestep_model::text::suggesting;
use wavestep_model::{Catalog, FunctionId, SiteId, Source, SourceId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Line { file: String, line: u32 },
    Function(String),
}

/// Where a location stops: at any of the sites, and at the first step of a call of any of the functions.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub source: SourceId,
    pub line: u32,
    /// Sorted.
    pub sites: Vec<SiteId>,
    pub functions: Vec<FunctionId>,
}

impl Location {
    /// Reads `LINE`, `FILE:LINE`, `LINE FILE` or `FUNCTION`. A bare line is in `current_file`.
    pub fn parse(text: &str, current_file: Option<&str>) -> Result<Self, String> {
        let text = text.trim();
        let is_number = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit());
        let (line, file) = match (text.split_once(char::is_whitespace), text.rsplit_once(':')) {
            _ if text.is_empty() => return Err("name a line or a function, such as `12` or `main`".into()),
            _ if is_number(text) => {
                (text, current_file.ok_or("there is no current file here; write FILE:LINE")?)
            }
            (Some((line, file)), _) if is_number(line) => (line, file),
            (_, Some((file, line))) if is_number(line) => (line, file),
            _ => return Ok(Self::Function(text.trim_end_matches("()").into())),
        };
        let line =
            line.parse().ok().filter(|&line| line > 0).ok_or_else(|| format!("there is no line {line}"))?;
        Ok(Self::Line { file: file.trim().trim_matches('"').into(), line })
    }

    /// Where it stops, or why it cannot. With `may_grow`, code that is not declared yet may still claim it.
    pub fn bind(&self, catalog: &Catalog, may_grow: bool) -> Result<Binding, String> {
        match self {
            Self::Line { file, line } => bind_line(file, *line, catalog, may_grow),
            Self::Function(name) => bind_function(name, catalog),
        }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Line { file, line } => write!(f, "{file}:{line}"),
            Self::Function(name) => f.write_str(name),
        }
    }
}

/// The sources that a user could mean by `file`: those named exactly so, or else by its last parts.
pub fn sources_named(file: &str, catalog: &Catalog) -> Vec<SourceId> {
    let slashed = |path: &str| path.replace('\\', "/");
    let file = slashed(file);
    let file = file.trim_start_matches("./");
    let ends_with =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with(['/', ':']));
    let names_of = |source: &Source| {
        [Some(&source.name), source.path.as_ref()]
            .into_iter()
            .flatten()
            .map(|name| slashed(name))
            .collect::<Vec<_>>()
    };
    let tests: [&dyn Fn(&str) -> bool; 3] = [&|name| name == file, &|name| ends_with(name, file), &|name| {
        ends_with(file, name.trim_start_matches("./"))
    }];
    let matching = |test: &dyn Fn(&str) -> bool| -> Vec<SourceId> {
        catalog.source_ids().filter(|&id| names_of(&catalog[id]).iter().any(|name| test(name))).collect()
    };
    let mut found = tests.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default();
    // An editor gives whole paths, of every file that has a breakpoint. Where both files are on this machine,
    // the file system knows better than their names: one `Main.java` is not another, and a link is.
    if let Some(wanted) = Some(Path::new(file)).filter(|path| path.is_absolute())
        && let Ok(real) = wanted.canonicalize()
    {
        let is_same = |id: SourceId| {
            let path = Path::new(catalog.local_path(id)?);
            let is_like = path.file_name()?.eq_ignore_ascii_case(wanted.file_name()?);
            Some(is_like.then(|| path.canonicalize().ok())?? == real)
        };
        found.retain(|&id| is_same(id).is_none());
        found.extend(catalog.source_ids().filter(|&id| is_same(id) == Some(true)));
    }
    found
}

fn bind_line(file: &str, wanted: u32, catalog: &Catalog, may_grow: bool) -> Result<Binding, String> {
    let sources = sources_named(file, catalog);
    let Some(&first) = sources.first() else {
        let known = catalog.sources().iter().map(Source::file_name);
        return Err(suggesting(format!("the program has no file named {file}"), file, known));
    };
    let in_file =
        || catalog.site_ids().filter(|&site| sources.contains(&catalog[catalog[site].function].source));
    let name = catalog[first].file_name();
    if catalog.dialect.sites_only_as_reached {
        // Moving on to the next line that has run would pass over statements that have not.
        let mut rest = (1..).zip(catalog[first].text().lines()).skip_while(|&(line, _)| line < wanted);
        let written = rest.find(|(_, text)| !text.trim().is_empty()).map_or(wanted, |(line, _)| line);
        if !in_file().any(|site| catalog[site].line == written) {
            return Err(format!("no statement at {name}:{written} has run"));
        }
    }
    let line =
        in_file().map(|site| catalog[site].line).filter(|&line| line >= wanted).min().ok_or_else(|| {
            match catalog[first].text.as_ref().map(|text| text.lines().count()) {
                Some(lines) if wanted as usize > lines => format!("{name} has only {lines} lines"),
                _ => format!("{name} has no statement at or after line {wanted}"),
            }
        })?;
    // Of several statements on a line, only a function's first stops, so that each visit is one stop.
    let mut leftmost: BTreeMap<FunctionId, u32> = BTreeMap::new();
    let on_line = || in_file().filter(|&site| catalog[site].line == line);
    for site in on_line().map(|site| &catalog[site]) {
        let column = leftmost.entry(site.function).or_insert(site.column);
        *column = site.column.min(*column);
    }
    let looks_like_code = catalog[first].line(wanted).is_some_and(|text| text.trim_end().ends_with(';'));
    if may_grow && line != wanted && looks_like_code {
        return Err(format!("no code at {name}:{wanted} has been loaded"));
    }
    let sites: Vec<SiteId> =
        on_line().filter(|&site| leftmost[&catalog[site].function] == catalog[site].column).collect();
    Ok(Binding { source: catalog[catalog[sites[0]].function].source, line, sites, functions: Vec::new() })
}

/// The functions with this name, or else with a name that ends in it.
pub fn functions_named(name: &str, catalog: &Catalog) -> Result<Vec<FunctionId>, String> {
    let fold = |name: &str| if catalog.dialect.names_ignore_case { name.to_lowercase() } else { name.into() };
    let wanted = fold(name);
    let rest = |id: FunctionId| fold(&catalog[id].name).strip_suffix(&wanted).map(str::to_owned);
    let mut found: Vec<FunctionId> = catalog
        .function_ids()
        .filter(|&id| rest(id).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$'])))
        .collect();
    // A program's own definition wins over the library's.
    if found.iter().any(|&id| !catalog[id].library) {
        found.retain(|&id| !catalog[id].library);
    }
    if found.is_empty() {
        let names = catalog.functions().iter().map(|function| function.name.as_str());
        let known = names.flat_map(|name| [name, name.rsplit('.').next().unwrap_or(name)]);
        return Err(suggesting(format!("the program has no function named `{name}`"), name, known));
    }
    Ok(found)
}

fn bind_function(name: &str, catalog: &Catalog) -> Result<Binding, String> {
    let functions = functions_named(name, catalog)?;
    let sites = catalog.sites().iter().filter(|site| functions.contains(&site.function));
    let first = sites.min_by_key(|site| (site.function, site.line));
    let first = first.ok_or_else(|| format!("`{name}` has no statement to stop at"))?;
    Ok(Binding { source: catalog[first.function].source, line: first.line, sites: Vec::new(), functions })
}
