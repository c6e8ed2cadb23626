package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Asks the JVM which threads are blocked and by whom, for the {@link Watcher}. That is true of an instant which has
 * passed, so it is told only where it must be true still: in a deadlock, while the owner's hold lasts in the
 * recording, or until the next event if there has been none since.
 */
final class Sightings {
    private static final int MOST_STAND_INS = 1024;

    private final ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    private final long idField = Memory.field(Thread.class, "tid");
    /** By label, for the locks that the agent has never met. */
    private final Map<String, Long> standIns = new HashMap<>();
    /** By the JVM's ids, the numbers given to deadlocked threads that have run no recorded code. */
    private final Map<Long, Integer> strangers = new HashMap<>();
    private boolean hasAny;
    /** What the last look found, and how many words had been sent after it. */
    private String lastFound = "";
    private long lastToldAt = -1;

    /** Whether the recording has sightings that a later look may have to take back. */
    boolean hasAny() {
        return hasAny;
    }

    /** False if the recording is over. */
    boolean look() {
        RAW.loadFence();
        long lookedAt = Ring.written;
        Map<Long, ThreadInfo> blocked = blockedThreads();
        Set<Long> deadlocked = deadlocked(blocked);
        String found = describe(blocked);
        if (found.equals(lastFound) && lookedAt == lastToldAt) return true;
        Map<Long, ThreadState> known = knownThreads();
        List<ThreadInfo> all = new ArrayList<>(blocked.values());
        ThreadState self = Gate.enterSlowly(false);
        if (self == null) return false;
        try {
            boolean isStill = Ring.written == lookedAt;
            if (Gate.announced != null && Gate.announced.holds != null) Gate.announced.holds.publish();
            Threads.tell(THREAD_LOOKED, 0, 0);
            hasAny = false;
            for (int i = 0; i < all.size(); i++) {
                ThreadInfo info = all.get(i);
                tell(info, known, deadlocked.contains(info.getThreadId()), isStill, lookedAt);
            }
            lastFound = found;
            lastToldAt = isStill ? Ring.written : -1;
            return true;
        } finally {
            self.busy = false;
        }
    }

    private void tell(ThreadInfo info, Map<Long, ThreadState> known, boolean isDeadlocked, boolean isStill, long lookedAt) {
        ThreadState waiter = known.get(info.getThreadId());
        ThreadState owner = known.get(info.getLockOwnerId());
        LockInfo lock = info.getLockInfo();
        Holds.Entry hold = entry(owner, lock);
        boolean isHeldStill = hold != null && !owner.holds.isWanted(hold) && hold.publishedAt <= lookedAt;
        if (!isDeadlocked && (waiter == null || waiter.id < 0 || !isHeldStill && !isStill)) return;
        long id = idOf(lock, hold != null ? hold : entry(waiter, lock));
        boolean isLasting = isDeadlocked || isHeldStill;
        int waiterNumber = number(waiter, info.getThreadId(), info.getThreadName());
        if (!isHeldStill && (isDeadlocked || owner != null && owner.id >= 0)) {
            int ownerNumber = number(owner, info.getLockOwnerId(), info.getLockOwnerName());
            Threads.tell(isLasting ? THREAD_SEEN_KEEPING : THREAD_SEEN_HOLDING, ownerNumber, id);
        }
        Threads.tell(isLasting ? THREAD_SEEN_STUCK : THREAD_SEEN_BLOCKED, waiterNumber, id);
        hasAny = true;
    }

    private static Holds.Entry entry(ThreadState state, LockInfo lock) {
        return state == null || state.holds == null ? null : state.holds.find(lock.getIdentityHashCode(), lock.getClassName());
    }

    private long idOf(LockInfo lock, Holds.Entry entry) {
        if (entry != null) return entry.id;
        Threads.Name name = Threads.NAMES.find(lock.getIdentityHashCode(), lock.getClassName());
        if (name != null) return name.id;
        Tracked tracked = Heap.of(lock.getIdentityHashCode(), lock.getClassName());
        if (tracked != null) return tracked.shownId;
        String label = Threads.label(lock.getClassName(), lock.getIdentityHashCode());
        if (standIns.size() > MOST_STAND_INS) standIns.clear();
        if (!standIns.containsKey(label)) standIns.put(label, Threads.standIn(label));
        return standIns.get(label);
    }

    private int number(ThreadState state, long jvmId, String name) {
        if (state != null && state.id >= 0) return state.id;
        if (!strangers.containsKey(jvmId)) {
            strangers.put(jvmId, Gate.threads++);
            Threads.tell(THREAD_SEEN, strangers.get(jvmId), 0, name);
        }
        return strangers.get(jvmId);
    }

    /** Those that wait with no time limit for a lock that has an owner, by the JVM's ids. */
    private Map<Long, ThreadInfo> blockedThreads() {
        Map<Long, ThreadInfo> blocked = new HashMap<>();
        // Asking for a frame makes the JVM stop all its threads, so that the answers are of one instant.
        for (ThreadInfo info : jvm.getThreadInfo(jvm.getAllThreadIds(), 1)) {
            if (info == null || info.getLockOwnerId() < 0 || info.getLockInfo() == null) continue;
            StackTraceElement[] frames = info.getStackTrace();
            boolean isParked = info.getThreadState() == Thread.State.WAITING && frames.length > 0 && frames[0].getMethodName().equals("park");
            boolean isInAgent = Gate.isOwnLock(info.getLockInfo().getIdentityHashCode());
            if (!isInAgent && (isParked || info.getThreadState() == Thread.State.BLOCKED)) blocked.put(info.getThreadId(), info);
        }
        return blocked;
    }

    /** The threads on a cycle of owners. */
    private static Set<Long> deadlocked(Map<Long, ThreadInfo> blocked) {
        Set<Long> deadlocked = new HashSet<>();
        Map<Long, Long> reachedFrom = new HashMap<>();
        for (Long start : blocked.keySet()) {
            Long thread = start;
            for (; blocked.containsKey(thread) && !reachedFrom.containsKey(thread); thread = blocked.get(thread).getLockOwnerId()) {
                reachedFrom.put(thread, start);
            }
            if (!start.equals(reachedFrom.get(thread))) continue;
            while (deadlocked.add(thread)) thread = blocked.get(thread).getLockOwnerId();
        }
        return deadlocked;
    }

    private static String describe(Map<Long, ThreadInfo> blocked) {
        StringBuilder text = new StringBuilder();
        for (ThreadInfo info : blocked.values()) {
            text.append(info.getThreadId()).append(' ').append(info.getLockName()).append(' ').append(info.getLockOwnerId()).append(';');
        }
        return text.toString();
    }

    private Map<Long, ThreadState> knownThreads() {
        Map<Long, ThreadState> known = new HashMap<>();
        for (Watcher.Watched watched = Watcher.threads; watched != null; watched = watched.next) {
            Object thread = watched.state.get();
            if (thread != null) known.put(RAW.getLong(thread, idField), watched.state);
        }
        return known;
    }
}
