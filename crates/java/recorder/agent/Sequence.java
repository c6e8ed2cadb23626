package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.lang.reflect.Array;

/** Reads what is shown as a list, and reports its changes by reading it where it is known to have changed. */
abstract class Sequence extends CollectionReader {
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

    @Override
    void edit(int change, Tracked tracked, Object list, int first, int second, Object node, Object value) {
        if (change == Changes.ASSIGNED) {
            assigned(tracked, list, first, second);
        } else if (change == Changes.SPLICED) {
            spliced(tracked, list, first);
        } else if (change == Changes.SPLICED_ONE) {
            // Any other growth means that two threads have changed it at once.
            int size = size(list);
            if (size - tracked.size == second || size == 0 && second < 0) spliced(tracked, list, first);
            else Races.reread((TrackedCollection) tracked);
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
        while (tracked.size > size) remove(tracked, index + tracked.size - size - 1);
    }

    static void remove(Tracked tracked, int index) {
        Heap.aim(tracked);
        Ring.put(Ring.word(REMOVE, index));
        tracked.size--;
    }

    /** Reports that an element is about to be assigned or inserted. */
    static void write(Tracked tracked, int action, int index, Object value) {
        Tracked trackedValue = Heap.prepare(value);
        Heap.aim(tracked);
        if (action == SET) Ring.put(PART);
        Heap.value(action | index << 8, value, trackedValue);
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
            write(tracked, action, index, element(list, index));
        } else {
            Heap.aim(tracked);
            if (action == SET) Ring.put(PART);
            Heap.primitive(action | index << 8, tag, bits(list, index));
        }
    }

    static final class OfArray extends Sequence {
        private final char letter;

        OfArray(Class<?> type) {
            super(Fields.tag(Fields.letter(type.getComponentType())));
            letter = Fields.letter(type.getComponentType());
        }

        @Override Tracked track(Object array, long id, Layout layout) { return new Tracked(array, id, layout); }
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
    static class Counted extends Sequence {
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

    static final class CopyOnWrite extends Sequence {
        private final long array = Memory.field("java.util.concurrent.CopyOnWriteArrayList", "array");

        CopyOnWrite() {
            super(OBJECT);
        }

        @Override int size(Object list) { return ((Object[]) follow(list, array)).length; }
        @Override Object element(Object list, int index) { return ((Object[]) follow(list, array))[index]; }

        /** It reads the array once, since another thread may replace it. */
        @Override
        int pushCells(Object list) {
            Object[] elements = (Object[]) follow(list, array);
            for (Object element : elements) Heap.cell(element);
            return elements.length;
        }
    }

    /** A priority queue. It sifts in static methods, whose hooks have only its array. */
    static final class BinaryHeap extends Counted {
        static final class Backing extends WeakTable.Note {
            final Tracked queue;

            Backing(Object array, Tracked queue) {
                super(array);
                this.queue = queue;
            }
        }

        static final WeakTable<Backing> BACKINGS = new WeakTable<>();

        private final boolean hasLock;

        BinaryHeap(String owner) {
            super(owner, "queue", "size");
            hasLock = owner.startsWith("java.util.concurrent.");
        }

        @Override
        int pushContent(TrackedCollection tracked, Object queue) {
            tracked.isProvisional = hasLock;
            return pushCells(queue);
        }

        @Override
        void edit(int change, Tracked tracked, Object queue, int index, int second, Object node, Object value) {
            if (change == Changes.SIFTING) {
                if (BACKINGS.find(array(queue)) == null) BACKINGS.add(new Backing(array(queue), tracked));
                if (size(queue) < tracked.size) spliced(tracked, queue, -1);
            } else if (change == Changes.SIFTED) {
                write(tracked, index < tracked.size ? SET : INSERT, index, value);
                if (index >= tracked.size) tracked.size++;
            } else {
                super.edit(change, tracked, queue, index, second, node, value);
            }
        }
    }

    /** An array whose elements start at any index, and wrap round. */
    abstract static class Circular extends Sequence {
        private final long elements;
        private final long head;

        Circular(String owner, String elementsField, String headField) {
            super(OBJECT);
            elements = Memory.field(owner, elementsField);
            head = Memory.field(owner, headField);
        }

        final Object[] slots(Object queue) { return (Object[]) RAW.getObject(queue, elements); }

        /** The index of the element that is, or would be, in this slot. */
        final int indexOfSlot(Object queue, int slot) {
            int index = slot - RAW.getInt(queue, head);
            return index < 0 ? index + slots(queue).length : index;
        }

        @Override
        final Object element(Object queue, int index) {
            Object[] slots = slots(queue);
            return slots[(RAW.getInt(queue, head) + index) % slots.length];
        }

        @Override
        void edit(int change, Tracked tracked, Object queue, int first, int second, Object node, Object value) {
            if (change == Changes.SLOT_REMOVING) remove(tracked, indexOfSlot(queue, first));
            else super.edit(change, tracked, queue, first, second, node, value);
        }
    }

    static final class Deque extends Circular {
        private final long tail = Memory.field("java.util.ArrayDeque", "tail");

        Deque() {
            super("java.util.ArrayDeque", "elements", "head");
        }

        @Override int size(Object deque) { return indexOfSlot(deque, RAW.getInt(deque, tail)); }
    }

    static final class BlockingRing extends Circular {
        private static final String OWNER = "java.util.concurrent.ArrayBlockingQueue";

        private final long count = Memory.field(OWNER, "count");

        BlockingRing() {
            super(OWNER, "items", "takeIndex");
        }

        @Override int size(Object queue) { return RAW.getInt(queue, count); }

        @Override
        int pushContent(TrackedCollection tracked, Object queue) {
            tracked.isProvisional = true;
            return pushCells(queue);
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

        @Override
        void edit(int change, Tracked tracked, Object list, int index, int second, Object node, Object value) {
            if (change == Changes.CURSOR_ASSIGNED) {
                write(tracked, SET, index, value);
            } else if (change == Changes.CURSOR_ADDED) {
                // One added at the end has been reported already.
                if (tracked.size == size(list)) return;
                write(tracked, INSERT, index, value);
                tracked.size++;
            } else if (change == Changes.UNLINKING) {
                remove(tracked, indexOf(list, node));
            } else {
                super.edit(change, tracked, list, index, second, node, value);
            }
        }

        /** Where a node is, found from whichever end is nearer. */
        private int indexOf(Object list, Object node) {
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

    /** The words of a {@code BitSet}. */
    static final class Words extends Sequence {
        private final long words = Memory.field("java.util.BitSet", "words");
        private final long count = Memory.field("java.util.BitSet", "wordsInUse");

        Words() {
            super(LONG);
        }

        @Override int size(Object bits) { return RAW.getInt(bits, count); }
        @Override long bits(Object bits, int index) { return ((long[]) RAW.getObject(bits, words))[index]; }

        @Override
        void edit(int change, Tracked tracked, Object bits, int from, int to, Object node, Object value) {
            int kept = Math.min(tracked.size, size(bits));
            spliced(tracked, bits, -1);
            if (tracked.size >= 0) assigned(tracked, bits, from / Long.SIZE, Math.min(kept, to / Long.SIZE + 1));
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
