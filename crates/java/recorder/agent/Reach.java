package java.wavestep;

/**
 * How far an object is from the program, if it has been met only inside a library's objects. Through one of those a
 * whole server can be reached, so what is far away, or is there and changes a lot, is unknown until the program holds
 * it. For the holder of the {@link Gate}.
 *
 * <p>A hop is a reference from a library's object to one of another family. So a tree of one family's nodes, with the
 * collections between them, is all equally near.
 */
final class Reach {
    private static final int MOST_HOPS = 2;
    /** How many cells may be sent in all for an object that is a hop away, or is a library's buffer. */
    private static final int MOST_WORK = 1 << 13;
    /** How many objects inside a library's are sent for one value of the program's. */
    static final int MOST_AT_ONCE = 4096;

    /** The object whose cells are being named, or null for a value that the program holds. */
    static Tracked holder;

    /** That of the nearest library object on the way to it. */
    private final int family;
    private final int hops;
    /** How many cells have been sent for it. */
    int work;

    private Reach(int family, int hops) {
        this.family = family;
        this.hops = hops;
    }

    /** The reach of an object of this layout in the holder, or null if it is as good as the program's own. */
    static Reach of(Layout layout) {
        if (holder == null || layout.isProgram) return null;
        Reach outer = holder.reach;
        if (outer == null && !holder.layout.isLibrary) return null;
        int family = holder.layout.family != 0 || outer == null ? holder.layout.family : outer.family;
        int hops = outer == null ? 0 : outer.hops;
        if (layout.family == 0 || layout.family == family) return new Reach(family, hops);
        return new Reach(layout.family, hops + 1);
    }

    /** An object that has a reach has been met again. Tells whether it must be sent again, being nearer now. */
    static boolean comesNearer(Tracked tracked) {
        Reach old = tracked.reach;
        Reach met = of(tracked.layout);
        if (met != null && met.hops >= old.hops) return tracked.size == Tracked.FAR && old.work == 0 && old.hops <= MOST_HOPS;
        tracked.reach = met;
        return true;
    }

    /** Counts cells that are to be sent for an object, and tells whether it is still worth following. */
    boolean affords(Object object, int cells) {
        if (hops == 0 && !(object instanceof byte[] || object instanceof char[])) return true;
        work = (int) Math.min((long) work + cells + 1, Integer.MAX_VALUE);
        return hops <= MOST_HOPS && work <= MOST_WORK;
    }
}
