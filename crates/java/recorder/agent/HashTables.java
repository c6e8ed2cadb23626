package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.util.IdentityHashMap;

/**
 * Reads maps that iterate bin by bin. A change is reported by reading its bin again, once it has been made, and wavestep
 * works out what differs. So the recording has what the table really holds, whatever keys and threads do.
 *
 * <p>An entry's label is its bin's rank in the order of iteration. A table that has grown is sent whole, which costs
 * no more than growing it did.
 */
abstract class HashTables extends Maps {
    /** In place of a size, where the map's own count need not be compared with its entries. */
    static final int UNCOUNTED = -1;

    private final long table;
    private final long hash;
    private final long next;

    HashTables(String owner, String node, String keyField, String valueField) {
        super(node, keyField, valueField);
        table = Memory.field(owner, "table");
        hash = node == null ? 0 : Memory.field(nodeClass, "hash");
        next = node == null ? 0 : Memory.field(nodeClass, "next");
    }

    final Object[] bins(Object map) { return (Object[]) RAW.getObject(map, table); }
    final int hash(Object node) { return RAW.getInt(node, hash); }
    final Object next(Object node) { return follow(node, next); }

    int index(int hash, int length) { return hash & length - 1; }
    int rank(int index, int length) { return index; }
    int counted(Object map) { return UNCOUNTED; }

    @Override
    int pushContent(TrackedCollection tracked, Object map) {
        Object[] bins = bins(map);
        tracked.capacity = bins == null ? 0 : bins.length;
        // Read first, so that a change which the bins miss is seen to have changed it.
        int size = size(map);
        Heap.primitive(PUSH, INT, counted(map));
        pushBins(tracked, bins);
        return size;
    }

    @Override
    final int pushEntries(Tracked tracked, Object map) {
        return pushBins(tracked, bins(map));
    }

    private int pushBins(Tracked tracked, Object[] bins) {
        int count = 0;
        for (int rank = 0; bins != null && rank < bins.length; rank++) {
            count = pushBin(tracked, bins, rank(rank, bins.length), rank, count);
        }
        return count;
    }

    int pushBin(Tracked tracked, Object[] bins, int index, int rank, int count) {
        for (Object node = bins[index]; node != null; node = next(node)) count = push(tracked, rank, key(node), value(node), count);
        return count;
    }

    /** Makes the recording ready to refer to a bin's keys and values. */
    void prepareBin(Tracked tracked, Object[] bins, int index) {
        int count = 0;
        for (Object node = bins[index]; node != null && count++ < MOST_CELLS; node = next(node)) prepare(tracked, key(node), value(node));
    }

    static void prepare(Tracked tracked, Object key, Object value) {
        if (!Heap.isPlain(key)) Heap.prepare(key);
        if (!tracked.layout.isSet && !Heap.isPlain(value)) Heap.prepare(value);
    }

    /** Sends the map whole if its table has grown. Returns its bins if they are as the recording has them, or else null. */
    final Object[] currentBins(Tracked tracked, Object map) {
        Object[] bins = bins(map);
        TrackedCollection collection = (TrackedCollection) tracked;
        if (bins == null || bins.length == collection.capacity) return bins;
        if (collection.capacity == 0 && !collection.isShared && counted(map) == 0) {
            collection.capacity = bins.length;
            return bins;
        }
        Heap.refresh(tracked);
        return null;
    }

    final void sendBin(Tracked tracked, Object map, Object[] bins, int index) {
        int rank = rank(index, bins.length);
        prepareBin(tracked, bins, index);
        pushBin(tracked, bins, index, rank, 0);
        endBin(tracked, map, rank, 0);
    }

    /** {@code assigned} counts from 1 to the entry that has been written, even if with the value that it had. */
    private void endBin(Tracked tracked, Object map, int rank, int assigned) {
        Heap.aim(tracked);
        Ring.put(Ring.word(BIN | assigned << 8, rank), counted(map));
        Heap.prepare(null);
    }

    @Override
    void edit(int change, Tracked tracked, Object map, int hash, int second, Object node, Object value) {
        Object[] bins = currentBins(tracked, map);
        if (change == Changes.ENTRY_ASSIGNED) {
            if (bins == null) bins = bins(map);
            if (!tracked.layout.isSet && tracked.size >= 0 && holds(map, node)) assign(tracked, map, bins, node, value);
        } else if (bins != null && change != Changes.RESIZED) {
            sendBin(tracked, map, bins, index(node == null ? hash : hash(node), bins.length));
        }
    }

    /** Sends a node's bin as it will be once the node has this value. */
    void assign(Tracked tracked, Object map, Object[] bins, Object assigned, Object newValue) {
        int index = index(hash(assigned), bins.length);
        int rank = rank(index, bins.length);
        if (!Heap.isPlain(newValue)) Heap.prepare(newValue);
        int count = 0;
        int position = 0;
        for (Object node = bins[index]; node != null; node = next(node)) {
            Object key = key(node);
            if (isGone(node, key)) continue;
            count = push(tracked, rank, key, node == assigned ? newValue : value(node), count);
            if (node == assigned) position = count;
        }
        endBin(tracked, map, rank, position);
    }

    /** Whether an iterator would pass over this node, whose key has just been read. */
    boolean isGone(Object node, Object key) {
        return false;
    }

    @Override
    boolean holds(Object map, Object node) {
        Object[] bins = bins(map);
        if (bins == null || !nodeClass.isInstance(node)) return false;
        Object other = bins[index(hash(node), bins.length)];
        for (int left = MOST_CELLS; left > 0 && other != null && other != node; left--) other = next(other);
        return other == node;
    }

    static final class Hashed extends HashTables {
        private final long count = Memory.field("java.util.HashMap", "size");
        private final Class<?> treeNode = Memory.jdkClass("java.util.HashMap$TreeNode");

        Hashed() {
            super("java.util.HashMap", "java.util.HashMap$Node", "key", "value");
        }

        @Override int size(Object map) { return Math.max(0, RAW.getInt(map, count)); }
        @Override int counted(Object map) { return size(map); }

        @Override
        void edit(int change, Tracked tracked, Object map, int hash, int second, Object node, Object value) {
            TrackedCollection collection = (TrackedCollection) tracked;
            if (change == Changes.ENTRY_ADDED || change == Changes.ENTRY_REMOVED) {
                collection.memory = treeNode.isInstance(node) ? node : null;
            } else if (change == Changes.BIN_CHANGED) {
                binChanged(collection, map, hash);
            } else {
                super.edit(change, tracked, map, hash, second, node, value);
            }
        }

        private void binChanged(TrackedCollection tracked, Object map, int hash) {
            Object changed = tracked.memory;
            tracked.memory = null;
            Object[] bins = currentBins(tracked, map);
            if (bins == null) return;
            int index = index(hash, bins.length);
            int growth = size(map) - tracked.size;
            tracked.size += growth;
            if (tracked.isShared) {
                sendBin(tracked, map, bins, index);
                // A node that is linked while another thread splits its bin can end up in the wrong half.
                sendBin(tracked, map, bins, index ^ bins.length >> 1);
            } else if (growth != 0 && changed != null && treeNode.isInstance(bins[index])) {
                treeChanged(tracked, bins, index, changed, growth > 0);
            } else if (growth != 0) {
                sendBin(tracked, map, bins, index);
            }
        }

        /** A bin that is a tree can be long, so only its change is sent. Its root, which may be new, is its first. */
        private void treeChanged(Tracked tracked, Object[] bins, int index, Object node, boolean isAdded) {
            if (isAdded) {
                begin(tracked, index, node, value(node));
                end(tracked, ENTRY_ADD, index, next(node));
            } else {
                begin(index, node);
                end(tracked, ENTRY_REMOVE);
            }
            begin(index, bins[index]);
            end(tracked, ENTRY_TO_FRONT);
        }

        @Override
        void assign(Tracked tracked, Object map, Object[] bins, Object node, Object value) {
            if (!treeNode.isInstance(node) || ((TrackedCollection) tracked).isShared) {
                super.assign(tracked, map, bins, node, value);
                return;
            }
            begin(tracked, index(hash(node), bins.length), node, value);
            end(tracked, ENTRY_ASSIGN);
        }
    }

    /** A {@code Hashtable}, which iterates from its last bin to its first. */
    static final class Legacy extends HashTables {
        private final long count = Memory.field("java.util.Hashtable", "count");

        Legacy() {
            super("java.util.Hashtable", "java.util.Hashtable$Entry", "key", "value");
        }

        @Override int size(Object map) { return RAW.getInt(map, count); }
        @Override int index(int hash, int length) { return (hash & Integer.MAX_VALUE) % length; }
        @Override int rank(int index, int length) { return length - 1 - index; }
    }

    /** While it grows, a bin that has moved is read as its two halves in turn, as an iterator reads it. */
    static final class Concurrent extends HashTables {
        private static final String OWNER = "java.util.concurrent.ConcurrentHashMap";
        private static final int MOVED = -1;
        private static final int TREE = -2;

        private final long nextTable = Memory.field(OWNER + "$ForwardingNode", "nextTable");
        private final long first = Memory.field(OWNER + "$TreeBin", "first");

        Concurrent() {
            super(OWNER, OWNER + "$Node", "key", "val");
        }

        /** It is known only by counting. */
        @Override int size(Object map) { return 0; }
        @Override Tracked track(Object map, long id, Layout layout) { return new TrackedCollection(map, id, layout); }

        /** The first node of a bin that has an entry, unless the bin has moved. */
        private Object firstEntry(Object head) {
            if (head == null || hash(head) >= 0) return head;
            return hash(head) == TREE ? follow(head, first) : null;
        }

        @Override
        void prepareBin(Tracked tracked, Object[] bins, int index) {
            for (Object node = firstEntry(bins[index]); node != null; node = next(node)) prepare(tracked, key(node), value(node));
        }

        @Override
        int pushBin(Tracked tracked, Object[] bins, int index, int rank, int count) {
            Object head = bins[index];
            RAW.loadFence();
            if (head != null && hash(head) == MOVED) {
                Object[] larger = (Object[]) follow(head, nextTable);
                count = pushBin(tracked, larger, index, rank, count);
                return pushBin(tracked, larger, index + bins.length, rank, count);
            }
            for (Object node = firstEntry(head); node != null; node = next(node)) count = push(tracked, rank, key(node), value(node), count);
            return count;
        }
    }

    /** An {@code IdentityHashMap}, whose bins are pairs of slots in its table. */
    static final class ByIdentity extends HashTables {
        private final long count = Memory.field(IdentityHashMap.class, "size");
        private final Object maskedNull = Memory.constant(IdentityHashMap.class, "NULL_KEY");

        ByIdentity() {
            super("java.util.IdentityHashMap", null, null, null);
        }

        @Override int size(Object map) { return RAW.getInt(map, count); }
        @Override Tracked track(Object map, long id, Layout layout) { return new TrackedCollection(map, id, layout); }

        @Override
        void prepareBin(Tracked tracked, Object[] slots, int index) {
            prepare(tracked, slots[index] == maskedNull ? null : slots[index], slots[index + 1]);
        }

        @Override
        int pushBin(Tracked tracked, Object[] slots, int index, int rank, int count) {
            Object key = slots[index];
            if (index % 2 == 1 || key == null) return count;
            return push(tracked, rank, key == maskedNull ? null : key, slots[index + 1], count);
        }

        @Override
        void edit(int change, Tracked tracked, Object map, int index, int second, Object node, Object value) {
            TrackedCollection collection = (TrackedCollection) tracked;
            if (change == Changes.SLOT_REMOVING) {
                collection.memory = index;
                return;
            }
            if (change == Changes.SLOT_REMOVED) index = (Integer) collection.memory;
            Object[] slots = currentBins(tracked, map);
            if (slots == null || index < 0 || index >= slots.length) return;
            // A key is somewhere in the run of full slots that starts where it hashes to. A removal splits that run.
            int empty = size(map) < tracked.size ? 2 : 1;
            for (int left = slots.length / 2; left > 0 && empty > 0; left--) {
                sendBin(tracked, map, slots, index);
                if (slots[index] == null) empty--;
                index = (index + 2) % slots.length;
            }
            tracked.size = size(map);
        }
    }
}
