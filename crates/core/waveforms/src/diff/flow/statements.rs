//! Which statement of one function answers to which of another, by a diff of their text.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices, get_diff_ratio};
use wavestep_model::{Catalog, FunctionId, SiteId, SourceId};

/// A diff takes time in the square of what has changed, so a longer stretch of changes is left unpaired.
const MOST_CHANGED: usize = 5000;
/// Edited statements are matched by likeness where there are no more candidate pairs than this.
const MOST_CANDIDATES: usize = 2500;
const MOST_WORDS: usize = 100;
/// The share of their words that two statements have in common, if one is the other after an edit.
const LEAST_LIKENESS: f32 = 0.5;

/// A statement that both sides have. They are numbered in the order of the source.
pub type Statement = u32;

/// Two functions that answer to each other.
pub struct FunctionPair {
    pub functions: [FunctionId; 2],
    statements: [FxHashMap<SiteId, Statement>; 2],
    /// By statement.
    is_edited: Vec<bool>,
    /// By statement, one of its sites on each side.
    sites: Vec<[SiteId; 2]>,
    /// Whether at least half of their statements are paired.
    pub is_alike: bool,
}

impl FunctionPair {
    #[inline]
    pub fn statement(&self, side: usize, site: SiteId) -> Option<Statement> {
        self.statements[side].get(&site).copied()
    }

    pub fn site(&self, side: usize, statement: Statement) -> SiteId {
        self.sites[statement as usize][side]
    }

    pub fn count(&self) -> usize {
        self.is_edited.len()
    }

    pub fn is_edited(&self, statement: Statement) -> bool {
        self.is_edited[statement as usize]
    }
}

/// The sites at one place in the source.
struct Listed {
    line: u32,
    column: u32,
    sites: Vec<SiteId>,
    words: Vec<String>,
}

pub struct FunctionPairs<'a> {
    pub catalogs: [&'a Catalog; 2],
    /// For each side, by function.
    sites: [Vec<Vec<SiteId>>; 2],
    by_name: [FxHashMap<&'a str, Vec<FunctionId>>; 2],
    lines: [FxHashMap<SourceId, Vec<&'a str>>; 2],
    is_same_text: FxHashMap<[SourceId; 2], bool>,
    known: FxHashMap<[FunctionId; 2], Rc<FunctionPair>>,
}

impl<'a> FunctionPairs<'a> {
    pub fn new(catalogs: [&'a Catalog; 2]) -> Self {
        let sites = catalogs.map(|catalog| {
            let mut sites = vec![Vec::new(); catalog.functions().len()];
            for site in catalog.site_ids() {
                sites[catalog[site].function.index()].push(site);
            }
            sites
        });
        let by_name = catalogs.map(|catalog| {
            let mut by_name = FxHashMap::<&str, Vec<FunctionId>>::default();
            for function in catalog.function_ids() {
                by_name.entry(&catalog[function].name).or_default().push(function);
            }
            by_name
        });
        Self {
            catalogs,
            sites,
            by_name,
            lines: Default::default(),
            is_same_text: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    pub fn named(&self, side: usize, name: &str) -> &[FunctionId] {
        self.by_name[side].get(name).map_or(&[], Vec::as_slice)
    }

    pub fn pair(&mut self, functions: [FunctionId; 2]) -> Rc<FunctionPair> {
        if let Some(known) = self.known.get(&functions) {
            return known.clone();
        }
        let lists = [0, 1].map(|side| self.list(side, functions[side]));
        let has_text = (0..2).all(|side| self.catalogs[side].source_of(functions[side]).text.is_some());
        let is_same_code = self.is_same_code(functions);
        let pairs = if is_same_code {
            pair_by_place(&lists)
        } else if has_text {
            pair_by_text(&lists)
        } else {
            pair_by_shape(&lists)
        };
        let mut pair = FunctionPair {
            functions,
            statements: Default::default(),
            is_edited: Vec::new(),
            sites: Vec::new(),
            is_alike: 4 * pairs.len() >= lists[0].len() + lists[1].len(),
        };
        for (statement, indexes) in (0..).zip(pairs) {
            let listed = [0, 1].map(|side| &lists[side][indexes[side]]);
            pair.sites.push(listed.map(|listed| listed.sites[0]));
            pair.is_edited.push(!is_same_code && (!has_text || listed[0].words != listed[1].words));
            for (statements, listed) in pair.statements.iter_mut().zip(listed) {
                statements.extend(listed.sites.iter().map(|&site| (site, statement)));
            }
        }
        self.known.entry(functions).or_insert(Rc::new(pair)).clone()
    }

    fn is_same_code(&mut self, functions: [FunctionId; 2]) -> bool {
        let [left, right] = [0, 1].map(|side| &self.catalogs[side][functions[side]]);
        if left.name != right.name || left.line != right.line {
            return false;
        }
        let texts = [&self.catalogs[0][left.source].text, &self.catalogs[1][right.source].text];
        let is_one_recording = std::ptr::eq(self.catalogs[0], self.catalogs[1]);
        *self.is_same_text.entry([left.source, right.source]).or_insert_with(|| {
            (is_one_recording && left.source == right.source) || (texts[0].is_some() && texts[0] == texts[1])
        })
    }

    fn list(&mut self, side: usize, function: FunctionId) -> Vec<Listed> {
        let catalog = self.catalogs[side];
        let source = catalog[function].source;
        let lines =
            self.lines[side].entry(source).or_insert_with(|| catalog[source].text().lines().collect());
        let place = |site: &SiteId| (catalog[*site].line, catalog[*site].column);
        let sites = &mut self.sites[side][function.index()];
        sites.sort_by_key(place);
        let mut list = Vec::new();
        for together in sites.chunk_by(|one, other| place(one) == place(other)) {
            let site = catalog[together[0]];
            list.push(Listed {
                line: site.line,
                column: site.column,
                sites: together.to_vec(),
                words: Vec::new(),
            });
        }
        // A statement's text goes from its column to the next one's, or to the end of its line.
        for on_line in list.chunk_by_mut(|one, other| one.line == other.line) {
            let line = (on_line[0].line as usize).checked_sub(1).and_then(|index| lines.get(index));
            let characters: Vec<char> = line.map(|line| line.chars().collect()).unwrap_or_default();
            let mut end = characters.len();
            for listed in on_line.iter_mut().rev() {
                let start = (listed.column as usize).saturating_sub(1).min(end);
                listed.words = words(&characters[start..end]);
                end = start;
            }
        }
        list
    }
}

/// Names, numbers and single signs, without the spaces and braces that only lay them out.
fn words(text: &[char]) -> Vec<String> {
    let is_in_word = |character: &char| character.is_alphanumeric() || *character == '_';
    text.chunk_by(|one, other| is_in_word(one) && is_in_word(other))
        .filter(|word| !word[0].is_whitespace() && !matches!(word[0], '{' | '}'))
        .take(MOST_WORDS)
        .map(String::from_iter)
        .collect()
}

/// The code is the same, though a recording may declare only the statements that it reached.
fn pair_by_place(lists: &[Vec<Listed>; 2]) -> Vec<[usize; 2]> {
    let place = |listed: &Listed| (listed.line, listed.column);
    let find = |(left, listed)| Some([left, lists[1].binary_search_by_key(&place(listed), place).ok()?]);
    lists[0].iter().enumerate().filter_map(find).collect()
}

/// With no text to go by, only functions whose statements lie in the same way are paired.
fn pair_by_shape(lists: &[Vec<Listed>; 2]) -> Vec<[usize; 2]> {
    let shape = |list: &[Listed]| Vec::from_iter(list.iter().map(|listed| listed.line - list[0].line));
    if shape(&lists[0]) != shape(&lists[1]) {
        return Vec::new();
    }
    (0..lists[0].len()).map(|index| [index; 2]).collect()
}

fn pair_by_text(lists: &[Vec<Listed>; 2]) -> Vec<[usize; 2]> {
    let texts = lists.each_ref().map(|list| Vec::from_iter(list.iter().map(|listed| &listed.words[..])));
    pair_sequences(&texts[0], &texts[1], |left, right, pairs| pair_edited(&texts, [left, right], pairs))
}

/// The indexes of the items that a diff leaves alone, in order. `replaced` may pair some of the others.
pub fn pair_sequences<T: Ord + std::hash::Hash>(
    left: &[T],
    right: &[T],
    mut replaced: impl FnMut(Range<usize>, Range<usize>, &mut Vec<[usize; 2]>),
) -> Vec<[usize; 2]> {
    let is_same = |(left, right): &(&T, &T)| left == right;
    let start = left.iter().zip(right).take_while(is_same).count();
    let end = left[start..].iter().rev().zip(right[start..].iter().rev()).take_while(is_same).count();
    let middles = [&left[start..left.len() - end], &right[start..right.len() - end]];
    let mut pairs: Vec<[usize; 2]> = (0..start).map(|index| [index; 2]).collect();
    if middles[0].len() + middles[1].len() <= MOST_CHANGED {
        for change in capture_diff_slices(Algorithm::Myers, middles[0], middles[1]) {
            let [old, new] =
                [change.old_range(), change.new_range()].map(|range| start + range.start..start + range.end);
            match change {
                DiffOp::Equal { .. } => pairs.extend(old.zip(new).map(<[usize; 2]>::from)),
                DiffOp::Replace { .. } => replaced(old, new, &mut pairs),
                DiffOp::Delete { .. } | DiffOp::Insert { .. } => {}
            }
        }
    }
    pairs.extend((1..=end).rev().map(|back| [left.len() - back, right.len() - back]));
    pairs
}

/// Pairs the two most alike, and then those before them and those after.
fn pair_edited(texts: &[Vec<&[String]>; 2], ranges: [Range<usize>; 2], pairs: &mut Vec<[usize; 2]>) {
    let [left, right] = ranges;
    if left.len() == 1 && right.len() == 1 {
        pairs.push([left.start, right.start]);
        return;
    }
    if left.len() * right.len() > MOST_CANDIDATES {
        return;
    }
    let mut candidates = Vec::new();
    for old in left {
        for new in right.clone() {
            let changes = capture_diff_slices(Algorithm::Myers, texts[0][old], texts[1][new]);
            let likeness = get_diff_ratio(&changes, texts[0][old].len(), texts[1][new].len());
            if likeness >= LEAST_LIKENESS {
                candidates.push((likeness, [old, new]));
            }
        }
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut chosen: Vec<[usize; 2]> = Vec::new();
    for (_, [old, new]) in candidates {
        let keeps_order = |other: &[usize; 2]| old != other[0] && old.cmp(&other[0]) == new.cmp(&other[1]);
        if chosen.iter().all(keeps_order) {
            chosen.push([old, new]);
        }
    }
    chosen.sort_unstable();
    pairs.extend(chosen);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(left: &[&str], right: &[&str]) -> Vec<[usize; 2]> {
        let listed = |text: &&str| Listed {
            line: 0,
            column: 0,
            sites: Vec::new(),
            words: words(&Vec::from_iter(text.chars())),
        };
        pair_by_text(&[left, right].map(|texts| texts.iter().map(listed).collect()))
    }

    #[test]
    fn an_edited_statement_is_told_from_the_new_ones_around_it() {
        let old = ["n = 0", "if (price > 7) {", "return n"];
        let new = ["n=0", "log(\"start\")", "if (price >= 7)", "count++", "return n"];
        assert_eq!(paired(&old, &new), [[0, 0], [1, 2], [2, 4]]);
    }

    #[test]
    fn a_statement_that_is_edited_into_its_neighbour_keeps_its_place() {
        assert_eq!(paired(&["a", "n += 1", "n += 2"], &["a", "n += 2", "n += 2"]), [[0, 0], [1, 1], [2, 2]]);
    }
}
