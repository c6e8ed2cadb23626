package java.wavestep;

import jdk.internal.vm.annotation.DontInline;

/** The hooks where rewritten code meets code that is not: around a call into it, and in a method that it calls. */
public final class Calls {
    /** A library's own buffer, which it passes to callbacks and fills again between them. */
    private static final class Buffer extends WeakTable.Note {
        /** How many callbacks have it now. */
        int borrowers;

        Buffer(Object array) {
            super(array);
        }
    }

    private static final WeakTable<Buffer> BUFFERS = new WeakTable<>();

    private Calls() {}

    /** An object is about to go to code that may change it unseen, if it turns out to be an array. */
    public static void exposeArray(Object object, int callee) {
        if (Changes.isArray(object)) Changes.expose(object, callee);
    }

    /** That code has returned. With {@code kept} set, it may go on changing the array in later calls. */
    public static void endExposure(Object object, int kept) {
        if (Changes.isArray(object)) reread(object, true, kept != 0);
    }

    /** A method has begun with this array. Unless rewritten code exposed it, the caller may have changed it unseen. */
    public static void given(Object array) {
        reread(array, false, false);
    }

    @DontInline
    private static void reread(Object array, boolean endsExposure, boolean kept) {
        Tracked tracked = Heap.of(array);
        ThreadState state = tracked == null ? null : Gate.enter();
        if (state == null) return;
        try {
            if (endsExposure) Exposure.endAndReread(state, tracked, array, kept);
            else Exposure.rereadUnlessExposed(state, tracked, array);
        } catch (RuntimeException | OutOfMemoryError unreadable) {
            Heap.hide(tracked, Tracked.HIDDEN);
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            state.busy = false;
        }
    }

    /** A method that takes part of a buffer has begun. One that the program has never held is the caller's own. */
    @DontInline
    public static void borrowed(Object array) {
        ThreadState state = array == null ? null : Gate.enter();
        if (state == null) return;
        try {
            Buffer buffer = BUFFERS.find(array);
            if (buffer == null && Heap.of(array) == null) BUFFERS.add(buffer = new Buffer(array));
            if (buffer != null) buffer.borrowers++;
        } catch (OutOfMemoryError exhausted) {
            // The program meets the shortage in its own time.
        } finally {
            state.busy = false;
        }
    }

    /** That method is about to return, and from then on nothing reports what goes into the buffer. */
    @DontInline
    public static void givingBack(Object array) {
        Buffer buffer = array == null ? null : BUFFERS.find(array);
        ThreadState state = buffer == null ? null : Gate.enter();
        if (state == null) return;
        try {
            Tracked tracked = --buffer.borrowers > 0 ? null : Heap.of(array);
            if (tracked != null) Heap.hide(tracked, Tracked.HIDDEN);
        } finally {
            state.busy = false;
        }
    }

    /** A method that takes arrays has begun, so those exposed to a method of its name and descriptor are safe. */
    public static void received(int callee) {
        ThreadState state = ThreadState.existing();
        if (state != null && state.exposures != null) Exposure.cancel(state, callee);
    }

    /** Rewritten code is about to return an array. */
    public static void returning(Object array) {
        ThreadState state = ThreadState.existing();
        if (state != null) state.returnedArray = System.identityHashCode(array);
    }

    /** A call has returned an array. Unless rewritten code returned it, the callee may change it later. */
    public static void obtained(Object array) {
        ThreadState state = array == null ? null : Gate.enter();
        if (state == null) return;
        try {
            Tracked tracked = state.returnedArray == System.identityHashCode(array) ? null : Heap.prepare(array);
            if (tracked != null) Exposure.share(tracked);
        } finally {
            state.busy = false;
        }
    }

    /** A call into code that may have kept an array has returned. */
    public static void returned() {
        ThreadState state = Exposure.shared == null ? null : Gate.enter();
        if (state == null) return;
        try {
            Exposure.rereadShared();
        } finally {
            state.busy = false;
        }
    }

    /** A method that is too large to report its writes has ended. The head names the statics that it writes. */
    public static void ranUnseen(int head) {
        ThreadState state = Gate.enter();
        if (state == null) return;
        try {
            Ring.put(head);
            Heap.refreshAll();
        } finally {
            state.busy = false;
        }
    }
}
