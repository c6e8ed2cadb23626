//! Takes apart the generic signatures of class files, as in `<K:Ljava/lang/Object;>Ljava/util/List<TK;>;`.

use wavestep_classfile::type_name;
use wavestep_model::ArcStr;

use super::{Classes, enclosing};

/// The first type in a list of them, and the rest.
fn first_type(types: &str) -> (&str, &str) {
    let mut depth = 0;
    let mut is_in_name = false;
    for (index, character) in types.char_indices() {
        match character {
            '<' => depth += 1,
            '>' => depth -= 1,
            ';' if depth == 0 => return types.split_at(index + 1),
            _ if is_in_name => {}
            'L' | 'T' => is_in_name = true,
            '[' | '+' | '-' => {}
            _ => return types.split_at(index + character.len_utf8()),
        }
    }
    (types, "")
}

pub fn split_types(mut types: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while !types.is_empty() {
        let (first, rest) = first_type(types);
        found.push(first);
        types = rest;
    }
    found
}

/// The name and the first bound of each type parameter that a signature starts with, and the rest of it.
pub fn type_parameters(signature: &str) -> (Vec<(&str, &str)>, &str) {
    let mut parameters = Vec::new();
    let Some(mut rest) = signature.strip_prefix('<') else { return (parameters, signature) };
    while !rest.starts_with('>')
        && let Some((name, bounds)) = rest.split_once(':')
    {
        let (bound, after) = first_type(bounds.trim_start_matches(':'));
        parameters.push((name, bound));
        rest = after;
        while let Some(more) = rest.strip_prefix(':') {
            rest = first_type(more).1;
        }
    }
    (parameters, rest.strip_prefix('>').unwrap_or_default())
}

impl Classes {
    /// The class that a type variable is erased to in the code of a class, if all of that name there agree.
    pub fn erasure(&self, variable: &str, within: &str) -> Option<ArcStr> {
        let mut bounds = Vec::new();
        for class in enclosing(within).filter_map(|class| self.declarations(class)).map(|file| file.parsed())
        {
            let of_methods = class.methods.iter().filter_map(|method| class.generic_signature(method));
            let declared = of_methods.chain(class.class_signature()).flat_map(|own| type_parameters(own).0);
            bounds.extend(declared.filter(|(name, _)| *name == variable).map(|(_, bound)| bound));
        }
        let bound = *bounds
            .first()
            .filter(|first| first.starts_with('L') && bounds.iter().all(|other| other == *first))?;
        Some(type_name(&format!("{};", bound.split(['<', ';']).next()?)).into())
    }
}

#[test]
fn signatures_come_apart() {
    let signature = "<K::Ljava/lang/Comparable<-TK;>;:La/B;V:La/List;>La/Map<TK;[I>;La/Set<*>;";
    let (parameters, rest) = type_parameters(signature);
    assert_eq!(parameters, [("K", "Ljava/lang/Comparable<-TK;>;"), ("V", "La/List;")]);
    assert_eq!(split_types(rest), ["La/Map<TK;[I>;", "La/Set<*>;"]);
    assert_eq!(split_types("TK;[I*+La/B;"), ["TK;", "[I", "*", "+La/B;"]);
}
