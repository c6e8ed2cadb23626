package java.wavestep;

import static java.wavestep.Wire.*;

import jdk.internal.vm.annotation.DontInline;

/**
 * The locks that one thread holds, and the one that it is taking. For the holder of the {@link Gate}.
 *
 * <p>Telling wavestep of a lock costs more than taking it, so a thread that takes locks in a tight loop keeps
 * them to itself. They are published as soon as they matter: when another thread holds or wants the same lock, and
 * before any other thread's event. The release of a published lock is always told.
 */
final class Holds {
    /** In place of a frame's depth, for a lock that is no monitor. */
    static final int EXCLUSIVE = -1;
    static final int SHARED = -2;

    /** A lock that nobody else wants is published once in this many words of the stream, after a burst of some. */
    private static final int WORDS_PER_LOCK = 2048;
    private static final int BURST = 4096 * WORDS_PER_LOCK;
    /** How many words must have been sent before the next such lock is published. */
    private static long nextFreeAt = -BURST;

    /** The holds and wants that are published. Beyond this many they are only counted, and every lock is published. */
    private static final Entry[] LISTED = new Entry[16];
    private static int listed;
    private static int unlisted;

    static final class Entry {
        final Holds owner;
        /** A monitor's object, or a lock's synchronizer. */
        Object key;
        /** The lock that a synchronizer serves. */
        Object shown;
        /** That of the frame which took the monitor, or else {@link #EXCLUSIVE} or {@link #SHARED}. */
        int depth;
        /** 0 unless it is published. */
        long id;
        long publishedAt;
        /** Whether the thread has let go of it to wait. */
        boolean isSuspended;

        Entry(Holds owner) {
            this.owner = owner;
        }
    }

    /** In the order taken. The one at {@link #count} is the lock that is wanted, if it has a key. */
    private Entry[] stack = {new Entry(this)};
    private int count;
    /** How many words had been sent when it began to take a monitor, which it has as soon as it does anything else. */
    private long wantedAt;
    /** Whether the monitor that it wants is for a block, and not for a method. */
    private boolean wantsForBlock;
    private boolean hasSuspended;
    /** Whether the recording says both what the thread is taking and who holds that. The {@link Watcher} reads it. */
    boolean isKnownToBeBlocked;

    static Holds of(ThreadState state) {
        return state.holds != null ? state.holds : (state.holds = new Holds());
    }

    /** The thread is about to take a monitor. */
    void wantMonitor(Object lock, int depth, boolean forBlock) {
        Entry next = prepare(lock, depth);
        wantedAt = Ring.written;
        wantsForBlock = forBlock;
        if (isContended(lock)) publishWant(next);
    }

    /** The thread is about to park until it has a lock. */
    void wantLock(Object key, Object shown, int mode) {
        Entry next = prepare(key, mode);
        next.shown = shown;
        publishWant(next);
    }

    /** A block's hook may be at the head of a loop, and so run again. */
    void tookForBlock() {
        if (wantsForBlock) take(stack[count].key, null, stack[count].depth);
    }

    void take(Object key, Object shown, int depth) {
        if (count + 1 == stack.length) grow();
        boolean wasWanted = stack[count].id != 0;
        Entry hold = prepare(key, depth);
        if (shown != null) hold.shown = shown;
        count++;
        if (wasWanted || Ring.written >= nextFreeAt || isContended(key)) publishNow();
    }

    /** Lets go of the monitor that the frame at this depth took last. */
    void releaseMonitor(int depth) {
        int index = count - 1;
        while (index >= 0 && stack[index].depth < 0) index--;
        if (index >= 0 && stack[index].depth == depth) remove(index);
    }

    void releaseLock(Object key, int mode) {
        int index = count - 1;
        while (index >= 0 && (stack[index].key != key || stack[index].depth != mode)) index--;
        if (index >= 0) remove(index);
    }

    /** An exception has left the thread with this many frames, and has ended any wait. */
    void unwind(int depth) {
        dropWant();
        for (int index = count - 1; index >= 0; index--) {
            if (stack[index].depth > depth) remove(index);
            else if (stack[index].depth >= 0) break;
        }
        resume();
    }

    /** The thread is about to wait, and so to let go of this lock however often it took it. */
    void suspend(Object key) {
        for (int index = 0; index < count; index++) {
            if (stack[index].key != key) continue;
            withdraw(stack[index]);
            stack[index].isSuspended = true;
            hasSuspended = true;
        }
    }

    void resume() {
        if (!hasSuspended) return;
        hasSuspended = false;
        dropWant();
        publishHolds();
        for (int index = 0; index < count; index++) {
            if (stack[index].isSuspended) publishHold(stack[index]);
        }
    }

    /** The latest hold of this key. The thread itself may ask without the gate. */
    Entry find(Object key) {
        for (int index = count - 1; index >= 0; index--) {
            if (stack[index].key == key) return stack[index];
        }
        return null;
    }

    /** The outermost published hold, or else the want, of an object that the JVM describes so. */
    Entry find(int identityHash, String className) {
        for (int index = 0; index <= count; index++) {
            Object key = stack[index].key;
            if (stack[index].id == 0 || System.identityHashCode(key) != identityHash) continue;
            if (key.getClass().getName().equals(className)) return stack[index];
        }
        return null;
    }

    boolean isWanted(Entry hold) {
        return hold == stack[count];
    }

    /** Tells all that has been kept back. */
    void publish() {
        Entry next = stack[count];
        boolean wantsMonitor = next.key != null && next.id == 0 && wantedAt == Ring.written;
        publishHolds();
        if (wantsMonitor) publishWant(next);
    }

    /** The thread is ending, perhaps with locks that now stay held. */
    void abandon() {
        dropWant();
        publishHolds();
        for (int index = 0; index < count; index++) {
            if (stack[index].id != 0) unlist(stack[index]);
        }
    }

    void dropWant() {
        Entry next = stack[count];
        if (next.id != 0) unlist(next);
        next.key = null;
        next.shown = null;
        wantsForBlock = false;
    }

    private Entry prepare(Object key, int depth) {
        Entry next = stack[count];
        if (next.id != 0) unlist(next);
        // Storing a reference is the dearest part of this.
        if (next.key != key) next.key = key;
        next.depth = depth;
        wantsForBlock = false;
        return next;
    }

    private void remove(int index) {
        if (stack[count].key != null) dropWant();
        Entry hold = stack[index];
        if (hold.id != 0) withdraw(hold);
        hold.key = null;
        hold.shown = null;
        hold.isSuspended = false;
        if (index < --count) {
            System.arraycopy(stack, index + 1, stack, index, count - index);
            stack[count] = hold;
        }
    }

    @DontInline
    private void grow() {
        Entry[] longer = new Entry[stack.length * 2];
        for (int index = 0; index < longer.length; index++) longer[index] = index < stack.length ? stack[index] : new Entry(this);
        stack = longer;
    }

    private boolean isContended(Object key) {
        for (int index = 0; index < listed; index++) {
            if (LISTED[index].key == key && LISTED[index].owner != this) return true;
        }
        return unlisted > 0;
    }

    @DontInline
    private void publishNow() {
        nextFreeAt = Math.min(Math.max(nextFreeAt, Ring.written - BURST), Ring.written) + WORDS_PER_LOCK;
        publishHolds();
    }

    /** Those that were kept back are the latest. */
    private void publishHolds() {
        int index = count;
        while (index > 0 && stack[index - 1].id == 0) index--;
        for (; index < count; index++) {
            if (!stack[index].isSuspended) publishHold(stack[index]);
        }
    }

    private void publishHold(Entry hold) {
        hold.isSuspended = false;
        send(THREAD_TOOK, hold);
    }

    @DontInline
    private void publishWant(Entry next) {
        publishHolds();
        send(THREAD_WANTS, next);
        isKnownToBeBlocked = unlisted == 0 && isContended(next.key);
    }

    private void send(int notice, Entry hold) {
        long id = hold.depth >= 0 ? Threads.idOf(hold.key) : Threads.idOf(hold.key, hold.shown);
        Threads.tell(notice, hold.depth == SHARED ? 1 : 0, id);
        hold.id = id;
        hold.publishedAt = Ring.written;
        if (listed < LISTED.length) LISTED[listed++] = hold;
        else unlisted++;
    }

    @DontInline
    private void withdraw(Entry hold) {
        if (hold.id == 0) return;
        Threads.tell(THREAD_RELEASES, hold.depth == SHARED ? 1 : 0, hold.id);
        unlist(hold);
    }

    @DontInline
    private void unlist(Entry hold) {
        hold.id = 0;
        isKnownToBeBlocked = false;
        for (int index = 0; index < listed; index++) {
            if (LISTED[index] != hold) continue;
            LISTED[index] = LISTED[--listed];
            LISTED[listed] = null;
            return;
        }
        unlisted--;
    }
}
