//! What a recording tells of the program's classes: their files, their hierarchy, their statics and their sources.

mod class_file;
mod hierarchy;
mod jdk;
pub mod linked;
mod names;
mod outline;
mod signatures;

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_java_common::selection::is_jdk;
use wavestep_model::{ArcStr, Catalog, FunctionId, Owner, Source, SourceId, TypeId, VariableId};

pub use self::class_file::{ClassFile, FieldInfo, MemberName, MethodInfo};
pub use self::jdk::{is_jdk_enum, is_listed, is_stand_in};
pub use self::names::{enclosing, simple_name};
use self::outline::{DeclaredType, Outline};
pub use self::signatures::{split_types, type_parameters};
use crate::stored::{self, ClassFacts, JvmFacts, StoredLambda};

/// An index of one catalog. Class files and sources are read as they are first needed.
pub struct Classes {
    pub catalog: Arc<Catalog>,
    pub facts: JvmFacts,
    /// Whether the recording is of a format that holds code.
    pub may_hold_code: bool,
    known: FxHashMap<ArcStr, KnownClass>,
    /// The known classes, by the last part of their names.
    by_simple_name: FxHashMap<String, Vec<ArcStr>>,
    /// For the type of a lambda, the index of its entry among the catalog's code.
    lambdas: FxHashMap<TypeId, usize>,
    outlines: Vec<OnceLock<Outline>>,
    method_names: OnceLock<FxHashSet<ArcStr>>,
    may_set_locale: OnceLock<bool>,
    may_redirect_output: OnceLock<bool>,
    /// What each written name has meant in each class.
    resolved: Mutex<FxHashMap<(ArcStr, ArcStr), Option<ArcStr>>>,
}

/// All that the recording has on one name.
#[derive(Default)]
struct KnownClass {
    /// Its index among the catalog's code.
    code: Option<usize>,
    /// Whether its file is not what ran, or several classes had its name.
    is_altered: bool,
    file: OnceLock<Option<ClassFile>>,
    /// The indexes among the catalog's code of what each `Class` object of this name said.
    told: Vec<usize>,
    facts: OnceLock<Option<ClassFacts>>,
    type_id: Option<TypeId>,
    /// As the recorded types of it and its subclasses tell.
    superclass: Option<ArcStr>,
    statics: Vec<VariableId>,
    functions: Vec<FunctionId>,
}

impl Classes {
    pub fn new(catalog: &Arc<Catalog>, stops_only: bool) -> Self {
        let mut classes = Self {
            catalog: Arc::clone(catalog),
            facts: JvmFacts { is_live: stops_only, ..Default::default() },
            may_hold_code: false,
            known: FxHashMap::default(),
            by_simple_name: FxHashMap::default(),
            lambdas: FxHashMap::default(),
            outlines: catalog.sources().iter().map(|_| OnceLock::new()).collect(),
            method_names: OnceLock::new(),
            may_set_locale: OnceLock::new(),
            may_redirect_output: OnceLock::new(),
            resolved: Mutex::default(),
        };
        classes.index_code(catalog);
        classes.index_types(catalog);
        for id in catalog.function_ids() {
            classes.entry(&catalog[id].namespace).functions.push(id);
        }
        for &id in catalog.globals() {
            if let Owner::Global(class) = &catalog[id].owner {
                classes.entry(class).statics.push(id);
            }
        }
        for name in jdk::names() {
            classes.entry(name);
        }
        classes
    }

    fn index_code(&mut self, catalog: &Catalog) {
        for (index, code) in catalog.code().iter().enumerate() {
            match code.kind.as_str() {
                stored::JVM => {
                    self.facts = serde_json::from_str(&code.content).unwrap_or_default();
                    self.may_hold_code = true;
                }
                stored::LAMBDA => {
                    self.lambdas.extend(code.name.parse().map(|number| (TypeId(number), index)))
                }
                stored::CLASS_FACTS => self.entry(&code.name).told.push(index),
                stored::ALTERED_CLASS => self.entry(&code.name).is_altered = true,
                stored::CLASS => {
                    let class = self.entry(&code.name);
                    class.is_altered |= class.code.replace(index).is_some();
                }
                _ => {}
            }
        }
    }

    fn index_types(&mut self, catalog: &Catalog) {
        for id in catalog.type_ids() {
            let declared = &catalog[id];
            self.entry(&declared.name).type_id = Some(id);
            // The superclasses come first, and end at `Object`.
            let mut below = Some(&declared.name);
            for above in &declared.supertypes {
                self.entry(above);
                if let Some(class) = below {
                    self.entry(class).superclass.get_or_insert_with(|| above.into());
                }
                below = (below.is_some() && !is_jdk(above)).then_some(above);
            }
        }
    }

    fn entry(&mut self, name: &str) -> &mut KnownClass {
        self.known.entry(self.shared_name(name)).or_insert_with_key(|name| {
            self.by_simple_name.entry(names::simple_name(name).into()).or_default().push(name.clone());
            KnownClass::default()
        })
    }

    pub fn is_known(&self, class: &str) -> bool {
        self.known.contains_key(class)
    }

    /// The name with no copy, if it is known.
    pub fn shared_name(&self, class: &str) -> ArcStr {
        self.known.get_key_value(class).map_or_else(|| class.into(), |(name, _)| name.clone())
    }

    /// None if the recording lacks it, or if it is not what ran.
    pub fn file(&self, class: &str) -> Option<&ClassFile> {
        if self.is_altered(class) { None } else { self.declarations(class) }
    }

    /// A class's file for the sake of its members' declarations, which no agent can alter.
    pub fn declarations(&self, class: &str) -> Option<&ClassFile> {
        let known = self.known.get(class)?;
        let code = &self.catalog.code()[known.code?];
        let read = || ClassFile::read(&stored::class_bytes(code)?).filter(|file| file.name == class);
        known.file.get_or_init(read).as_ref()
    }

    /// None if the program never held its `Class`, or held those of several classes of this name.
    pub fn class_facts(&self, class: &str) -> Option<&ClassFacts> {
        let known = self.known.get(class)?;
        let read = || {
            let mut all = known.told.iter().map(|&index| &self.catalog.code()[index].content);
            let first = all.next()?;
            if all.all(|other| other == first) { serde_json::from_str(first).ok() } else { None }
        };
        known.facts.get_or_init(read).as_ref()
    }

    pub fn lambda(&self, type_id: TypeId) -> Option<StoredLambda> {
        serde_json::from_str(&self.catalog.code()[*self.lambdas.get(&type_id)?].content).ok()
    }

    pub fn is_altered(&self, class: &str) -> bool {
        self.known.get(class).is_some_and(|known| known.is_altered)
    }

    /// Whether it is an array or one of the JDK's own, whose methods only the library here can stand in for.
    pub fn is_library(&self, class: &str) -> bool {
        class.ends_with(']') || (is_jdk(class) && self.declarations(class).is_none())
    }

    pub fn type_id(&self, class: &str) -> Option<TypeId> {
        self.known.get(class)?.type_id
    }

    /// The static fields that the recording follows, in order of declaration.
    pub fn statics(&self, class: &str) -> &[VariableId] {
        self.known.get(class).map_or(&[], |known| &known.statics)
    }

    pub fn functions(&self, class: &str) -> &[FunctionId] {
        self.known.get(class).map_or(&[], |known| &known.functions)
    }

    pub fn functions_named<'a>(&'a self, class: &str, method: &'a str) -> impl Iterator<Item = FunctionId> {
        let is_named = move |id: &FunctionId| self.catalog[*id].name.rsplit('.').next() == Some(method);
        self.functions(class).iter().copied().filter(is_named)
    }

    /// False only if it is sure that a class has no method of this name of its own.
    pub fn may_declare(&self, class: &str, method: &str) -> bool {
        if let Some(file) = self.declarations(class) {
            return file.methods_named(method).next().is_some();
        }
        // The class that the JVM makes for a lambda leaves these to `Object`.
        if class.contains("$$Lambda") && ["equals", "hashCode", "toString"].contains(&method) {
            return false;
        }
        self.facts.is_live
            || self.functions_named(class, method).next().is_some()
            || self.outline(class).is_none_or(|outline| outline.declares_method(method))
    }

    /// Whether any class of the program's has a method of this name.
    pub fn has_method_named(&self, name: &str) -> bool {
        let gather =
            || self.files().flat_map(|file| &file.methods).map(|method| method.id.name.clone()).collect();
        self.method_names.get_or_init(gather).contains(name)
    }

    /// Whether the program may have changed its default locale since it started.
    pub fn may_set_locale(&self) -> bool {
        let sets_it = |source: &Source| source.text().contains("Locale.setDefault");
        *self.may_set_locale.get_or_init(|| self.catalog.sources().iter().any(sets_it))
    }

    /// Whether the program may have put a stream of its own in place of `System.out` or `System.err`.
    pub fn may_redirect_output(&self) -> bool {
        let sets_it =
            |source: &Source| ["setOut(", "setErr("].iter().any(|call| source.text().contains(call));
        *self.may_redirect_output.get_or_init(|| self.catalog.sources().iter().any(sets_it))
    }

    pub fn files(&self) -> impl Iterator<Item = &ClassFile> {
        self.known.keys().filter_map(|class| self.declarations(class))
    }

    /// The file that a class is in.
    fn source(&self, class: &str) -> Option<SourceId> {
        let function = names::enclosing(class).find_map(|class| self.functions(class).first())?;
        Some(self.catalog[*function].source)
    }

    fn outline(&self, class: &str) -> Option<&Outline> {
        let source = self.source(class)?;
        let text = self.catalog[source].text();
        let outline = &self.outlines[source.index()];
        (!text.is_empty()).then(|| outline.get_or_init(|| Outline::of(text)))
    }

    /// How the source of a class, or of one above it, declares every variable and field of this name.
    pub fn declared_in_source(&self, class: &str, name: &str) -> Option<&DeclaredType> {
        self.superclasses(class).find_map(|class| self.outline(class)?.declaration(name))?
    }

    /// False only if the source of a class shows that no variable of this name is final.
    pub fn may_be_final(&self, class: &str, name: &str) -> bool {
        self.outline(class).is_none_or(|outline| outline.may_be_final(name))
    }

    /// Whether the recorded objects of a class have a cell of this name.
    pub fn has_recorded_field(&self, class: &str, name: &str) -> bool {
        self.type_id(class).is_some_and(|id| self.catalog[id].fields.iter().any(|field| field == name))
    }

    /// The declared type of a field, by its class's file or else by its source, where it has no package.
    pub fn field_type(&self, class: &str, name: &str) -> Option<&str> {
        match self.instance_field(class, name) {
            Some((_, field)) => Some(&field.type_name),
            None if self.has_recorded_field(class, name) => Some(&self.declared_in_source(class, name)?.name),
            None => None,
        }
    }
}
