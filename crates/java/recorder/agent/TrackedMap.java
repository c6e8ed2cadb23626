package java.wavestep;

/**
 * A map whose entries can be assigned one by one. An entry does not know its map, so these are kept in a
 * list to be searched, with the one most likely to be asked for first.
 */
final class TrackedMap extends TrackedCollection {
    private static TrackedMap newest;

    private TrackedMap newer;
    private TrackedMap older;

    TrackedMap(Object map, long id, Layout layout) {
        super(map, id, layout);
        bringToFront();
    }

    /** Whether there may be any. Any thread may ask. */
    static boolean exist() {
        return newest != null;
    }

    static void forgetAll() {
        while (newest != null) newest.unlink();
    }

    /** The map that holds an entry, or null if that one is not tracked. */
    static TrackedMap holding(Object entry) {
        for (TrackedMap tracked = newest; tracked != null; tracked = tracked.older) {
            Object map = tracked.get();
            if (map != null && ((Maps) tracked.layout.reader).holds(map, entry)) {
                tracked.bringToFront();
                return tracked;
            }
        }
        return null;
    }

    void bringToFront() {
        unlink();
        older = newest;
        if (older != null) older.newer = this;
        newest = this;
    }

    void unlink() {
        if (newest == this) newest = older;
        if (newer != null) newer.older = older;
        if (older != null) older.newer = newer;
        newer = null;
        older = null;
    }
}
