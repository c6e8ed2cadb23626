package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.lang.reflect.Array;

/** Reads what is shown as a list, and reports its changes by reading it where it is known to have changed. */
abstract class Sequence extends Reader {
    /** The tag of its elements: OBJECT, or a primitive's. */
    final int tag;

    Sequence(int tag) {
        this.tag = tag;
    }

    /** An element, when the tag is OBJECT. */
    Object element(Object list, int index) {
        throw new IllegalStateException();
    }

    /** An element, when the tag is a primitive's. */
    long bits(Object list, int index) {
        throw new IllegalStateException();
    }

    @Override
    int pushCells(Object list) {
        int size = size(list);
        for (int i = 0; i < size; i++) {
            if (tag == OBJECT) Heap.cell(element(list, i));
            else Heap.primitive(PUSH, tag, bits(list, i));
        }
        return size;
    }

    @Override
    long digest(Object list) {
        try {
            long digest = 1;
            for (int i = 0, size = size(list); i < size; i++) {
                digest = mix(digest, tag == OBJECT ? System.identityHashCode(element(list, i)) : bits(list, i));
            }
            return digest;
        } catch (RuntimeException raced) {
            return 0;
        }
    }

    /** Reports that elements came or went at an index, or at the end if it is negative. The size tells how many. */
    final void spliced(Tracked tracked, Object list, int index) {
        int size = size(list);
        int growth = size - tracked.size;
        int kept = Math.min(size, tracked.size);
        if (index < 0) index = kept;
        if (index > kept || size > MOST_CELLS || Math.abs(growth) > mostSingleChanges(size)) {
            Heap.refresh(tracked);
            return;
        }
        for (; tracked.size < size; tracked.size++) send(tracked, INSERT, list, index++);
        for (; tracked.size > size; tracked.size--) {
            Heap.aim(tracked);
            Ring.put(Ring.word(REMOVE, index + tracked.size - size - 1));
        }
    }

    /** Reports that these elements were assigned. */
    final void assigned(Tracked tracked, Object list, int from, int to) {
        if (tracked.size != size(list) || to - from > Math.max(64, tracked.size / 4)) Heap.refresh(tracked);
        else for (int i = from; i < to; i++) send(tracked, SET, list, i);
    }

    /** With more changes than this, a snapshot is cheaper. */
    int mostSingleChanges(int size) {
        return Math.max(1, size / 2);
    }

    private void send(Tracked tracked, int action, Object list, int index) {
        if (tag == OBJECT) {
            Heap.change(tracked, action | index << 8, element(list, index));
        } else {
            Heap.aim(tracked);
            Heap.primitive(action | index << 8, tag, bits(list, index));
        }
    }

    static final class OfArray extends Sequence {
        private final char letter;

        OfArray(Class<?> type) {
            super(Fields.tag(Fields.letter(type.getComponentType())));
            letter = Fields.letter(type.getComponentType());
        }

        @Override int size(Object array) { return Array.getLength(array); }
        @Override Object element(Object array, int index) { return ((Object[]) array)[index]; }

        @Override
        long bits(Object array, int index) {
            switch (letter) {
                case 'I': return ((int[]) array)[index];
                case 'B': return ((byte[]) array)[index];
                case 'C': return ((char[]) array)[index];
                case 'J': return ((long[]) array)[index];
                case 'S': return ((short[]) array)[index];
                case 'Z': return ((boolean[]) array)[index] ? 1 : 0;
                case 'F': return Float.floatToRawIntBits(((float[]) array)[index]);
                default: return Double.doubleToRawLongBits(((double[]) array)[index]);
            }
        }
    }

    /** The front of an array, and a count. */
    static final class Counted extends Sequence {
        private final long elements;
        private final long count;

        Counted(String owner, String elementsField, String countField) {
            super(OBJECT);
            elements = Memory.field(owner, elementsField);
            count = Memory.field(owner, countField);
        }

        Object[] array(Object list) { return (Object[]) RAW.getObject(list, elements); }
        @Override int size(Object list) { return RAW.getInt(list, count); }
        @Override Object element(Object list, int index) { return array(list)[index]; }
    }

    static final class Deque extends Sequence {
        private final long elements = Memory.field("java.util.ArrayDeque", "elements");
        private final long head = Memory.field("java.util.ArrayDeque", "head");
        private final long tail = Memory.field("java.util.ArrayDeque", "tail");

        Deque() {
            super(OBJECT);
        }

        @Override
        int size(Object deque) {
            int size = RAW.getInt(deque, tail) - RAW.getInt(deque, head);
            return size < 0 ? size + ((Object[]) RAW.getObject(deque, elements)).length : size;
        }

        @Override
        Object element(Object deque, int index) {
            Object[] ring = (Object[]) RAW.getObject(deque, elements);
            return ring[(RAW.getInt(deque, head) + index) % ring.length];
        }
    }

    static final class Linked extends Sequence {
        private final long count = Memory.field("java.util.LinkedList", "size");
        private final long first = Memory.field("java.util.LinkedList", "first");
        private final long last = Memory.field("java.util.LinkedList", "last");
        private final long item = Memory.field("java.util.LinkedList$Node", "item");
        private final long next = Memory.field("java.util.LinkedList$Node", "next");
        private final long previous = Memory.field("java.util.LinkedList$Node", "prev");

        Linked() {
            super(OBJECT);
        }

        @Override int size(Object list) { return RAW.getInt(list, count); }
        @Override int mostSingleChanges(int size) { return 2; }
        @Override long digest(Object list) { return 0; }

        @Override
        Object element(Object list, int index) {
            int fromEnd = size(list) - 1 - index;
            Object node = RAW.getObject(list, index < fromEnd ? first : last);
            for (int i = Math.min(index, fromEnd); i > 0; i--) node = follow(node, index < fromEnd ? next : previous);
            return follow(node, item);
        }

        @Override
        int pushCells(Object list) {
            int size = size(list);
            Object node = RAW.getObject(list, first);
            for (int i = 0; i < size; i++, node = follow(node, next)) Heap.cell(follow(node, item));
            return size;
        }

        /** Where a node is, found from whichever end is nearer. */
        int indexOf(Object list, Object node) {
            int size = size(list);
            Object before = node;
            Object after = node;
            for (int distance = 0; distance < size; distance++) {
                if ((before = follow(before, previous)) == null) return distance;
                if ((after = follow(after, next)) == null) return size - 1 - distance;
            }
            throw new IllegalStateException();
        }
    }

    static final class Builder extends Sequence {
        private static final String OWNER = "java.lang.AbstractStringBuilder";

        private final long value = Memory.field(OWNER, "value");
        private final long count = Memory.field(OWNER, "count");
        private final long coder = Memory.RELEASE > 8 ? Memory.field(OWNER, "coder") : 0;

        Builder() {
            super(CHAR);
        }

        @Override int size(Object builder) { return RAW.getInt(builder, count); }

        @Override
        long bits(Object builder, int index) {
            Object units = RAW.getObject(builder, value);
            if (units instanceof char[]) return ((char[]) units)[index];
            byte[] bytes = (byte[]) units;
            if (RAW.getByte(builder, coder) == 0) return bytes[index] & 0xff;
            return bytes[2 * index] & 0xff | (bytes[2 * index + 1] & 0xff) << 8;
        }
    }
}
