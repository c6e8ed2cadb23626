package java.wavestep;

import static java.wavestep.Memory.RAW;

import jdk.internal.vm.annotation.DontInline;

/**
 * The hooks for taking and releasing locks: in rewritten code for monitors, and patched into the JDK's own locks.
 * A release is told before it is made, and a taking after. So the recording never has two holders of one monitor.
 */
public final class Locks {
    /** What is done to a thread's {@link Holds}. */
    private static final int WANT_FOR_BLOCK = 0;
    private static final int WANT_FOR_METHOD = 1;
    private static final int TAKE_FOR_BLOCK = 2;
    private static final int TAKE = 3;
    private static final int RELEASE_MONITOR = 4;
    private static final int RELEASE_LOCK = 5;
    private static final int SUSPEND = 6;
    private static final int RESUME = 7;
    private static final int NAME = 8;

    private Locks() {}

    /** The frame at this depth is about to enter a synchronized block. */
    @DontInline
    public static void enteringBlock(Object lock, int depth) {
        if (lock != null && depth >= 0) change(WANT_FOR_BLOCK, lock, null, depth);
    }

    @DontInline
    public static void enteredBlock(int depth) {
        if (depth >= 0) change(TAKE_FOR_BLOCK, null, null, depth);
    }

    /** It is about to call a method that is synchronized in this class. A subclass may have overridden that. */
    public static void callingMethod(Object receiver, Object declarer, int depth) {
        if (receiver != null && receiver.getClass() == declarer) callingMethod(receiver, depth);
    }

    @DontInline
    public static void callingMethod(Object lock, int depth) {
        if (depth >= 0) change(WANT_FOR_METHOD, lock, null, depth + 1);
    }

    @DontInline
    public static void enteredMethod(Object lock, int depth) {
        if (depth >= 0) change(TAKE, lock, null, depth);
    }

    @DontInline
    public static void leavingMonitor(int depth) {
        if (depth >= 0) change(RELEASE_MONITOR, null, null, depth);
    }

    /** The thread is about to take one of the JDK's locks. Only those that the program holds are followed. */
    public static void locking(Object lock, Object key, int isShared) {
        ThreadState state = Threads.ofProgram();
        if (state == null || Heap.of(lock) == null && Threads.NAMES.find(key) == null) return;
        state.lockKey = key;
        state.lock = lock;
        state.lockMode = isShared != 0 ? Holds.SHARED : Holds.EXCLUSIVE;
    }

    public static void locked(int hasIt, Object key) {
        ThreadState state = Threads.ofProgram();
        if (state == null || state.lockKey != key) return;
        if (hasIt != 0) changeInJdk(TAKE, key, state.lock, state.lockMode);
        state.lockKey = null;
        state.lock = null;
    }

    public static void unlocking(Object key, int isShared) {
        ThreadState state = Threads.ofProgram();
        if (state == null || state.holds == null || state.holds.find(key) == null) return;
        changeInJdk(RELEASE_LOCK, key, null, isShared != 0 ? Holds.SHARED : Holds.EXCLUSIVE);
    }

    /** A read-write lock is handing out one of its two locks, which know nothing of it but its synchronizer. */
    public static void dividing(Object lock, Object key) {
        if (Threads.ofProgram() == null || Threads.NAMES.find(key) != null || Heap.of(lock) == null) return;
        changeInJdk(NAME, key, lock, 0);
    }

    /** The thread is about to await a condition of the lock that has this synchronizer, and later to take it again. */
    public static void awaiting(Object key) {
        ThreadState state = Threads.ofProgram();
        Holds.Entry hold = state == null || state.holds == null ? null : state.holds.find(key);
        if (hold == null) return;
        state.lockKey = key;
        state.lock = hold.shown;
        state.lockMode = Holds.EXCLUSIVE;
        changeInJdk(SUSPEND, key, null, 0);
    }

    public static void awaited(Object key) {
        ThreadState state = Threads.ofProgram();
        if (state == null || state.lockKey != key) return;
        state.lockKey = null;
        state.lock = null;
        changeInJdk(RESUME, null, null, 0);
    }

    /** An exception has reached a frame of the thread, which is inside the gate, or has left one. */
    static void unwound(ThreadState state) {
        state.lockKey = null;
        state.lock = null;
        state.isWaiting = false;
        if (state.holds != null) state.holds.unwind(state.depth);
    }

    /** An error that came out of the middle of a lock's method would leave the lock held for ever. */
    @DontInline
    private static void changeInJdk(int change, Object key, Object shown, int depth) {
        try {
            change(change, key, shown, depth);
        } catch (StackOverflowError exhausted) {
            // The program meets it in its own time.
        }
    }

    /** Each caller passes a constant, so the JIT keeps only one case. */
    private static void change(int change, Object key, Object shown, int depth) {
        ThreadState state = Gate.enter();
        if (state == null) return;
        try {
            Holds holds = Holds.of(state);
            if (change == WANT_FOR_BLOCK) holds.wantMonitor(key, depth, true);
            else if (change == WANT_FOR_METHOD) holds.wantMonitor(key, depth, false);
            else if (change == TAKE_FOR_BLOCK) holds.tookForBlock();
            else if (change == TAKE) holds.take(key, shown, depth);
            else if (change == RELEASE_MONITOR) holds.releaseMonitor(depth);
            else if (change == RELEASE_LOCK) holds.releaseLock(key, depth);
            else if (change == SUSPEND) holds.suspend(key);
            else if (change == RESUME) holds.resume();
            else Threads.idOf(key, shown);
            RAW.storeFence();
        } catch (OutOfMemoryError exhausted) {
            // The lock goes untold.
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            state.busy = false;
        }
    }
}
