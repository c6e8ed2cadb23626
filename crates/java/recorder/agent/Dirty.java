package java.wavestep;

import static java.wavestep.Memory.RAW;

import jdk.internal.vm.annotation.DontInline;

/**
 * The objects that unrecorded code has changed since the last recorded step. Any thread may mark one, with no need
 * for the {@link Gate}. Each is read again once, before the next step or write of any thread. So a library's many
 * writes cost one reading, and the recording never has an object halfway through them.
 */
public final class Dirty {
    /** What is to be read again of one object. It is guarded by the lock. */
    static final class Marks {
        final Tracked tracked;
        Marks next;
        boolean isListed;
        boolean isWhole;
        /** For an array, pairs of a first index and an end. */
        int[] ranges;
        int rangeCount;
        /** Null if several threads wrote it. */
        Thread writer;
        /** How many writes have begun and not ended. Until they have, it is read again at every step. */
        int unfinished;

        Marks(Tracked tracked) {
            this.tracked = tracked;
        }
    }

    /** In place of a range's start, says that any of the object may have changed. */
    static final int WHOLE = -1;
    private static final int MOST_RANGES = 8;
    private static final Dirty LOCK = new Dirty();
    private static final long IS_LOCKED = Memory.field(Dirty.class, "isLocked");

    /** Whether there is anything to read again. */
    static volatile boolean any;
    /** Whether a write has gone unmarked, so that every object must be read again. */
    private static volatile boolean isAll;
    private static Marks newest;
    /** Those that the holder of the gate has taken off the list, and has yet to read. */
    private static Marks taken;
    private static final int[] TAKEN_RANGES = new int[2 * MOST_RANGES];

    /** A monitor will not do: the code that schedules virtual threads marks objects too. */
    private volatile int isLocked;

    private Dirty() {}

    /** An object may have changed. */
    @DontInline
    public static void mark(Object object) {
        Tracked tracked = Barriers.followed(object);
        if (tracked != null) mark(tracked, WHOLE, 0, 0);
    }

    /** Any object may have changed. */
    public static void markAll() {
        isAll = true;
        any = true;
        Gate.slowDown();
    }

    /** Marks a range of an array, or the whole object. {@code begun} is 1 as a write begins, and -1 as that one ends. */
    @DontInline
    static void mark(Tracked tracked, int from, int to, int begun) {
        try {
            lock();
            try {
                if (tracked.marks == null) tracked.marks = new Marks(tracked);
                Marks marks = tracked.marks;
                if (from == WHOLE) marks.isWhole = true;
                else if (!marks.isWhole) addRange(marks, from, to);
                marks.unfinished += begun;
                Thread writer = Thread.currentThread();
                if (!marks.isListed) list(marks, writer);
                else if (marks.writer != writer) marks.writer = null;
            } finally {
                LOCK.isLocked = 0;
            }
        } catch (OutOfMemoryError exhausted) {
            markAll();
        } catch (StackOverflowError inJdk) {
            isAll = true;
            any = true;
            throw Stack.overflow();
        }
    }

    /** A thread has lost the gate between reporting a store and making it (1), or has come back since (-1). */
    static void countStore(Tracked tracked, int begun) {
        lock();
        try {
            if (tracked.marks == null) tracked.marks = new Marks(tracked);
            tracked.marks.unfinished += begun;
        } catch (OutOfMemoryError exhausted) {
            isAll = true;
        } finally {
            LOCK.isLocked = 0;
        }
    }

    /** Whether a change by this thread has yet to be sent. */
    static boolean isWriter(Thread thread) {
        lock();
        Marks marks = newest;
        while (marks != null && marks.writer != thread) marks = marks.next;
        LOCK.isLocked = 0;
        return marks != null;
    }

    static boolean isPending(Marks marks) {
        lock();
        boolean isPending = marks.isListed || marks.unfinished > 0;
        LOCK.isLocked = 0;
        return isPending;
    }

    private static void lock() {
        while (!RAW.compareAndSet(LOCK, IS_LOCKED, 0, 1)) Gate.spin();
    }

    private static void list(Marks marks, Thread writer) {
        marks.next = newest;
        marks.writer = writer;
        marks.isListed = true;
        newest = marks;
        if (!any) {
            any = true;
            Gate.slowDown();
        }
    }

    private static void addRange(Marks marks, int from, int to) {
        if (marks.ranges == null) marks.ranges = new int[2 * MOST_RANGES];
        int[] ranges = marks.ranges;
        for (int i = 0; i < 2 * marks.rangeCount; i += 2) {
            if (from > ranges[i + 1] || to < ranges[i]) continue;
            if (from < ranges[i]) ranges[i] = from;
            if (to > ranges[i + 1]) ranges[i + 1] = to;
            return;
        }
        if (marks.rangeCount == MOST_RANGES) {
            marks.isWhole = true;
            return;
        }
        ranges[2 * marks.rangeCount] = from;
        ranges[2 * marks.rangeCount++ + 1] = to;
    }

    /** The object is about to be read whole. For the holder of the gate, as all that follows is. */
    static void forget(Marks marks) {
        lock();
        if (marks.unfinished <= 0) {
            marks.isWhole = false;
            marks.rangeCount = 0;
        }
        LOCK.isLocked = 0;
    }

    /** Sends what has changed. */
    static void flush(ThreadState state) {
        if (any) flushSlowly(state);
    }

    @DontInline
    private static void flushSlowly(ThreadState state) {
        boolean isDone = false;
        try {
            lock();
            any = false;
            // What an overflow left over comes first.
            if (taken == null) {
                taken = newest;
                newest = null;
            } else {
                any = true;
            }
            LOCK.isLocked = 0;
            while (taken != null) rereadNext();
            Gate.speakFor(state.thread);
            if (isAll) {
                isAll = false;
                Heap.refreshAll();
            }
            isDone = true;
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            if (!isDone) {
                isAll = true;
                any = true;
                Gate.announced = null;
                Gate.favoured = Gate.quick = Gate.NOBODY;
                state.streak = -1;
            }
        }
    }

    private static void rereadNext() {
        Marks marks = taken;
        boolean isWhole;
        int rangeCount;
        Thread writer;
        lock();
        try {
            taken = marks.next;
            isWhole = marks.isWhole;
            rangeCount = marks.rangeCount;
            writer = marks.writer;
            for (int i = 0; i < 2 * rangeCount; i++) TAKEN_RANGES[i] = marks.ranges[i];
            marks.next = null;
            marks.writer = null;
            marks.isListed = false;
            if (marks.unfinished > 0) {
                marks.isWhole = true;
                list(marks, writer);
            } else {
                marks.isWhole = false;
                marks.rangeCount = 0;
            }
        } finally {
            LOCK.isLocked = 0;
        }
        if (isWhole || rangeCount > 0) reread(marks.tracked, isWhole ? 0 : rangeCount, writer);
    }

    /** With no ranges, it reads the whole object. */
    private static void reread(Tracked tracked, int rangeCount, Thread writer) {
        Object object = tracked.get();
        if (object == null || Heap.isLost(tracked)) return;
        // An array that is unknown is being changed by a call, at whose end it is read.
        if (tracked.size == Tracked.FAR || tracked.size < 0 && object.getClass().isArray()) return;
        try {
            if (rangeCount == 0) {
                if (Heap.isUnchanged(tracked, object)) return;
                Gate.speakFor(writer);
                Heap.refreshIfChanged(tracked, object);
                return;
            }
            Gate.speakFor(writer);
            Sequence reader = (Sequence) tracked.layout.reader;
            for (int i = 0; i < 2 * rangeCount && tracked.size >= 0; i += 2) {
                int from = TAKEN_RANGES[i];
                int to = TAKEN_RANGES[i + 1];
                if (Heap.beginEdit(tracked, object, to - from)) reader.assigned(tracked, object, from, to);
            }
        } catch (RuntimeException | OutOfMemoryError unreadable) {
            Heap.hide(tracked, Tracked.HIDDEN);
        } finally {
            Reach.holder = null;
        }
    }
}
