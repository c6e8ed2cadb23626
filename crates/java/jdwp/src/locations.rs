//! Finds the instructions that a user's location means, among the classes loaded so far and as more load.

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_engine::{Binding, Location};
use wavestep_java_common::selection::is_jdk;
use wavestep_model::SourceId;
use wavestep_snapshots::SnapshotWriter;

use crate::classes::{ABSTRACT, Jvm, MethodInfo};
use crate::ids::ReferenceTypeId;
use crate::packet::{CodeLocation, Result, optional, refuse};

/// What a location has come to so far.
#[derive(Default)]
pub struct Matched {
    /// A class that has just loaded can be both in the JVM's list and in an event.
    searched: FxHashSet<ReferenceTypeId>,
    /// The lines of its file, or the first line of each of its methods.
    lines: Vec<CodeLine>,
    /// Its file, once a class from that has loaded.
    source: Option<SourceId>,
    /// Why a class or method that it names cannot be stopped in.
    obstacle: Option<String>,
}

struct CodeLine {
    number: u32,
    code_location: CodeLocation,
}

#[derive(Default)]
pub struct Locations(FxHashMap<Location, Matched>);

impl Locations {
    /// Drops all but these, since classes that load while a location is not wanted go unnoticed.
    pub fn keep(&mut self, wanted: &[Location]) {
        self.0.retain(|location, _| wanted.contains(location));
    }

    pub fn class_loaded(
        &mut self,
        class: ReferenceTypeId,
        name: &str,
        jvm: &mut Jvm,
        writer: &mut SnapshotWriter,
    ) -> Result<()> {
        for (location, matched) in
            self.0.iter_mut().filter(|(location, _)| may_hold(location, name, jvm)).collect::<Vec<_>>()
        {
            optional(matched.search(location, class, name, jvm, writer))?;
        }
        Ok(())
    }

    /// The instructions to stop at, and the sites that they are. It refuses what can never stop.
    pub fn locate(
        &mut self,
        location: &Location,
        jvm: &mut Jvm,
        writer: &mut SnapshotWriter,
    ) -> Result<std::result::Result<(Vec<CodeLocation>, Binding), String>> {
        if !self.0.contains_key(location) {
            let mut matched = Matched::default();
            let mut candidates = jvm.loaded()?;
            candidates.retain(|(_, name)| may_hold(location, name, jvm));
            candidates.iter().for_each(|&(class, _)| jvm.prefetch_file(class));
            for (class, name) in candidates {
                optional(matched.search(location, class, &name, jvm, writer))?;
            }
            self.0.insert(location.clone(), matched);
        }
        let matched = &self.0[location];
        let chosen: Vec<&CodeLine> = match (location, &matched.obstacle, matched.source) {
            (_, Some(why), _) if matched.lines.is_empty() => return refuse(why),
            (Location::Line { line, .. }, _, Some(source)) => {
                let source = &writer.recorder.catalog()[source];
                let length = source.text.as_ref().map_or(usize::MAX, |text| text.lines().count());
                if *line as usize > length {
                    return refuse(format!("{} has only {length} lines", source.file_name()));
                }
                // A line that reads as a statement is in a class that has yet to load.
                let next = matched.lines.iter().map(|code| code.number).filter(|number| number >= line).min();
                let next = next.filter(|&next| {
                    !(*line..next).any(|passed| source.line(passed).is_none_or(is_statement))
                });
                matched.lines.iter().filter(|code| Some(code.number) == next).collect()
            }
            _ => matched.lines.iter().collect(),
        };
        let mut binding: Option<Binding> = None;
        for CodeLine { number, code_location } in &chosen {
            let code = jvm.code(*code_location, writer)?;
            let site = code.site(code_location.index, true, writer);
            let source = writer.recorder.catalog()[code.function].source;
            let new = Binding { source, line: *number, sites: Vec::new(), functions: Vec::new() };
            let sites = &mut binding.get_or_insert(new).sites;
            sites.insert(sites.partition_point(|known| *known < site), site);
        }
        let code_locations = chosen.iter().map(|line| line.code_location).collect();
        Ok(binding
            .map(|binding| (code_locations, binding))
            .ok_or_else(|| format!("no class with code at {location} has loaded")))
    }
}

impl Matched {
    fn search(
        &mut self,
        location: &Location,
        class: ReferenceTypeId,
        name: &str,
        jvm: &mut Jvm,
        writer: &mut SnapshotWriter,
    ) -> Result<()> {
        if !self.searched.insert(class) {
            return Ok(());
        }
        let wanted_method = match location {
            Location::Function(function) => Some(split_function(function).1),
            Location::Line { file, .. } => {
                let guess =
                    || format!("{}.java", name.split('$').next().unwrap_or(name).replace('.', "/")).into();
                let path = jvm.file(class, name)?.unwrap_or_else(guess);
                if !is_same_file(file, &path) {
                    return Ok(());
                }
                self.source = Some(jvm.source(&path, writer));
                None
            }
        };
        if wanted_method.is_some_and(|wanted| {
            jvm.methods(class).is_ok_and(|all| all.iter().all(|method| method.name != wanted))
        }) {
            return Ok(());
        }
        let mut tables = jvm.line_tables(class)?;
        tables.retain(|(method, _)| wanted_method.is_none_or(|wanted| method.name == wanted));
        let has_body = |method: &MethodInfo| !method.is(ABSTRACT);
        if tables.iter().all(|(_, lines)| lines.is_empty())
            && tables.iter().any(|(method, _)| has_body(method))
        {
            self.obstacle =
                Some(format!("{name} has no line table there: it is native, or was compiled with -g:none"));
        }
        for (method, mut lines) in tables {
            if wanted_method.is_some() {
                lines.truncate(1);
            }
            self.lines.extend(lines.into_iter().map(|(index, number)| CodeLine {
                number,
                code_location: CodeLocation { class, method: method.id, index },
            }));
        }
        Ok(())
    }
}

fn split_function(function: &str) -> (&str, &str) {
    function.rsplit_once('.').unwrap_or(("", function))
}

/// Whether a class is worth asking about, going by its name alone.
fn may_hold(location: &Location, class: &str, jvm: &Jvm) -> bool {
    let ends_with = |class: &str, end: &str| {
        class.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    !class.contains("$$Lambda")
        && match location {
            Location::Function(function) => match split_function(function).0 {
                "" => jvm.is_own(class),
                owner => ends_with(&class.replace('$', "."), &owner.replace('$', ".")),
            },
            // Elsewhere than in the JDK, a file often holds classes that are not named for it.
            Location::Line { file, .. } => {
                let stem = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
                !is_jdk(class) || ends_with(class.split('$').next().unwrap_or(class), &stem)
            }
        }
}

/// Whether one path ends with the other. A class's folder need not be its package, if the file is there.
fn is_same_file(given: &str, compiled: &str) -> bool {
    let given = given.replace('\\', "/");
    let compiled = std::path::Path::new(compiled);
    let given = std::path::Path::new(given.trim_start_matches("./"));
    given.ends_with(compiled)
        || compiled.ends_with(given)
        || (given.file_name() == compiled.file_name()
            && given.is_file()
            && !is_jdk(&compiled.to_string_lossy()))
}

fn is_statement(line: &str) -> bool {
    let line = line.split("//").next().unwrap_or(line).trim();
    let first_word = line.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    !line.starts_with(['*', '/', '@'])
        && (["if", "for", "while", "switch", "return", "throw", "break", "continue"].contains(&first_word)
            || (line.contains(';') && line.contains(['=', '(', '+', '-'])))
}
