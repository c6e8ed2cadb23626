package java.wavestep;

import static java.wavestep.Wire.*;

import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.annotation.DontInline;

/** The hooks on either side of a thread's parking, sleeping, or waiting on a monitor. */
public final class Waits {
    /** A call that may wait, such as a queue's {@code take}. Its subject says more than the condition inside it. */
    static final class Call {
        final Object subject;
        /** Whether it waits, with no time limit, for the subject to end. */
        final boolean isJoin;
        /** How many recorded frames the thread had. Those that the call runs have waits of their own. */
        final int depth;
        final Call outer;

        Call(Object subject, boolean isJoin, ThreadState state) {
            this.subject = subject;
            this.isJoin = isJoin;
            depth = state.depth;
            outer = state.waitingCall;
        }
    }

    private static final int PARK = 0;
    private static final int PARK_TIMED = 1;
    private static final int WAIT = 2;
    private static final int SLEEP = 3;

    private Waits() {}

    /** A method of this object has begun, which may wait. */
    public static void calling(Object subject) {
        enterCall(subject, false);
    }

    public static void joining(Object thread, long limit) {
        enterCall(thread, limit == 0);
    }

    private static void enterCall(Object subject, boolean isJoin) {
        ThreadState state = Threads.ofProgram();
        try {
            if (state != null) state.waitingCall = new Call(subject, isJoin, state);
        } catch (OutOfMemoryError exhausted) {
            // The wait is then told with what the JDK parks on.
        }
    }

    /** That method is ending, perhaps by an interruption. */
    public static void called(Object subject) {
        ThreadState state = Threads.ofProgram();
        if (state == null) return;
        if (state.waitingCall != null && state.waitingCall.subject == subject) state.waitingCall = state.waitingCall.outer;
        if (state.isWaiting) end(true);
    }

    public static void parking(int isTimed) {
        begin(isTimed != 0 ? PARK_TIMED : PARK, null);
    }

    /** The thread is about to call this object's {@code wait}. */
    public static void waiting(Object monitor) {
        if (monitor != null && Thread.holdsLock(monitor)) begin(WAIT, monitor);
    }

    public static void sleeping() {
        begin(SLEEP, null);
    }

    /** A park has ended. A lock that the thread let go of, to await a condition, is still to be taken again. */
    public static void unparked() {
        ThreadState state = Threads.ofProgram();
        if (state != null && state.isWaiting) end(false);
    }

    /** A sleep, or a wait on a monitor, has ended. */
    public static void woken() {
        ThreadState state = Threads.ofProgram();
        if (state != null && state.isWaiting) end(true);
    }

    @DontInline
    private static void begin(int kind, Object monitor) {
        ThreadState state = null;
        try {
            state = Threads.ofProgram() == null ? null : Gate.enter();
            if (state == null) return;
            if (state.holds != null) {
                if (monitor != null) state.holds.suspend(monitor);
                state.holds.publish();
            }
            tell(state, kind, kind == WAIT ? monitor : LockSupport.getBlocker(Thread.currentThread()));
            state.isWaiting = true;
        } catch (StackOverflowError | OutOfMemoryError exhausted) {
            // The wait goes untold. An error from here could leave the thread in a lock's queue.
        } finally {
            if (state != null) state.busy = false;
        }
    }

    private static void tell(ThreadState state, int kind, Object blocker) {
        Call call = outermostCall(state);
        if (kind == SLEEP) {
            Threads.tell(THREAD_SLEEPS, 0, 0);
        } else if (call != null && call.isJoin) {
            tellJoin((Thread) call.subject);
        } else if (call != null) {
            Threads.tell(THREAD_WAITS, 0, Threads.idOf(call.subject));
        } else if (blocker == null || blocker != state.lockKey) {
            Threads.tell(THREAD_WAITS, 0, blocker == null ? 0 : Threads.idOf(blocker));
        } else if (kind == PARK) {
            Holds.of(state).wantLock(blocker, state.lock, state.lockMode);
        } else {
            Threads.tell(THREAD_WAITS, 0, Threads.idOf(blocker, state.lock));
        }
    }

    /** Of those that the thread has begun since its innermost recorded frame. */
    private static Call outermostCall(ThreadState state) {
        Call outermost = null;
        for (Call call = state.waitingCall; call != null && call.depth == state.depth; call = call.outer) outermost = call;
        return outermost;
    }

    /** A thread gets its number at its first event, which may be yet to come. */
    private static void tellJoin(Thread joined) {
        int number = ThreadState.of(joined).id;
        if (number >= 0) Threads.tell(THREAD_JOINS, number, 0);
        else Threads.tell(THREAD_JOINS_NEW, 0, Threads.idOf(joined, joined));
    }

    @DontInline
    private static void end(boolean hasLockAgain) {
        ThreadState state = null;
        try {
            state = Gate.enter();
            if (state == null) return;
            state.isWaiting = false;
            if (state.holds != null) {
                state.holds.dropWant();
                if (hasLockAgain) state.holds.resume();
            }
            Threads.tell(THREAD_WAKES, 0, 0);
        } catch (StackOverflowError | OutOfMemoryError exhausted) {
            // The thread's next step says as much.
        } finally {
            if (state != null) state.busy = false;
        }
    }
}
