global class QueryLocator implements Iterable<SObject> {
    String query;
    List<SObject> rows;

    public QueryLocator(String query, List<SObject> rows) {
        this.query = query;
        this.rows = rows;
        if (!BatchJob.isStarting()) {
            Limits.locatorRows += rows.size();
            Limits.check(Limits.locatorRows, Limits.getLimitQueryLocatorRows(), 'query locator rows');
        }
    }

    global String getQuery() {
        if (query == null) {
            Internal.unsupported('QueryLocator.getQuery() for an inline query');
        }
        return query;
    }

    global QueryLocatorIterator iterator() {
        return new QueryLocatorIterator(rows.iterator());
    }
}

global class QueryLocatorIterator implements Iterator<SObject> {
    Iterator<SObject> rows;

    public QueryLocatorIterator(Iterator<SObject> rows) {
        this.rows = rows;
    }

    global Boolean hasNext() {
        return rows.hasNext();
    }

    global SObject next() {
        return rows.next();
    }
}
