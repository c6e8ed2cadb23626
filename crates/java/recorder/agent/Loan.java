package java.wavestep;

import jdk.internal.vm.annotation.DontInline;

/**
 * An array or a collection that unrecorded code is free to change. It is read again when that code is done,
 * or throws. If that code calls back first, a small one is read again and a large one is unknown meanwhile.
 * For the holder of the {@link Gate}.
 */
final class Loan {
    private static final int LARGEST_SHOWN_MEANWHILE = 128;
    /** How many elements, in all, of arrays that unrecorded code has kept are read again after calls into it. */
    private static final int MOST_SHARED_ELEMENTS = 4096;

    /** Arrays that unrecorded code has kept, newest first. */
    static Loan shared;

    private final Tracked tracked;
    /** A hash of the name and descriptor of the method called. */
    private final int callee;
    private final int depth;
    private Loan older;

    private Loan(Tracked tracked, int callee, int depth, Loan older) {
        this.tracked = tracked;
        this.callee = callee;
        this.depth = depth;
        this.older = older;
    }

    static void lend(Strand strand, Tracked tracked, int callee) {
        strand.loans = new Loan(tracked, callee, strand.depth, strand.loans);
    }

    /** The method called has turned out to be rewritten, so it reports its own writes. */
    static void cancel(Strand strand, int callee) {
        while (strand.loans != null && strand.loans.callee == callee && strand.loans.depth == strand.depth) {
            strand.loans = strand.loans.older;
        }
    }

    /** Ends the newest loan of an object, and tells whether there was one. */
    static boolean end(Strand strand, Tracked tracked) {
        for (Loan loan = strand.loans, newer = null; loan != null && loan.depth >= strand.depth; loan = loan.older) {
            if (loan.tracked == tracked) {
                if (newer == null) strand.loans = loan.older;
                else newer.older = loan.older;
                return true;
            }
            newer = loan;
        }
        return false;
    }

    static void reclaim(Strand strand, Tracked tracked, Object array, boolean kept) {
        if (!end(strand, tracked)) return;
        reread(array);
        if (kept) share(tracked);
    }

    static void rereadUnlessLent(Strand strand, Tracked tracked, Object array) {
        for (Loan loan = strand.loans; loan != null && loan.depth == strand.depth; loan = loan.older) {
            if (loan.tracked == tracked) return;
        }
        reread(array);
    }

    /** Unrecorded code is calling back. */
    @DontInline
    static void interrupt(Strand strand) {
        cancel(strand, Wire.ANY_CALLEE);
        for (Loan loan = strand.loans; loan != null && loan.depth == strand.depth; loan = loan.older) {
            Object object = loan.tracked.get();
            if (object == null || loan.tracked.size < 0) continue;
            if (loan.tracked.size <= LARGEST_SHOWN_MEANWHILE) Heap.refreshIfChanged(loan.tracked, object);
            else Heap.hide(loan.tracked, Tracked.HIDDEN);
        }
    }

    /** Ends the loans that an exception left open in frames at this depth or deeper. */
    @DontInline
    static void settle(Strand strand, int depth) {
        for (; strand.loans != null && strand.loans.depth >= depth; strand.loans = strand.loans.older) {
            reread(strand.loans.tracked.get());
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

    /** Unrecorded code may keep this array. The oldest such arrays are given up, to bound the work. */
    static void share(Tracked tracked) {
        Object array = tracked.get();
        if (tracked.size == Tracked.ABANDONED || array == null) return;
        if (tracked.layout.reader.size(array) > MOST_SHARED_ELEMENTS) {
            Heap.hide(tracked, Tracked.ABANDONED);
            return;
        }
        Loan kept = shared = new Loan(tracked, 0, 0, shared);
        int elements = tracked.layout.reader.size(array);
        for (Loan loan = kept.older; loan != null; loan = loan.older) {
            Object other = loan.tracked.get();
            if (other == null || other == array) continue;
            elements += 16 + loan.tracked.layout.reader.size(other);
            if (elements > MOST_SHARED_ELEMENTS) Heap.hide(loan.tracked, Tracked.ABANDONED);
            else kept = kept.older = loan;
        }
        kept.older = null;
    }

    @DontInline
    static void rereadShared() {
        for (Loan loan = shared; loan != null; loan = loan.older) reread(loan.tracked.get(), 0);
    }
}
