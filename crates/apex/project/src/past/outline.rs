//! What a recording's declarations tell of its classes. It takes no compiling, so a plain expression pays for none.
//! Invariant: every name here is in lower case.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use wavestep_model::{Catalog, Owner, Shape, Source, Type, VariableId};

/// How the name of each of the library's sources starts.
const LIBRARY: &str = "apex:";

/// These start a path, and are no class.
const OTHER_STARTS: [&str; 3] = ["label", "page", "super"];

/// These are called on a class that does not declare them.
const IMPLIED_METHODS: [&str; 1] = ["values"];

pub struct Outline {
    /// By class, the properties whose getters have a body.
    properties: HashMap<String, HashSet<String>>,
    static_properties: HashSet<VariableId>,
    /// The statics that a class sets up when it is first used.
    lazy_statics: HashSet<VariableId>,
    /// The project's methods, each after its class and a dot.
    own_methods: HashSet<String>,
    method_names: HashSet<String>,
    words: OnceLock<Words>,
}

/// What the sources' words tell. Comments count too, which only costs time.
#[derive(Default)]
struct Words {
    /// The classes, objects and namespaces, each without its outer ones.
    classes: HashSet<String>,
    extended: HashSet<String>,
    /// What follows a colon, as a bind does.
    binds: HashSet<String>,
}

pub fn is_library(source: &Source) -> bool {
    source.name.starts_with(LIBRARY)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The words that follow a colon in some text.
pub fn binds_in(text: &str) -> impl Iterator<Item = String> {
    let words =
        text.split(':').skip(1).filter_map(|after| after.trim_start().split(|c| !is_in_word(c)).next());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn lineage(declared: &Type) -> impl Iterator<Item = String> {
    std::iter::once(&declared.name).chain(&declared.supertypes).map(|name| name.to_lowercase())
}

impl Outline {
    pub fn of(catalog: &Catalog) -> Self {
        let mut properties = HashMap::<String, HashSet<String>>::new();
        let mut initialized = HashSet::new();
        let mut own_methods = HashSet::new();
        let mut method_names = HashSet::from(IMPLIED_METHODS.map(String::from));
        let classes: HashSet<String> =
            catalog.types().iter().map(|declared| declared.name.to_lowercase()).collect();
        for function in catalog.functions() {
            let name = function.name.to_lowercase();
            let (owner, own) = name.rsplit_once('.').unwrap_or(("", &name));
            // A getter is `Class.property.get`, and a method `Class.get`.
            let is_method = classes.contains(owner) || function.namespace.eq_ignore_ascii_case(owner);
            match owner.rsplit_once('.') {
                Some((class, property)) if own == "get" && !is_method => {
                    properties.entry(class.into()).or_default().insert(property.into());
                }
                _ if own == "<static>" => _ = initialized.insert(owner.to_owned()),
                _ => {}
            }
            method_names.insert(own.into());
            if !function.library {
                own_methods.insert(name);
            }
        }
        let mut static_properties = HashSet::new();
        let mut lazy_statics = HashSet::new();
        for &global in catalog.globals() {
            let Owner::Global(class) = &catalog[global].owner else { continue };
            let class = class.to_lowercase();
            if properties.get(&class).is_some_and(|own| own.contains(&catalog[global].name.to_lowercase())) {
                static_properties.insert(global);
            }
            if initialized.contains(&class) {
                lazy_statics.insert(global);
            }
        }
        Self {
            properties,
            static_properties,
            lazy_statics,
            own_methods,
            method_names,
            words: OnceLock::new(),
        }
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.method_names.contains(&name.to_lowercase())
    }

    pub fn has_own_method(&self, declared: &Type, name: &str) -> bool {
        lineage(declared).any(|class| self.own_methods.contains(&format!("{class}.{}", name.to_lowercase())))
    }

    /// Whether any class has a property of this name.
    pub fn is_property_name(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.properties.values().any(|own| own.contains(&name))
    }

    pub fn has_properties(&self, declared: &Type) -> bool {
        lineage(declared).any(|class| self.properties.contains_key(&class))
    }

    pub fn is_property_of(&self, declared: &Type, name: &str) -> bool {
        let name = name.to_lowercase();
        lineage(declared).any(|class| self.properties.get(&class).is_some_and(|own| own.contains(&name)))
    }

    pub fn is_static_property(&self, global: VariableId) -> bool {
        self.static_properties.contains(&global)
    }

    pub fn is_lazy_static(&self, global: VariableId) -> bool {
        self.lazy_statics.contains(&global)
    }

    pub fn is_class(&self, name: &str, catalog: &Catalog) -> bool {
        self.words(catalog).classes.contains(&name.to_lowercase())
    }

    pub fn is_extended(&self, class: &str, catalog: &Catalog) -> bool {
        self.words(catalog).extended.contains(&class.rsplit('.').next().unwrap_or(class).to_lowercase())
    }

    pub fn binds(&self, catalog: &Catalog) -> &HashSet<String> {
        &self.words(catalog).binds
    }

    fn words(&self, catalog: &Catalog) -> &Words {
        self.words.get_or_init(|| Words::of(catalog))
    }
}

impl Words {
    fn of(catalog: &Catalog) -> Self {
        let mut words = Self { classes: OTHER_STARTS.map(String::from).into(), ..Self::default() };
        let records = catalog.types().iter().filter(|declared| declared.shape == Shape::OpenRecord);
        let owners = catalog.functions().iter().map(|function| &function.namespace);
        for name in records.map(|declared| &declared.name).chain(owners) {
            words.classes.extend(name.split('.').map(str::to_lowercase));
        }
        for source in catalog.sources() {
            words.add_declared(source.text(), is_library(source));
            if !is_library(source) {
                words.binds.extend(binds_in(source.text()));
            }
        }
        words
    }

    fn add_declared(&mut self, text: &str, is_library: bool) {
        let mut previous = "";
        for word in text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()) {
            let follows = |keyword: &str| previous.eq_ignore_ascii_case(keyword);
            if follows("class") || follows("enum") || follows("interface") {
                self.classes.insert(word.to_lowercase());
            } else if follows("extends") && !is_library {
                self.extended.insert(word.to_lowercase());
            }
            previous = word;
        }
    }
}
