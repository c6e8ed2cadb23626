package java.wavestep;

import static java.wavestep.Memory.RAW;

import java.lang.ref.WeakReference;
import java.util.WeakHashMap;

/**
 * Reads a {@code WeakHashMap}. The collector removes its entries with no hook, so each is read again after a
 * collection: when the program uses one or has asked for a collection, or else as soon as a finalizer can run.
 */
public final class WeakMaps extends HashTables {
    /** Its death tells of a collection. */
    static final class Canary {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            hasCanary = false;
            markAll();
        }
    }

    /** In a list of those that are tracked. */
    static final class Listed {
        final Tracked tracked;
        volatile Listed older;

        Listed(Tracked tracked, Listed older) {
            this.tracked = tracked;
            this.older = older;
        }
    }

    private static volatile Listed newest;
    private static volatile boolean hasCanary;
    /** It is cleared by the first collection after the maps were last marked. */
    private static volatile WeakReference<Object> sinceMarked = new WeakReference<>(null);

    private final long count = Memory.field(WeakHashMap.class, "size");
    private final Object maskedNull = Memory.constant(WeakHashMap.class, "NULL_KEY");

    WeakMaps() {
        super("java.util.WeakHashMap", "java.util.WeakHashMap$Entry", "referent", "value");
    }

    /** There may have been a collection. Any thread may call it. */
    public static void check() {
        if (newest != null && sinceMarked.get() == null) markAll();
    }

    private static void markAll() {
        WeakReference<Object> sinceNow = new WeakReference<>(new Object());
        boolean isAnyAlive = false;
        for (Listed listed = newest; listed != null; listed = listed.older) {
            while (listed.older != null && listed.older.tracked.get() == null) listed.older = listed.older.older;
            Object map = listed.tracked.get();
            isAnyAlive |= map != null;
            if (map != null && ((WeakMaps) listed.tracked.layout.reader).hasCleared(map)) Dirty.mark(map);
        }
        // Only now, so that no other thread goes on in the belief that the marks have been made.
        sinceMarked = sinceNow;
        if (isAnyAlive) keepCanary();
    }

    private static void keepCanary() {
        if (!hasCanary) new Canary();
        hasCanary = true;
    }

    private boolean hasCleared(Object map) {
        for (Object head : bins(map)) {
            int left = size(map);
            for (Object node = head; node != null && left-- >= 0; node = next(node)) {
                if (referent(node) == null) return true;
            }
        }
        return false;
    }

    @Override
    Tracked track(Object map, long id, Layout layout) {
        Tracked tracked = super.track(map, id, layout);
        newest = new Listed(tracked, newest);
        keepCanary();
        return tracked;
    }

    @Override int size(Object map) { return RAW.getInt(map, count); }
    @Override int rank(int index, int length) { return length - 1 - index; }
    @Override boolean isGone(Object node, Object key) { return key == null && referent(node) == null; }

    private static Object referent(Object node) {
        return ((WeakReference<?>) node).get();
    }

    @Override
    Object key(Object node) {
        Object key = referent(node);
        return key == maskedNull ? null : key;
    }

    @Override
    int pushBin(Tracked tracked, Object[] bins, int index, int rank, int count) {
        for (Object node = bins[index]; node != null; node = next(node)) {
            Object key = key(node);
            if (!isGone(node, key)) count = push(tracked, rank, key, value(node), count);
        }
        return count;
    }
}
