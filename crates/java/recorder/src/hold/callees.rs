//! Numbers the calls that a debugged program makes, and says which lead to code that is recorded or harmless.

use rustc_hash::FxHashMap;
use wavestep_classfile::{Class, MemberRef, access};

use super::harmless::{is_harmless, is_inherited_harmlessly};
use crate::symbols::{LoaderChain, Symbols};

/// A hierarchy is no deeper than this, unless class loaders have made it look like a ring.
const MOST_ANCESTORS: usize = 1024;

/// A method as an instruction names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    /// As in `java/util/List`.
    pub owner: String,
    pub name: String,
    pub descriptor: String,
}

impl From<MemberRef<'_>> for Method {
    fn from(member: MemberRef) -> Self {
        Self { owner: member.owner.into(), name: member.name.into(), descriptor: member.descriptor.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Method(Method),
    /// The static initialiser of this library class, which runs at most once.
    Initialiser(String),
    /// Whatever a dynamic language links its call to.
    Unknown,
}

#[derive(Default)]
pub struct Callees {
    all: Vec<Numbered>,
    numbers: FxHashMap<(LoaderChain, Callee), u32>,
}

struct Numbered {
    /// That of the calling class.
    loader_chain: LoaderChain,
    callee: Callee,
    /// Whether the agent has asked about it before. By now it has run, and so its class has been initialised.
    has_run: bool,
}

impl Callees {
    pub fn number(&mut self, loader_chain: &LoaderChain, callee: Callee) -> u32 {
        *self.numbers.entry((loader_chain.clone(), callee.clone())).or_insert_with(|| {
            self.all.push(Numbered { loader_chain: loader_chain.clone(), callee, has_run: false });
            self.all.len() as u32 - 1
        })
    }
}

/// A lambda or a method reference.
pub struct Lambda {
    /// That of the interface's method which it implements.
    pub name: String,
    pub body: Method,
}

/// Which of a rewritten class's methods have the hooks that hold a thread.
#[derive(Default)]
pub struct ClassMethods {
    /// By name and descriptor.
    are_hooked: FxHashMap<(String, String), bool>,
    /// By the name of an interface's method: whether every lambda of this class for it has a hooked body.
    lambdas_are_hooked: FxHashMap<String, bool>,
}

impl ClassMethods {
    /// `hooked` are indexes of the class's methods, in order.
    pub fn new(class: &Class, hooked: &[usize], lambdas: Vec<Lambda>) -> Self {
        let mut methods = Self::default();
        for (index, method) in class.methods.iter().enumerate() {
            let key = (method.name.clone(), method.descriptor.clone());
            methods.are_hooked.insert(key, hooked.binary_search(&index).is_ok());
        }
        // A reference to a method that can be overridden may lead anywhere.
        let is_fixed = |body: &Method| {
            let mut own = class.methods.iter().filter(|method| method.name == body.name);
            body.owner == class.name && own.all(|method| method.is(access::STATIC | access::PRIVATE))
        };
        for Lambda { name, body } in lambdas {
            let is_hooked = is_fixed(&body) && methods.is_hooked(&body) == Some(true);
            *methods.lambdas_are_hooked.entry(name).or_insert(true) &= is_hooked;
        }
        methods
    }

    /// None if the class does not declare it.
    fn is_hooked(&self, method: &Method) -> Option<bool> {
        self.are_hooked.get(&(method.name.clone(), method.descriptor.clone())).copied()
    }
}

/// Whether a thread may go into a call without being held. `receiver` is the name and the lineage of a virtual
/// call's class. None means not this time, but that the agent should ask again.
pub fn verdict(number: usize, receiver: Option<(&str, &str)>, symbols: &mut Symbols) -> Option<bool> {
    let has_run = std::mem::replace(&mut symbols.callees.all.get_mut(number)?.has_run, true);
    let Numbered { loader_chain, callee, .. } = &symbols.callees.all[number];
    match (callee, receiver) {
        (Callee::Unknown, _) => Some(false),
        (Callee::Initialiser(_), _) => has_run.then_some(true),
        (Callee::Method(method), Some((class, loader_chain))) => {
            Some(may_enter(method, &class.replace('.', "/"), loader_chain, symbols))
        }
        (Callee::Method(method), None) => {
            let is_safe = may_enter(method, &method.owner, loader_chain, symbols);
            (is_safe || has_run).then_some(is_safe)
        }
    }
}

/// Looks for a method from this class up, as the JVM does.
fn may_enter(method: &Method, class: &str, loader_chain: &str, symbols: &Symbols) -> bool {
    // The JVM names a lambda's class after the one that makes it.
    if let Some((maker, _)) = class.split_once("$$Lambda") {
        let maker = symbols.visible(maker, loader_chain);
        return maker.is_some_and(|maker| maker.methods.lambdas_are_hooked.get(&method.name) == Some(&true));
    }
    let mut name = class;
    for _ in 0..MOST_ANCESTORS {
        let Some(ancestor) = symbols.visible(name, loader_chain) else { break };
        if let Some(is_hooked) = ancestor.methods.is_hooked(method) {
            return is_hooked;
        }
        name = ancestor.superclass.as_deref().unwrap_or_default();
    }
    if name == class {
        return is_harmless(class, method);
    }
    // With no superclass to hide it, the default method of a recorded interface is the one that runs.
    let is_default = name == "java/lang/Object"
        && symbols
            .visible(&method.owner, loader_chain)
            .is_some_and(|owner| owner.methods.is_hooked(method) == Some(true));
    is_default || is_inherited_harmlessly(name, method)
}
