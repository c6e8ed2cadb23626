package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import jdk.internal.vm.annotation.DontInline;

/**
 * Lets one thread at a time into the agent, so that events have one order, which agrees with all the
 * program's own synchronisation.
 *
 * <p>A thread is inside while it is the holder and its state is busy. The holder sets busy and then checks
 * that it still holds; a taker clears the holder and then waits for busy to clear. Each needs a fence
 * between its two steps. A thread that has run alone for a while is favoured: it leaves its fence out, and
 * a taker makes up for that by stopping it at a safepoint.
 *
 * <p>A caller leaves with {@code finally { state.busy = false; }}, which cannot overflow the stack.
 * Everything it did inside must end with a message, whose publication is the fence for leaving.
 */
final class Gate {
    private static final int STREAK_TO_FAVOUR = 4000;
    private static final long VIRTUAL_PAUSE_NANOS = 50_000;
    static final ThreadState NOBODY = new ThreadState(null);
    /** Stands for the writers of an object that several threads changed between two steps. */
    private static final ThreadState SEVERAL = new ThreadState(null);
    private static final Object TAKING = new Object();
    private static final Object PAUSING = new Object();
    private static final Class<?> VIRTUAL_THREAD = virtualThreadClass();

    static volatile ThreadState holder = NOBODY;
    static volatile ThreadState favoured = NOBODY;
    /** The favoured thread, unless an object is {@link Dirty}. */
    static volatile ThreadState quick = NOBODY;
    private static volatile boolean closed;
    /** Written only for the fence that a volatile write is. */
    private static volatile int fence;
    /** The latest holder, who may still be inside. */
    private static ThreadState previous = NOBODY;
    /** Whose events the reader takes the next ones to be. */
    static ThreadState announced;
    /** How many threads have been given a number. */
    static int threads;

    private Gate() {}

    /** Returns the current thread's state, now inside; or null if nothing is to be recorded. */
    static ThreadState enter() {
        ThreadState state = favoured;
        if (state.thread == Thread.currentThread() && !state.busy) {
            state.busy = true;
            if (favoured == state) return state;
            state.busy = false;
        }
        return enterSlowly(true);
    }

    /**
     * As {@link #enter}, and the ring has room for a short message; but it also returns null if that takes more
     * than a few instructions. With no call in it, the JIT keeps everything in registers.
     */
    static ThreadState enterQuickly() {
        ThreadState state = quick;
        if (state.thread != Thread.currentThread() || state.busy) return null;
        state.busy = true;
        if (quick == state && Ring.written + Ring.SHORT_WORDS <= Ring.limit) return state;
        state.busy = false;
        return null;
    }

    /** As {@link #enter}, before a step or a write. What unrecorded code has changed is sent first. */
    static ThreadState enterCurrent() {
        ThreadState state = enter();
        if (state == null) return null;
        boolean inside = false;
        try {
            Dirty.flush(state);
            if (favoured == state && quick != state && Audit.INTERVAL == 0) {
                quick = state;
                if (Dirty.any || favoured != state) quick = NOBODY;
            }
            inside = true;
            return state;
        } finally {
            if (!inside) state.busy = false;
        }
    }

    /** Makes the next step come through {@link #enterCurrent}. Any thread may call it. */
    static void slowDown() {
        quick = NOBODY;
    }

    /** As {@link #enter}. With {@code forEvents} false the thread only asks questions, and goes unannounced. */
    @DontInline
    static ThreadState enterSlowly(boolean forEvents) {
        if (closed) return null;
        ThreadState state;
        try {
            state = ThreadState.current();
        } catch (OutOfMemoryError exhausted) {
            return null;
        }
        if (state.busy) return null;
        // A shutdown hook must find the recording over, or it would be held as the stopped threads are.
        if (Ring.Mapped.DEBUGGING && state.depth == 0 && Ring.obey()) return null;
        boolean inside = false;
        try {
            state.busy = holder == state;
            fence = 0;
            if (!state.busy || holder != state) {
                state.busy = false;
                state.isQueued = true;
                take(state);
                state.isQueued = false;
            }
            if (forEvents) {
                if (announced != state) announce(state, state.thread);
                if (state.hasUntoldRun) Tasks.tellRun(state);
                if (++state.streak >= STREAK_TO_FAVOUR && !closed && canBeStopped(state.thread)) favoured = state;
            }
            inside = true;
            return state;
        } catch (StackOverflowError inJdk) {
            state.isQueued = false;
            throw Stack.overflow();
        } finally {
            if (!inside) state.busy = false;
        }
    }

    /** Whether only one thread has done anything that is recorded. */
    static boolean isAlone() {
        return threads <= 1;
    }

    /** Whether an object with this identity hash is one whose monitor the agent itself uses. */
    static boolean isOwnLock(int identityHash) {
        for (Object lock : new Object[] {TAKING, PAUSING, Mailbox.SENDING}) {
            if (identityHash == System.identityHashCode(lock)) return true;
        }
        return false;
    }

    static boolean isInside() {
        ThreadState state = ThreadState.existing();
        return !closed && state != null && state.busy;
    }

    private static void take(ThreadState state) {
        synchronized (TAKING) {
            ThreadState old = previous;
            // Threads that compete take turns of about one pause, so that switches stay rare.
            if (old.busy) pause();
            holder = NOBODY;
            awaitLeaving(old);
            if (favoured == old && old != NOBODY) {
                favoured = NOBODY;
                quick = NOBODY;
                old.streak = -1;
            }
            // The mark stays if an overflow cuts this short, so that the next taker does it again.
            if (old.streak < 0) stopOnce(old.thread, state);
            awaitLeaving(old);
            old.thread = null;
            old.streak = 0;
            countStores(old, state);
            state.thread = Thread.currentThread();
            state.busy = true;
            previous = state;
            holder = state;
        }
    }

    /** Reading an object again before a reported store has been made would undo that store in the recording. */
    private static void countStores(ThreadState leaving, ThreadState entering) {
        Tracked stored = Heap.latest();
        if (leaving.storedAt == Ring.written && leaving.storing == null && stored != null) {
            Dirty.countStore(stored, 1);
            leaving.storing = stored;
        }
        leaving.storedAt = -1;
        if (entering.storing != null) Dirty.countStore(entering.storing, -1);
        entering.storing = null;
    }

    private static void awaitLeaving(ThreadState state) {
        for (int tries = 0; state.busy; tries++) {
            if (tries < 20) spin();
            else pause();
            RAW.loadFence();
        }
        RAW.loadFence();
    }

    /** Brings a thread to a safepoint, which is where the JVM reads its stack. */
    private static void stopOnce(Thread thread, ThreadState taker) {
        taker.muted++;
        try {
            if (thread != null) thread.getStackTrace();
        } catch (OutOfMemoryError | SecurityException refused) {
            pause();
        } finally {
            taker.muted--;
        }
    }

    /** A program's own subclass could override {@code getStackTrace}. */
    private static boolean canBeStopped(Thread thread) {
        return !isVirtual(thread) && thread.getClass().getClassLoader() == null;
    }

    /** The next events are the doing of this thread, which need not be the holder, or with null of several. */
    static void speakFor(Thread thread) {
        if (thread != null && announced != null && announced.get() == thread) return;
        ThreadState state = thread == null ? SEVERAL : ThreadState.of(thread);
        if (announced != state) announce(state, thread);
    }

    private static void announce(ThreadState state, Thread thread) {
        if (announced != null) Threads.leaving(announced);
        boolean isNew = state.id < 0;
        if (isNew) state.id = threads++;
        Ring.put(Ring.word(SWITCH, state.id));
        noteName(state, thread == null ? "(several threads)" : thread.getName());
        announced = state;
        if (isNew && thread != null) Threads.appeared(state, thread);
    }

    static void noteName(ThreadState state, String name) {
        if (name != state.name) Ring.text(NAME_THREAD, name);
        state.name = name;
    }

    /** The thread inside is ending. Should it do more after all, that counts as a new thread's doing. */
    static void retire(ThreadState state) {
        if (state.holds != null) state.holds.abandon();
        state.holds = null;
        state.id = -1;
        state.name = null;
        state.depth = 0;
        announced = null;
        favoured = NOBODY;
        quick = NOBODY;
        holder = NOBODY;
        state.thread = null;
        Ring.put(END_THREAD);
    }

    /** Ends the recording. False if it had ended already. */
    static boolean close() {
        synchronized (PAUSING) {
            boolean wasOpen = !closed;
            closed = true;
            favoured = NOBODY;
            quick = NOBODY;
            return wasOpen;
        }
    }

    /** Waits for the shortest while. A virtual thread must not yield, since that would unmount it. */
    static void spin() {
        if (!isVirtual(Thread.currentThread())) Thread.yield();
    }

    /** Waits about a millisecond, leaving the thread's interrupt and its parking permit as they were. */
    static void pause() {
        Thread thread = Thread.currentThread();
        if (isVirtual(thread)) {
            RAW.park(VIRTUAL_PAUSE_NANOS);
            return;
        }
        try {
            synchronized (PAUSING) {
                PAUSING.wait(1);
            }
        } catch (InterruptedException pending) {
            sleepThrough(thread);
        }
    }

    private static void sleepThrough(Thread interrupted) {
        try {
            Thread.sleep(1);
        } catch (InterruptedException again) {
            // Restored below, with the first.
        } finally {
            RAW.interrupt(interrupted);
        }
    }

    static boolean isVirtual(Thread thread) {
        return thread.getClass() == VIRTUAL_THREAD;
    }

    private static Class<?> virtualThreadClass() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException beforeJava19) {
            return null;
        }
    }
}
