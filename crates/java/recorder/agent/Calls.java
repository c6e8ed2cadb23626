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
    public static void lendArray(Object object, int callee) {
        if (Changes.isArray(object)) Changes.lend(object, callee);
    }

    /** That code has returned. With {@code kept} set, it may go on changing the array in later calls. */
    public static void reclaim(Object object, int kept) {
        if (Changes.isArray(object)) reread(object, true, kept != 0);
    }

    /** A method has begun with this array. Unless rewritten code lent it, the caller may have changed it unseen. */
    public static void given(Object array) {
        reread(array, false, false);
    }

    @DontInline
    private static void reread(Object array, boolean isReclaimed, boolean kept) {
        Tracked tracked = Heap.of(array);
        Strand strand = tracked == null ? null : Gate.enter();
        if (strand == null) return;
        try {
            if (isReclaimed) Loan.reclaim(strand, tracked, array, kept);
            else Loan.rereadUnlessLent(strand, tracked, array);
        } catch (RuntimeException | OutOfMemoryError unreadable) {
            Heap.hide(tracked, Tracked.HIDDEN);
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            strand.busy = false;
        }
    }

    /** A method that takes part of a buffer has begun. One that the program has never held is the caller's own. */
    @DontInline
    public static void borrowed(Object array) {
        Strand strand = array == null ? null : Gate.enter();
        if (strand == null) return;
        try {
            Buffer buffer = BUFFERS.find(array);
            if (buffer == null && Heap.of(array) == null) BUFFERS.add(buffer = new Buffer(array));
            if (buffer != null) buffer.borrowers++;
        } catch (OutOfMemoryError exhausted) {
            // The program meets the shortage in its own time.
        } finally {
            strand.busy = false;
        }
    }

    /** That method is about to return, and from then on nothing reports what goes into the buffer. */
    @DontInline
    public static void givingBack(Object array) {
        Buffer buffer = array == null ? null : BUFFERS.find(array);
        Strand strand = buffer == null ? null : Gate.enter();
        if (strand == null) return;
        try {
            Tracked tracked = --buffer.borrowers > 0 ? null : Heap.of(array);
            if (tracked != null) Heap.hide(tracked, Tracked.HIDDEN);
        } finally {
            strand.busy = false;
        }
    }

    /** A method that takes arrays has begun, so those lent to a method of its name and descriptor are safe. */
    public static void received(int callee) {
        Strand strand = Strand.existing();
        if (strand != null && strand.loans != null) Loan.cancel(strand, callee);
    }

    /** Rewritten code is about to return an array. */
    public static void returning(Object array) {
        Strand strand = Strand.existing();
        if (strand != null) strand.returnedArray = System.identityHashCode(array);
    }

    /** A call has returned an array. Unless rewritten code returned it, the callee may change it later. */
    public static void obtained(Object array) {
        Strand strand = array == null ? null : Gate.enter();
        if (strand == null) return;
        try {
            Tracked tracked = strand.returnedArray == System.identityHashCode(array) ? null : Heap.prepare(array);
            if (tracked != null) Loan.share(tracked);
        } finally {
            strand.busy = false;
        }
    }

    /** A call into code that may have kept an array has returned. */
    public static void returned() {
        Strand strand = Loan.shared == null ? null : Gate.enter();
        if (strand == null) return;
        try {
            Loan.rereadShared();
        } finally {
            strand.busy = false;
        }
    }

    /** A method that is too large to report its writes has ended. The head names the statics that it writes. */
    public static void ranUnseen(int head) {
        Strand strand = Gate.enter();
        if (strand == null) return;
        try {
            Ring.put(head);
            Heap.refreshAll();
        } finally {
            strand.busy = false;
        }
    }
}
