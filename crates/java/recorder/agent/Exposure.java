package java.wavestep;

import jdk.internal.vm.annotation.DontInline;

/**
 * An array or a collection that unrecorded code is free to change. It is read again when that code is done,
 * or throws. If that code calls back first, a small one is read again and a large one is unknown meanwhile.
 * For the holder of the {@link Gate}.
 */
final class Exposure {
    private static final int LARGEST_SHOWN_MEANWHILE = 128;

    private final Tracked tracked;
    /** A hash of the name and descriptor of the method called. */
    private final int callee;
    private final int depth;
    private Exposure older;

    private Exposure(Tracked tracked, int callee, int depth, Exposure older) {
        this.tracked = tracked;
        this.callee = callee;
        this.depth = depth;
        this.older = older;
    }

    static void begin(ThreadState state, Tracked tracked, int callee) {
        state.exposures = new Exposure(tracked, callee, state.depth, state.exposures);
    }

    /** The method called has turned out to be rewritten, so it reports its own writes. */
    static void cancel(ThreadState state, int callee) {
        while (state.exposures != null && state.exposures.callee == callee && state.exposures.depth == state.depth) {
            state.exposures = state.exposures.older;
        }
    }

    /** Ends the newest exposure of an object, and tells whether there was one. */
    static boolean end(ThreadState state, Tracked tracked) {
        for (Exposure exposure = state.exposures, newer = null;
                exposure != null && exposure.depth >= state.depth;
                exposure = exposure.older) {
            if (exposure.tracked == tracked) {
                if (newer == null) state.exposures = exposure.older;
                else newer.older = exposure.older;
                return true;
            }
            newer = exposure;
        }
        return false;
    }

    static void endAndReread(ThreadState state, Tracked tracked, Object array) {
        if (end(state, tracked)) reread(array);
    }

    static void rereadUnlessExposed(ThreadState state, Tracked tracked, Object array) {
        for (Exposure exposure = state.exposures;
                exposure != null && exposure.depth == state.depth;
                exposure = exposure.older) {
            if (exposure.tracked == tracked) return;
        }
        reread(array);
    }

    /** Unrecorded code is calling back. */
    @DontInline
    static void interrupt(ThreadState state) {
        cancel(state, Wire.ANY_CALLEE);
        for (Exposure exposure = state.exposures;
                exposure != null && exposure.depth == state.depth;
                exposure = exposure.older) {
            Object object = exposure.tracked.get();
            if (object == null || exposure.tracked.size < 0) continue;
            if (exposure.tracked.size <= LARGEST_SHOWN_MEANWHILE) Heap.refreshIfChanged(exposure.tracked, object);
            else Heap.hide(exposure.tracked, Tracked.HIDDEN);
        }
    }

    /** Ends the exposures that an exception left open in frames at this depth or deeper. */
    @DontInline
    static void settle(ThreadState state, int depth) {
        for (; state.exposures != null && state.exposures.depth >= depth; state.exposures = state.exposures.older) {
            reread(state.exposures.tracked.get());
        }
    }

    /** Reads an object again, and with an array the arrays inside it. */
    static void reread(Object object) {
        reread(object, 3);
    }

    private static void reread(Object object, int levels) {
        Tracked tracked = Heap.isPlain(object) ? null : Heap.of(object);
        if (tracked != null) Heap.refreshIfChanged(tracked, object);
        if (levels == 0 || !(object instanceof Object[])) return;
        for (Object element : (Object[]) object) {
            if (element != null && element.getClass().isArray()) reread(element, levels - 1);
        }
    }
}
