// In a test, as on the platform, a search finds only what Test.setFixedSearchResults has named.
global class Search {
    public static List<Id> fixed = new List<Id>();

    // The compiler passes the variables that are in scope to queryWithBinds.
    global static List<List<SObject>> query(String query) {
        return queryWithBinds(query, null, null);
    }

    global static List<List<SObject>> query(String query, AccessLevel level) {
        return queryWithBinds(query, null, level);
    }

    global static List<List<SObject>> queryWithBinds(String query, Map<String, Object> binds, AccessLevel level) {
        Limits.countSearch();
        Guard.beforeQuery(level);
        return Database.Store.open().search(query, binds, fixed);
    }
}
