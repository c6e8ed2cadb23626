package java.wavestep;

import jdk.internal.vm.annotation.DontInline;

/** The hooks where rewritten code meets code that is not: around a call into it, and in a method that it calls. */
public final class Calls {
    private Calls() {}

    /** An object is about to go to code that may change it unseen, if it turns out to be an array. */
    public static void exposeArray(Object object, int callee) {
        if (Changes.isArray(object)) Changes.expose(object, callee);
    }

    /** That code has returned. */
    public static void endExposure(Object object) {
        if (Changes.isArray(object)) reread(object, true);
    }

    /** A method has begun with this array. Unless rewritten code exposed it, the caller may have changed it unseen. */
    public static void given(Object array) {
        reread(array, false);
    }

    @DontInline
    private static void reread(Object array, boolean endsExposure) {
        Tracked tracked = Heap.of(array);
        ThreadState state = tracked == null ? null : Gate.enter();
        if (state == null) return;
        try {
            if (endsExposure) Exposure.endAndReread(state, tracked, array);
            else Exposure.rereadUnlessExposed(state, tracked, array);
        } catch (RuntimeException | OutOfMemoryError unreadable) {
            Heap.hide(tracked, Tracked.HIDDEN);
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            state.busy = false;
        }
    }

    /** A method that takes arrays has begun, so those exposed to a method of its name and descriptor are safe. */
    public static void received(int callee) {
        ThreadState state = ThreadState.existing();
        if (state != null && state.exposures != null) Exposure.cancel(state, callee);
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
