// The rows are fixed when a cursor is made, and their fields are read when they are fetched.
global class Cursor {
    String query;
    Map<String, Object> binds;
    List<Id> ids;

    public Cursor(String query, Map<String, Object> binds, AccessLevel level) {
        this.query = query;
        this.binds = binds?.clone();
        Guard.beforeQuery(level);
        ids = Store.open().idsOf(query, binds);
    }

    public Cursor counted() {
        Limits.check(++Limits.cursors, Limits.getLimitApexCursors(), 'Apex cursors');
        Limits.cursorRows += ids.size();
        return this;
    }

    global Integer getNumRecords() {
        return ids.size();
    }

    global List<SObject> fetch(Integer position, Integer count) {
        Limits.check(++Limits.cursorFetches, Limits.getLimitFetchCallsOnApexCursor(), 'Apex cursor fetch calls');
        return (List<SObject>) Store.countAgainstLimits(read(position, count));
    }

    // Rows that have been deleted are left out.
    public List<SObject> read(Integer position, Integer count) {
        if (position < 0 || count < 0 || position + count > ids.size()) {
            throw new InvalidParameterValueException('Fetch beyond bound detected: ' + (position + count));
        }
        List<Id> wanted = new List<Id>();
        for (Integer i = position; i < position + count; i++) {
            wanted.add(ids[i]);
        }
        return Store.open().reread(query, binds, wanted);
    }
}

global class PaginationCursor {
    Cursor rows;

    public PaginationCursor(Cursor rows) {
        this.rows = rows;
    }

    global Integer getNumRecords() {
        return rows.getNumRecords();
    }

    // It reads on past deleted rows until the page is full.
    global CursorFetchResult fetchPage(Integer start, Integer pageSize) {
        CursorFetchResult page = new CursorFetchResult();
        page.records = rows.read(start, pageSize);
        page.next = start + pageSize;
        while (page.records.size() < pageSize && page.next < getNumRecords()) {
            page.records.addAll(rows.read(page.next++, 1));
        }
        page.deleted = page.next - start - page.records.size();
        Store.countAgainstLimits(page.records);
        return page;
    }

    global Integer fetchDeleted(Integer start, Integer pageSize) {
        return pageSize - ((List<SObject>) Store.countAgainstLimits(rows.read(start, pageSize))).size();
    }
}

global class CursorFetchResult {
    List<SObject> records;
    Integer next, deleted;

    global List<SObject> getRecords() { return records; }
    global Integer getNextIndex() { return next; }
    global Integer getNumDeletedRecords() { return deleted; }
    // A page always ends at its size or at the last row.
    global Boolean isDone() { return true; }
}
