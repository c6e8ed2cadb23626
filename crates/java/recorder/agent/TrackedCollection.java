package java.wavestep;

/** A collection that reports its own changes. All but {@link Races}' fields are for the holder of the {@link Gate}. */
class TrackedCollection extends Tracked {
    /** The last thread to change it, and whether any other has. */
    ThreadState writer;
    boolean isShared;
    /** Whether it is unknown because it could not be read, so that it is worth trying again. */
    boolean isTorn;
    /** Whether its snapshot was taken without its lock, and so perhaps in the middle of a change. */
    boolean isProvisional;
    /** For a hash table, the length that its table had at its snapshot. */
    int capacity;
    /** What its reader remembers from one hook to the next. */
    Object memory;
    /** Its sublists that are still valid, or null if it never had one. */
    Views.Sublists sublists;

    /** For {@link Races}: the thread that is changing it, how many calls deep, and whether another has too. */
    volatile Thread changer;
    int changerDepth;
    volatile boolean hasRaced;

    TrackedCollection(Object collection, long id, Layout layout) {
        super(collection, id, layout);
    }
}
