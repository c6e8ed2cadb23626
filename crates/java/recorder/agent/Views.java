package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;

/** Reads views that show part of a collection. Only their bounds are recorded, so a change costs nothing for each view. */
public final class Views {
    private Views() {}

    /** A sublist has changed its list, and has told those that it is a part of. */
    public static void sublistChanged(Object sublist, Object parent) {
        Changes.changed(sublist);
        if (parent == null || parent.getClass() != sublist.getClass()) return;
        sublistChanged(parent, Reader.follow(parent, Memory.field(parent.getClass(), "parent")));
    }

    /** Any use of a sublist throws once its list has been restructured in another way. From then on it is unknown. */
    static final class Sublists {
        private final ArrayList<TrackedCollection> valid = new ArrayList<>();
        private int checkedAt = 8;

        void add(TrackedCollection sublist) {
            if (valid.size() >= checkedAt) check();
            valid.add(sublist);
        }

        void check() {
            int kept = 0;
            for (int i = 0; i < valid.size(); i++) {
                TrackedCollection tracked = valid.get(i);
                Object sublist = tracked.get();
                if (sublist != null && ((Sublist) tracked.layout.reader).isValid(sublist)) {
                    valid.set(kept++, tracked);
                } else if (sublist != null) {
                    tracked.memory = null;
                    Heap.hide(tracked, Tracked.HIDDEN);
                }
            }
            while (valid.size() > kept) valid.remove(valid.size() - 1);
            checkedAt = 2 * kept + 8;
        }
    }

    static final class Sublist extends CollectionReader {
        private final long list;
        private final long offset;
        private final long size;
        /** A copy-on-write list tells its editions apart by its array, and any other by a count. */
        private final boolean isCopyOnWrite;
        private final long edition;
        private final long expected;

        Sublist(Class<?> type) {
            list = Memory.field(type, "root|this$0|l");
            offset = Memory.field(type, "offset");
            size = Memory.field(type, "size");
            isCopyOnWrite = type.getName().endsWith("$COWSubList");
            edition = isCopyOnWrite ? Memory.field(type.getEnclosingClass(), "array") : Memory.field(type, "modCount");
            expected = isCopyOnWrite ? Memory.field(type, "expectedArray") : edition;
        }

        boolean isValid(Object sublist) {
            Object whole = follow(sublist, list);
            if (isCopyOnWrite) return follow(whole, edition) == follow(sublist, expected);
            return RAW.getInt(whole, edition) == RAW.getInt(sublist, expected);
        }

        @Override int size(Object sublist) { return 3; }
        @Override void edit(int change, Tracked tracked, Object sublist, int first, int second, Object node, Object value) {}

        @Override
        int pushCells(Object sublist) {
            if (!isValid(sublist)) throw new IllegalStateException();
            Heap.cell(follow(sublist, list));
            Heap.primitive(PUSH, INT, RAW.getInt(sublist, offset));
            Heap.primitive(PUSH, INT, RAW.getInt(sublist, size));
            return 3;
        }

        @Override
        int pushContent(TrackedCollection tracked, Object sublist) {
            int count = pushCells(sublist);
            Tracked whole = Heap.of(follow(sublist, list));
            if (tracked.memory == null && whole instanceof TrackedCollection) {
                TrackedCollection owner = (TrackedCollection) whole;
                if (owner.sublists == null) owner.sublists = new Sublists();
                tracked.memory = owner.sublists;
                owner.sublists.add(tracked);
            }
            return count;
        }
    }

    /** A range of a {@code TreeMap} or a {@code ConcurrentSkipListMap}, which may be descending. */
    static final class Submap extends Reader {
        private static final int CELLS = 7;

        private final Class<?> type;
        private final boolean isOfSet;
        private final boolean isOfTree;
        private final long map;
        private final long comparator;
        private final long descending;
        /** For each bound: its key, whether that is in the range, and for a tree whether there is no bound. */
        private final long[] low;
        private final long[] high;

        Submap(Class<?> type, boolean isOfSet) {
            this.type = type;
            this.isOfSet = isOfSet;
            isOfTree = type.getName().startsWith("java.util.TreeMap");
            map = Memory.field(type, "m");
            comparator = Memory.field(type.getEnclosingClass(), "comparator");
            descending = isOfTree ? 0 : Memory.field(type, "isDescending");
            low = new long[] {Memory.field(type, "lo"), Memory.field(type, "loInclusive"), isOfTree ? Memory.field(type, "fromStart") : 0};
            high = new long[] {Memory.field(type, "hi"), Memory.field(type, "hiInclusive"), isOfTree ? Memory.field(type, "toEnd") : 0};
        }

        @Override int size(Object submap) { return CELLS; }

        @Override
        int pushCells(Object submap) {
            Object whole = follow(submap, map);
            if (isOfSet) Heap.keysCell(whole);
            else Heap.cell(whole);
            pushBound(submap, low);
            pushBound(submap, high);
            boolean isDescending = isOfTree ? type.getName().endsWith("$DescendingSubMap") : RAW.getByte(submap, descending) != 0;
            Heap.primitive(PUSH, BOOLEAN, isDescending ? 1 : 0);
            Heap.cell(follow(whole, comparator));
            return CELLS;
        }

        private void pushBound(Object submap, long[] bound) {
            Object key = follow(submap, bound[0]);
            Heap.cell(key);
            if (isOfTree ? RAW.getByte(submap, bound[2]) != 0 : key == null) Heap.cell(null);
            else Heap.primitive(PUSH, BOOLEAN, RAW.getByte(submap, bound[1]));
        }
    }

    /** What {@code Set.of}, {@code Map.of} and {@code nCopies} make. Iterating over one calls none of the program's code. */
    static final class Immutable extends Reader {
        @Override
        int size(Object collection) {
            return collection instanceof Map ? ((Map<?, ?>) collection).size() : ((Collection<?>) collection).size();
        }

        @Override
        int pushCells(Object collection) {
            if (collection instanceof Map) {
                for (Map.Entry<?, ?> entry : ((Map<?, ?>) collection).entrySet()) {
                    Heap.cell(entry.getKey());
                    Heap.cell(entry.getValue());
                }
            } else {
                for (Object element : (Collection<?>) collection) Heap.cell(element);
            }
            return size(collection);
        }
    }
}
