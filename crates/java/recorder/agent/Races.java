package java.wavestep;

import java.util.ArrayList;

/**
 * Two threads that change a collection with no lock leave it holding what neither reported. It is then read again.
 * A large one that keeps racing is unknown meanwhile, so that the readings take a bounded share of the recording.
 */
public final class Races {
    /** How many words the readings may take before they have to wait for the rest of the recording. */
    private static final long FREE_WORDS = 1 << 22;
    /** For each word that a reading takes, the recording must have had this many. */
    private static final int SHARE = 4;

    /** For the holder of the {@link Gate}, as all but the hooks is. */
    private static final ArrayList<TrackedCollection> WAITING = new ArrayList<>();
    private static long spent;

    private Races() {}

    /** A thread begins a change that no other may overlap. */
    public static void entering(Object collection) {
        Tracked found = Heap.ofChanging(collection);
        if (!(found instanceof TrackedCollection)) return;
        TrackedCollection tracked = (TrackedCollection) found;
        Thread other = tracked.changer;
        if (other == Thread.currentThread()) {
            tracked.changerDepth++;
            return;
        }
        if (other != null) tracked.hasRaced = true;
        tracked.changerDepth = 1;
        tracked.changer = Thread.currentThread();
    }

    public static void leaving(Object collection) {
        Tracked found = Heap.ofChanging(collection);
        if (!(found instanceof TrackedCollection)) return;
        TrackedCollection tracked = (TrackedCollection) found;
        if (tracked.changer != Thread.currentThread()) {
            // This tells the other thread too.
            tracked.changer = null;
            tracked.hasRaced = true;
        } else if (--tracked.changerDepth == 0) {
            tracked.changer = null;
        }
        if (tracked.hasRaced || tracked.isTorn) Changes.report(Changes.RACED, collection, 0, 0, null, null);
    }

    static void reread(TrackedCollection tracked) {
        tracked.hasRaced = false;
        if (spent * SHARE <= FREE_WORDS + Ring.written) {
            long start = Ring.written;
            Heap.refresh(tracked);
            spent += Ring.written - start;
            if (!tracked.isTorn) return;
        }
        Heap.hide(tracked, Tracked.HIDDEN);
        tracked.isTorn = true;
        for (int i = WAITING.size() - 1; i >= 0; i--) {
            if (WAITING.get(i) == tracked) return;
            if (!WAITING.get(i).isTorn || WAITING.get(i).get() == null) WAITING.remove(i);
        }
        WAITING.add(tracked);
    }

    /** A thread is ending, and with it perhaps a race. */
    static void settle(ThreadState state) {
        for (int i = WAITING.size() - 1; i >= 0; i--) {
            TrackedCollection tracked = WAITING.get(i);
            if (tracked.writer != state) continue;
            WAITING.remove(i);
            if (tracked.isTorn) Heap.refresh(tracked);
        }
    }
}
