//! SOSL. What it searches for stays text, since that may come from a bind.

use super::parse::{Parsed, Parser};
use super::{Error, Operand, Query, Selected, Term};

#[derive(Debug)]
pub struct Search {
    /// Text, or a bind.
    pub wanted: Operand,
    pub group: SearchGroup,
    /// A query for each object.
    pub returning: Vec<Query>,
    /// The first word of a `WITH` that narrows it by something other than its records' fields.
    pub narrowed_by: Option<String>,
    pub limit: Option<Operand>,
}

/// Which fields are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchGroup {
    All,
    Name,
    Email,
    Phone,
    Sidebar,
}

const GROUPS: [(&str, SearchGroup); 5] = [
    ("in all fields", SearchGroup::All),
    ("in name fields", SearchGroup::Name),
    ("in email fields", SearchGroup::Email),
    ("in phone fields", SearchGroup::Phone),
    ("in sidebar fields", SearchGroup::Sidebar),
];

/// These change how results are shown or guessed at, and not which records hold the words.
const PRESENTATIONS: [&str; 4] = ["highlight", "metadata", "snippet", "spell_correction"];

pub fn parse_search(text: &str) -> Parsed<Search> {
    let mut parser = Parser::new(text);
    parser.expect("find")?;
    let wanted = if parser.takes("{") { parser.braced()? } else { parser.operand()? };
    let group = GROUPS.into_iter().find(|(words, _)| parser.takes(words));
    if !parser.takes("returning") {
        return Err(Error::Unsupported("FIND with no RETURNING".into()));
    }
    let mut returning = parser.list(",", Parser::returned)?;
    let mut narrowed_by = None;
    while parser.peek().eq_ignore_ascii_case("with") {
        match parser.mode() {
            Some(mode) => {
                for query in &mut returning {
                    query.mode = Some(mode);
                }
            }
            None => narrowed_by = parser.option()?.or(narrowed_by),
        }
    }
    let limit = parser.after("limit", Parser::operand)?;
    parser.after("update", |parser| parser.list(",", Parser::name))?;
    let group = group.map_or(SearchGroup::All, |(_, group)| group);
    let search = Search { wanted, group, returning, narrowed_by, limit };
    if parser.peek().is_empty() { Ok(search) } else { parser.unexpected() }
}

impl Parser<'_> {
    fn braced(&mut self) -> Parsed<Operand> {
        let mut is_escaped = false;
        let ends = |letter| {
            let is_end = letter == '}' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            is_end
        };
        let (inside, after) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = after;
        self.expect("}").map(|()| Operand::Text(inside.into()))
    }

    fn returned(&mut self) -> Parsed<Query> {
        let from = self.name()?;
        let clauses = |this: &mut Self| {
            let selected = this.list(",", Self::selected)?;
            this.clauses(Query { selected, ..Query::default() })
        };
        let plain = || Query { selected: vec![Selected::Term(Term::field("Id"), None)], ..Query::default() };
        Ok(Query { from, ..self.after("(", |this| this.inside(clauses))?.unwrap_or_else(plain) })
    }

    /// Passes over a `WITH`, and gives its first word if it narrows the search.
    fn option(&mut self) -> Parsed<Option<String>> {
        self.expect("with")?;
        let name = self.name()?;
        while !["", "with", "limit", "update"].iter().any(|end| self.peek().eq_ignore_ascii_case(end)) {
            if self.next() == "'" {
                self.string()?;
            }
        }
        Ok(Some(name).filter(|name| !PRESENTATIONS.contains(&&*name.to_lowercase())))
    }
}
