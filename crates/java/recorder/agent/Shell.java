package java.wavestep;

import static java.wavestep.Wire.*;

import jdk.internal.vm.annotation.DontInline;

/**
 * The program's subclass of a collection is recorded as two objects: the collection, and a shell that stands
 * for it and has the subclass's own fields.
 */
final class Shell {
    private Shell() {}

    /** For the holder of the {@link Gate}. */
    static void snapshot(Tracked tracked, Object object) {
        Layout shell = tracked.layout.shell;
        Ring.put(BEGIN);
        Ring.put(Ring.word(PUSH | OBJECT, 0), tracked.id());
        shell.reader.pushCells(object);
        if (Heap.isLost(tracked)) return;
        Heap.aimAt(tracked.shownId);
        Ring.put(Ring.word(SNAPSHOT | shell.type << 8, 0));
    }

    /** A field is about to get these bits, or if the head has no tag this reference. */
    @DontInline
    static void field(Tracked tracked, int head, long bits, Object reference) {
        ThreadState state = Gate.enter();
        if (state == null) return;
        try {
            Tracked referent = Heap.prepare(reference);
            Heap.aimAt(tracked.shownId);
            if ((head & TAG_MASK) == 0) Heap.value(head, reference, referent);
            else Heap.primitive(head & ~TAG_MASK, head & TAG_MASK, bits);
        } finally {
            state.busy = false;
        }
    }
}
