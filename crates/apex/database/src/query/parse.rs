//! Parses SOQL and SOSL. A thread parses each text only once.

use std::rc::Rc;

use wavestep_apex_runtime::exceptions::unsupported;
use wavestep_apex_runtime::parse_cache::ParseCache;
use wavestep_apex_syntax::soql::{self, Query, Search};
use wavestep_vm::Fault;

use crate::dml::query_exception;
use crate::storage::tables::Tables;

pub fn parse_query(text: &str) -> std::result::Result<Rc<Query>, soql::Error> {
    thread_local!(static QUERIES: ParseCache<Query> = ParseCache::default());
    QUERIES.with(|queries| queries.get(text, soql::parse))
}

pub fn parse_search(text: &str) -> std::result::Result<Rc<Search>, soql::Error> {
    thread_local!(static SEARCHES: ParseCache<Search> = ParseCache::default());
    SEARCHES.with(|searches| searches.get(text, soql::parse_search))
}

/// What a program gets for a query that does not parse.
pub fn syntax_error(tables: &Tables, error: soql::Error) -> Fault {
    match error {
        soql::Error::Malformed(message) => query_exception(tables.call, message),
        soql::Error::Unsupported(what) => unsupported(&format!("SOQL's {what}")),
    }
}
