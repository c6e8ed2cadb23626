package java.wavestep;

import static java.wavestep.Wire.*;

import jdk.internal.vm.annotation.DontInline;

/** What rewritten code calls before it writes a field or an element. Heads and order are as in {@link Hooks}. */
public final class Stores {
    private Stores() {}

    /** A field is about to be written, unless the object is null. */
    @DontInline
    public static void field(Object object, long value, int head) {
        Tracked tracked = Heap.ofChanging(object);
        if (tracked == null) return;
        if (tracked.layout.reader instanceof Fields) change(tracked, head, value);
        else if (tracked.layout.shell != null) Shell.field(tracked, head, value, null);
        if (tracked.layout.hasLibraryFields) Dirty.mark(object);
    }

    @DontInline
    public static void field(Object object, Object value, int head) {
        Tracked tracked = Heap.ofChanging(object);
        if (tracked == null) return;
        if (tracked.layout.reader instanceof Fields) change(tracked, head, value);
        else if (tracked.layout.shell != null) Shell.field(tracked, head, 0, value);
        if (tracked.layout.hasLibraryFields) Dirty.mark(object);
    }

    public static void field(Object object, int value, int head) { field(object, (long) value, head); }
    public static void field(Object object, float value, int head) { field(object, Float.floatToRawIntBits(value), head); }
    public static void field(Object object, double value, int head) { field(object, Double.doubleToRawLongBits(value), head); }

    /** An element is about to be written, unless that will throw. */
    @DontInline
    public static void element(Object array, int index, long value) {
        Tracked tracked = Heap.ofChanging(array);
        if (tracked == null || index < 0 || index >= java.lang.reflect.Array.getLength(array)) return;
        if (tracked.layout.reader instanceof Sequence) {
            change(tracked, SET | index << 8 | ((Sequence) tracked.layout.reader).tag, value);
        }
    }

    @DontInline
    public static void element(Object array, int index, Object value) {
        Tracked tracked = Heap.ofChanging(array);
        if (tracked == null || index < 0 || index >= ((Object[]) array).length) return;
        if (value == null || array.getClass().getComponentType().isInstance(value)) change(tracked, SET | index << 8, value);
    }

    public static void element(Object array, int index, int value) { element(array, index, (long) value); }
    public static void element(Object array, int index, float value) { element(array, index, Float.floatToRawIntBits(value)); }
    public static void element(Object array, int index, double value) { element(array, index, Double.doubleToRawLongBits(value)); }

    private static void change(Tracked tracked, int head, long value) {
        ThreadState state = Gate.enterCurrent();
        if (state == null) return;
        try {
            if (tracked.size < 0) return;
            Heap.aim(tracked);
            Heap.primitive(head & ~TAG_MASK, head & TAG_MASK, value);
            state.storedAt = Ring.written;
        } finally {
            state.busy = false;
        }
    }

    private static void change(Tracked tracked, int head, Object value) {
        ThreadState state = Gate.enterCurrent();
        if (state == null) return;
        try {
            if (tracked.size >= 0) Heap.change(tracked, head, value);
            state.storedAt = Ring.written;
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            state.busy = false;
        }
    }
}
