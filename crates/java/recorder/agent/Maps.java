package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

/** Reads maps node by node, so that no key is hashed or compared. */
abstract class Maps extends Reader {
    final Class<?> nodeClass;
    final long key;
    final long value;

    Maps(String node, String valueField) {
        try {
            nodeClass = Class.forName(node, false, null);
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException(missing);
        }
        key = Memory.field(nodeClass, "key");
        value = Memory.field(nodeClass, valueField);
    }

    /** Whether an entry of some map is one of this map's. */
    abstract boolean holds(Object map, Object node);

    @Override
    Tracked track(Object map, long id, Layout layout) {
        return layout.isSet ? super.track(map, id, layout) : new TrackedMap(map, id, layout);
    }

    /** Reports that a node's key now has this value. */
    final void put(Tracked tracked, Object node, Object newValue) {
        Object nodeKey = follow(node, key);
        Tracked trackedKey = Heap.prepare(nodeKey);
        Tracked trackedValue = Heap.prepare(newValue);
        Heap.aim(tracked);
        Heap.value(PUSH, nodeKey, trackedKey);
        Heap.value(PUT, newValue, trackedValue);
    }

    final void delete(Tracked tracked, Object node) {
        Heap.change(tracked, DELETE, follow(node, key));
    }

    /** Pushes a node's key and value. Returns one more than the count so far, which guards against a cycle. */
    final int push(Object node, int count) {
        if (count > MOST_CELLS) throw new IllegalStateException();
        Heap.cell(follow(node, key));
        Heap.cell(follow(node, value));
        return count + 1;
    }

    static final class Hashed extends Maps {
        private final long count = Memory.field("java.util.HashMap", "size");
        private final long table = Memory.field("java.util.HashMap", "table");
        private final long hash = Memory.field(nodeClass, "hash");
        private final long next = Memory.field(nodeClass, "next");
        private final boolean linked;
        private final long head;
        private final long after;
        private final long accessOrder;

        Hashed(boolean linked) {
            super("java.util.HashMap$Node", "value");
            this.linked = linked;
            head = linked ? Memory.field("java.util.LinkedHashMap", "head") : 0;
            after = linked ? Memory.field("java.util.LinkedHashMap$Entry", "after") : 0;
            accessOrder = linked ? Memory.field("java.util.LinkedHashMap", "accessOrder") : 0;
        }

        @Override int size(Object map) { return RAW.getInt(map, count); }

        @Override boolean hasSecondType(Object map) { return isInAccessOrder(map); }

        boolean isInAccessOrder(Object map) {
            return linked && RAW.getByte(map, accessOrder) != 0;
        }

        @Override
        int pushCells(Object map) {
            int size = 0;
            Object[] bins = (Object[]) RAW.getObject(map, table);
            if (linked) {
                for (Object node = RAW.getObject(map, head); node != null; node = follow(node, after)) size = push(node, size);
            } else if (bins != null) {
                for (Object node : bins) {
                    for (; node != null; node = follow(node, next)) size = push(node, size);
                }
            }
            return size;
        }

        @Override
        boolean holds(Object map, Object node) {
            Object[] bins = (Object[]) RAW.getObject(map, table);
            if (bins == null || !nodeClass.isInstance(node)) return false;
            Object other = bins[RAW.getInt(node, hash) & bins.length - 1];
            for (int left = size(map); left > 0 && other != null && other != node; left--) other = follow(other, next);
            return other == node;
        }
    }

    static final class Tree extends Maps {
        /** A tree whose order only the program knows is sent whole at each insertion, up to this size. */
        private static final int LARGEST_KEPT_IN_ORDER = 128;
        private static final int DEEPEST = 64;

        private final long count = Memory.field("java.util.TreeMap", "size");
        private final long root = Memory.field("java.util.TreeMap", "root");
        private final long comparator = Memory.field("java.util.TreeMap", "comparator");
        private final long left = Memory.field(nodeClass, "left");
        private final long right = Memory.field(nodeClass, "right");
        private final long parent = Memory.field(nodeClass, "parent");

        Tree() {
            super("java.util.TreeMap$Entry", "value");
        }

        @Override int size(Object map) { return RAW.getInt(map, count); }
        @Override int pushCells(Object map) { return pushSubtree(RAW.getObject(map, root), 0, 0); }

        @Override
        boolean hasSecondType(Object map) {
            Object top = RAW.getObject(map, root);
            if (top == null || RAW.getObject(map, comparator) != null) return false;
            Object sample = follow(top, key);
            boolean isNumber = sample instanceof Number && sample.getClass().getClassLoader() == null;
            return isNumber || sample instanceof String || Heap.isPlain(sample);
        }

        /** Reports a node that has just been linked in. */
        void inserted(Tracked tracked, Object map, Object node) {
            if (hasSecondType(map) || size(map) > LARGEST_KEPT_IN_ORDER) put(tracked, node, follow(node, value));
            else Heap.refresh(tracked);
        }

        private int pushSubtree(Object node, int size, int depth) {
            if (node == null) return size;
            if (depth > DEEPEST) throw new IllegalStateException();
            size = push(node, pushSubtree(follow(node, left), size, depth + 1));
            return pushSubtree(follow(node, right), size, depth + 1);
        }

        @Override
        boolean holds(Object map, Object node) {
            if (!nodeClass.isInstance(node)) return false;
            for (int depth = 0; depth < DEEPEST && follow(node, parent) != null; depth++) node = follow(node, parent);
            return node == RAW.getObject(map, root);
        }
    }

    /**
     * Others change such a map while it is read, so a change is reported by reading again every entry that
     * has the key's hash. Each entry comes with its hash, and wavestep works out what differs.
     */
    static final class Concurrent extends Maps {
        private static final String OWNER = "java.util.concurrent.ConcurrentHashMap";
        private static final int MOVED = -1;
        private static final int TREE = -2;

        private final long table = Memory.field(OWNER, "table");
        private final long hash = Memory.field(nodeClass, "hash");
        private final long next = Memory.field(nodeClass, "next");
        private final long nextTable = Memory.field(OWNER + "$ForwardingNode", "nextTable");
        private final long first = Memory.field(OWNER + "$TreeBin", "first");

        Concurrent() {
            super(OWNER + "$Node", "val");
        }

        @Override int size(Object map) { return 0; }
        @Override boolean holds(Object map, Object node) { return false; }
        @Override Tracked track(Object map, long id, Layout layout) { return new Tracked(map, id, layout); }

        @Override
        int pushCells(Object map) {
            Object[] bins = (Object[]) RAW.getObject(map, table);
            for (int i = 0; bins != null && i < bins.length; i++) pushBin(bins, i, -1);
            return 0;
        }

        void reread(Tracked tracked, Object map, int wanted) {
            Object[] bins = (Object[]) RAW.getObject(map, table);
            if (bins == null) return;
            Ring.put(BEGIN);
            pushBin(bins, wanted & bins.length - 1, wanted);
            Heap.aim(tracked);
            Ring.put(Ring.word(BIN, wanted));
            Heap.prepare(null);
        }

        /** Pushes the entries of a bin that have this hash, or all of them if it is negative. */
        private void pushBin(Object[] bins, int index, int wanted) {
            Object node = bins[index];
            RAW.loadFence();
            if (node != null && RAW.getInt(node, hash) == MOVED) {
                Object[] larger = (Object[]) follow(node, nextTable);
                pushBin(larger, index, wanted);
                pushBin(larger, index + bins.length, wanted);
                return;
            }
            if (node != null && RAW.getInt(node, hash) == TREE) node = follow(node, first);
            for (; node != null; node = follow(node, next)) {
                int own = RAW.getInt(node, hash);
                if (own < 0 || wanted >= 0 && own != wanted) continue;
                Heap.primitive(PUSH, INT, own);
                push(node, 0);
            }
        }
    }
}
