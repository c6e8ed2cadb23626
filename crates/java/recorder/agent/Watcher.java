package java.wavestep;

import static java.wavestep.Memory.RAW;

import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;

/**
 * The agent's own thread. No hook sees a thread block on a lock inside library code, so this one looks now and then
 * for a thread that stays blocked with no reason in the recording, and then asks the JVM through {@link Sightings}.
 */
final class Watcher extends Thread {
    private static final int POLL_MILLIS = 25;
    /** While the same threads stay blocked, the polls between two looks double up to this many. */
    private static final int MOST_POLLS_BETWEEN_LOOKS = 64;
    /** A bit of a thread's status, as JVM TI defines it. */
    private static final int BLOCKED_ON_MONITOR_ENTER = 0x400;

    static final class Watched {
        final ThreadState state;
        Watched next;

        Watched(ThreadState state, Watched next) {
            this.state = state;
            this.next = next;
        }
    }

    /** The holder of the gate adds at the head, and the watcher removes behind it. */
    static volatile Watched threads;

    /** A subclass of {@code Thread} may have overridden the methods that read these. */
    private long holderField;
    private long statusField;
    private long ownerField;

    private Watcher(ThreadGroup group) {
        super(group, "wavestep watcher");
    }

    /** It joins the JVM's own threads, where a program that counts its threads does not find it. */
    static void begin() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) group = group.getParent();
        Watcher watcher = new Watcher(group);
        watcher.setDaemon(true);
        watcher.start();
    }

    static void watch(ThreadState state) {
        threads = new Watched(state, threads);
    }

    @Override
    public void run() {
        try {
            while (threads == null) pause();
            holderField = RAW.offset(Thread.class, "holder");
            statusField = Memory.field(holderField < 0 ? "java.lang.Thread" : "java.lang.Thread$FieldHolder", "threadStatus");
            ownerField = Memory.field(AbstractOwnableSynchronizer.class, "exclusiveOwnerThread");
            poll();
        } catch (LinkageError | RuntimeException unavailable) {
            // This JVM has no management module, or forbids its use. Those states stay unknown.
        }
    }

    private void poll() {
        Sightings sightings = null;
        long lastBlocked = 0;
        int interval = 1;
        for (int pollsLeft = 0; true; pause()) {
            try {
                long blocked = digestOfBlocked();
                if (blocked != lastBlocked) {
                    lastBlocked = blocked;
                    interval = 1;
                    pollsLeft = 2;
                }
                boolean hasSubject = blocked != 0 || sightings != null && sightings.hasAny();
                if (!hasSubject || pollsLeft-- > 0) continue;
                if (sightings == null) sightings = new Sightings();
                if (!sightings.look()) return;
                pollsLeft = interval = Math.min(2 * interval, MOST_POLLS_BETWEEN_LOOKS);
            } catch (OutOfMemoryError exhausted) {
                // The program may yet recover.
            }
        }
    }

    /** A hash of the threads that are blocked with no reason in the recording, or 0 if there are none. */
    private long digestOfBlocked() {
        long digest = 0;
        for (Watched watched = threads, kept = null; watched != null; watched = watched.next) {
            ThreadState state = watched.state;
            Thread thread = (Thread) state.get();
            boolean hasEnded = thread == null || state.id < 0;
            if (hasEnded && kept != null) kept.next = watched.next;
            else kept = watched;
            if (hasEnded || state.isQueued || state.holds != null && state.holds.isKnownToBeBlocked) continue;
            if (isBlocked(thread)) digest = 31 * digest + state.id + 1;
        }
        return digest;
    }

    private boolean isBlocked(Thread thread) {
        int status = RAW.getInt(holderField < 0 ? thread : RAW.getObject(thread, holderField), statusField);
        if ((status & BLOCKED_ON_MONITOR_ENTER) != 0) return true;
        Object blocker = LockSupport.getBlocker(thread);
        return blocker instanceof AbstractOwnableSynchronizer && RAW.getObject(blocker, ownerField) != null;
    }

    private static void pause() {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException | OutOfMemoryError ignored) {
            // Some programs interrupt every thread that there is.
        }
    }
}
