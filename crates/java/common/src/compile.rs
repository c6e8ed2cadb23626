//! Compiles a `.java` program, and the sources beside it that it uses, into a folder that is not the user's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_classfile::Class;
use wavestep_engine::{Interrupt, LaunchError, has_extension};
use wavestep_model::Source;

use crate::jdk;
use crate::scratch::unwritable;
use crate::sources::{declared_package, files_under};

pub struct Compiled {
    pub classes: PathBuf,
    /// The folder in which the program's packages start.
    pub source_root: PathBuf,
    pub main_class: String,
}

/// What `javac` needs beside the program itself.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<'a> {
    pub class_path: &'a [PathBuf],
    pub source_path: &'a [PathBuf],
    pub encoding: Option<&'a str>,
    pub interrupt: &'a Interrupt,
}

pub fn compile(program: &Path, inputs: Inputs, scratch: &Path) -> Result<Compiled, LaunchError> {
    let source = Source::read(program, inputs.encoding)?;
    if program.extension() != Some("java".as_ref()) {
        let given = program.display();
        let wanted = program.with_extension("java");
        let why = format!(
            "javac takes only names that end in .java, in lower case; rename {given} to {}",
            wanted.display()
        );
        return Err(LaunchError::Unusable(why));
    }
    let source_root = source_root(program, &declared_package(source.text()));
    let roots = [std::slice::from_ref(&source_root), inputs.source_path].concat();
    let classes = scratch.join("classes");
    std::fs::create_dir_all(&classes).map_err(|cause| unwritable(&classes, &cause))?;
    let compile_from = |program: &Path, roots: &[PathBuf]| {
        let source_path = join_paths(roots)?;
        let class_path = join_paths(&[std::slice::from_ref(&classes), inputs.class_path].concat())?;
        let mut files = vec![program.to_path_buf()];
        loop {
            let outcome = jdk::javac(inputs.interrupt, |javac| {
                javac.args(["-g", "-nowarn", "-Xprefer:source", "-implicit:class", "-d"]).arg(&classes);
                javac.arg("-sourcepath").arg(&source_path).arg("-cp").arg(&class_path).args(&files)
            });
            let Err(LaunchError::Rejected(complaint)) = &outcome else { return outcome };
            let more = files_with_missing_classes(complaint, &files);
            if more.is_empty() {
                return outcome;
            }
            files.extend(more);
        }
    };
    // javac knows no byte-order marks, and names encodings in its own way, so such sources are copied as UTF-8.
    let direct = inputs.encoding.is_none().then(|| compile_from(program, &roots));
    match direct {
        Some(Err(LaunchError::Rejected(_))) | None => {
            let copies = Utf8Sources::make(program, &roots, inputs.encoding, scratch)?;
            match direct {
                Some(rejected) if !copies.any_differs => rejected?,
                _ => compile_from(&copies.program, &copies.roots)
                    .map_err(|error| copies.in_users_terms(error, &roots))?,
            }
        }
        Some(outcome) => outcome?,
    }
    let main_class = main_class(&classes, &source).ok_or_else(|| {
        let remedy = "name the file that has `public static void main(String[] args)`";
        LaunchError::Unusable(format!("{} has no main method; {remedy}", program.display()))
    })?;
    Ok(Compiled { classes, source_root, main_class })
}

/// javac looks for a class only in the file of its name, but one that is not public can be in any file of its
/// package. This finds those beside the program, where exactly one file declares the class.
fn files_with_missing_classes(complaint: &str, given: &[PathBuf]) -> Vec<PathBuf> {
    // Each is the last word of a line like `  symbol:   class Node`, in the user's language.
    let details = complaint.lines().filter(|line| line.starts_with("  ") && line.contains([':', '：']));
    let missing: FxHashSet<&str> = details.filter_map(|line| line.rsplit(' ').next()).collect();
    let folder = Path::new(".").join(&given[0]).with_file_name("");
    let mut homes = FxHashMap::<&str, Vec<PathBuf>>::default();
    for file in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Some(Ok(source)) = has_extension(&file, &["java"]).then(|| Source::read(&file, None)) else {
            continue;
        };
        for name in source.text().lines().filter_map(declared_class).filter_map(|name| missing.get(name)) {
            homes.entry(name).or_default().push(file.clone());
        }
    }
    homes.retain(|name, files| matches!(&files[..], [only] if only.file_stem() != Some(name.as_ref())));
    let is_new = |file: &PathBuf| given.iter().all(|other| other.file_name() != file.file_name());
    homes.into_values().flatten().filter(is_new).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The class that a line declares, if it is not indented as a nested one would be.
fn declared_class(line: &str) -> Option<&str> {
    let mut words = line.split([' ', '\t', '<', '(', '{']);
    let kind = words.find(|word| !["final", "abstract", "sealed", "non-sealed"].contains(word))?;
    if ["class", "interface", "enum", "record"].contains(&kind) { words.next() } else { None }
}

pub fn join_paths(paths: &[PathBuf]) -> Result<std::ffi::OsString, LaunchError> {
    std::env::join_paths(paths)
        .map_err(|cause| LaunchError::Unusable(format!("Java cannot use this path: {cause}")))
}

/// The program's folder, less the folders of its package if it is in them.
fn source_root(program: &Path, package: &str) -> PathBuf {
    let whole = std::path::absolute(program).unwrap_or_else(|_| program.into());
    let folder = whole.parent().unwrap_or(&whole);
    let package: PathBuf = package.split('.').filter(|part| !part.is_empty()).collect();
    let climbed = folder.ancestors().nth(package.components().count());
    if folder.ends_with(&package) { climbed.unwrap_or(folder).into() } else { folder.into() }
}

/// The sources again, as plain UTF-8.
struct Utf8Sources {
    program: PathBuf,
    roots: Vec<PathBuf>,
    any_differs: bool,
}

impl Utf8Sources {
    fn make(
        program: &Path,
        roots: &[PathBuf],
        encoding: Option<&str>,
        scratch: &Path,
    ) -> Result<Self, LaunchError> {
        let program = std::path::absolute(program).unwrap_or_else(|_| program.into());
        let mut copies = Self { program: program.clone(), roots: Vec::new(), any_differs: false };
        for (number, root) in roots.iter().enumerate() {
            let copy_root = scratch.join(format!("sources-{number}"));
            let own = (number == 0).then(|| program.clone());
            for file in files_under(root).filter(|file| file.extension() == Some("java".as_ref())).chain(own)
            {
                let (Ok(within), Ok(source)) = (file.strip_prefix(root), Source::read(&file, encoding))
                else {
                    continue;
                };
                let copy = copy_root.join(within);
                std::fs::create_dir_all(copy.parent().unwrap_or(&copy_root))
                    .and_then(|()| std::fs::write(&copy, source.text()))
                    .map_err(|cause| unwritable(&copy, &cause))?;
                copies.any_differs |=
                    std::fs::read(&file).is_ok_and(|bytes| encoding_rs::Encoding::for_bom(&bytes).is_some());
                if file == program {
                    copies.program = copy;
                }
            }
            copies.roots.push(copy_root);
        }
        Ok(copies)
    }

    fn in_users_terms(&self, error: LaunchError, roots: &[PathBuf]) -> LaunchError {
        let LaunchError::Rejected(text) = error else { return error };
        let pairs = self.roots.iter().zip(roots).rev();
        LaunchError::Rejected(
            pairs.fold(text, |text, (copy, root)| {
                text.replace(&*copy.to_string_lossy(), &root.to_string_lossy())
            }),
        )
    }
}

/// The class from this source that has a `main`, preferring the one that the file is named for.
fn main_class(classes: &Path, source: &Source) -> Option<String> {
    let stem = source.file_name().rsplit_once('.')?.0;
    let package = declared_package(source.text());
    let folder = classes.join(package.replace('.', "/"));
    let read = std::fs::read_dir(folder)
        .ok()?
        .filter_map(|entry| Class::read(&std::fs::read(entry.ok()?.path()).ok()?).ok());
    let own: Vec<Class> = read.filter(|class| class.source_file() == Some(source.file_name())).collect();
    let is_namesake = |class: &Class| class.name.rsplit('/').next() == Some(stem);
    let has_main = |class: &Class| {
        let mut mains = class.methods.iter().filter(|method| method.name == "main");
        mains.any(|main| matches!(&*main.descriptor, "([Ljava/lang/String;)V" | "()V"))
    };
    let may_inherit_main = |class: &Class| {
        is_namesake(class) && class.supertypes.first().is_some_and(|name| name != "java/lang/Object")
    };
    let candidates = own.iter().filter(|class| has_main(class) || may_inherit_main(class));
    let best = candidates.min_by_key(|class| (!has_main(class), !is_namesake(class), &class.name))?;
    Some(best.name.replace('/', "."))
}
