package java.wavestep;

/** Reads an object whose changes come one by one from {@link Changes}. */
abstract class CollectionReader extends Reader {
    /** Reports a change to an object that is known. The arguments are those of the hook. */
    abstract void edit(int change, Tracked tracked, Object subject, int first, int second, Object node, Object value);

    /** As {@link #pushCells}, with whatever else it takes to report the changes that follow. */
    int pushContent(TrackedCollection tracked, Object subject) {
        return pushCells(subject);
    }

    @Override
    Tracked track(Object subject, long id, Layout layout) {
        return new TrackedCollection(subject, id, layout);
    }

    @Override
    final int pushSnapshot(Tracked tracked, Object subject) {
        if (!(tracked instanceof TrackedCollection)) return pushCells(subject);
        TrackedCollection collection = (TrackedCollection) tracked;
        collection.isTorn = true;
        int size = pushContent(collection, subject);
        collection.isTorn = false;
        return size;
    }
}
