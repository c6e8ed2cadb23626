package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.lang.ref.WeakReference;

/**
 * Reads the concurrent queues that are chains of nodes. Their threads report in any order, and some hold no lock.
 * So it keeps a list of the nodes that the recording has, and compares that with the queue where it can have changed.
 * That is enough, since a node joins only at an end, and one that has lost its item never gets another.
 */
final class LinkedQueue extends CollectionReader {
    /** Where to start looking for a node that was removed from the middle. */
    static final int FROM_FRONT = 0, FROM_BACK = 1, FROM_LATEST = 2;
    /** A walk is cut short only by a thread whose own report is still to come. */
    private static final int MOST_WALKS = 3;

    /** It is weak, so that it does not keep a dead queue's items alive. */
    static final class Link extends WeakReference<Object> {
        Link previous;
        Link next;

        Link(Object node) {
            super(node);
        }
    }

    /** The nodes that the recording has. */
    static final class Recorded {
        Link first;
        Link last;
        /** Where the latest removal from the middle was, since an iterator's next is near it. */
        Link cursor;
        int cursorIndex;
    }

    private final long head;
    private final long item;
    private final long next;
    /** These two are 0 if its nodes have no such field. */
    private final long previous;
    private final long isData;

    LinkedQueue(Class<?> type) {
        while (!type.getName().startsWith("java.util.concurrent.") || type.getEnclosingClass() != null) type = type.getSuperclass();
        String owner = type.getName();
        Class<?> node = Memory.jdkClass(owner + "$Node", owner + "$DualNode");
        head = Memory.field(type, "head|first");
        item = Memory.field(node, "item");
        next = Memory.field(node, "next");
        previous = owner.endsWith("Deque") ? Memory.field(node, "prev") : 0;
        isData = owner.endsWith("TransferQueue") ? Memory.field(node, "isData") : 0;
    }

    /** It is known only by counting. */
    @Override int size(Object queue) { return 0; }

    /** Null for a node that is not in the queue, or is a consumer that waits. */
    private Object item(Object node) {
        if (node == null || isData != 0 && RAW.getByte(node, isData) == 0) return null;
        RAW.loadFence();
        Object held = follow(node, item);
        return held == node ? null : held;
    }

    private Object start(Object queue) {
        Object node = RAW.getObject(queue, head);
        while (previous != 0 && node != null) {
            Object earlier = follow(node, previous);
            if (earlier == null || earlier == node) break;
            node = earlier;
        }
        return node;
    }

    @Override int pushCells(Object queue) { return push(queue, null); }

    @Override
    int pushContent(TrackedCollection tracked, Object queue) {
        Recorded recorded = new Recorded();
        tracked.memory = recorded;
        return push(queue, recorded);
    }

    private int push(Object queue, Recorded recorded) {
        int count = 0;
        for (Object node = start(queue); node != null; ) {
            Object held = item(node);
            if (held != null) {
                if (count++ >= MOST_CELLS) throw new IllegalStateException();
                Heap.cell(held);
                if (recorded != null) link(recorded, node, true);
            }
            Object later = follow(node, next);
            node = later == node ? null : later;
        }
        return count;
    }

    @Override
    void edit(int change, Tracked tracked, Object queue, int from, int second, Object node, Object value) {
        TrackedCollection collection = (TrackedCollection) tracked;
        Recorded recorded = (Recorded) collection.memory;
        boolean wasTrimmed = trim(tracked, recorded);
        // What went from an end may have been another thread's doing.
        if (change == Changes.QUEUE_LOST_ONE && (!wasTrimmed || collection.isShared)) removeOne(tracked, recorded, from);
        for (int walks = 0; walks < MOST_WALKS && !extend(tracked, recorded, queue); walks++) trim(tracked, recorded);
    }

    /** Removes the nodes at each end that have lost their items, and tells whether there were any. */
    private boolean trim(Tracked tracked, Recorded recorded) {
        int size = tracked.size;
        while (recorded.first != null && item(recorded.first.get()) == null) remove(tracked, recorded, recorded.first, 0);
        while (recorded.last != null && item(recorded.last.get()) == null) remove(tracked, recorded, recorded.last, tracked.size - 1);
        return tracked.size != size;
    }

    /** Adds the nodes that are new at each end. False if a walk met a node that has left the chain. */
    private boolean extend(Tracked tracked, Recorded recorded, Object queue) {
        if (recorded.last == null) {
            Object node = start(queue);
            if (node == null) return true;
            add(tracked, recorded, node, true);
            return walk(tracked, recorded, node, true);
        }
        return walk(tracked, recorded, recorded.last.get(), true) && (previous == 0 || walk(tracked, recorded, recorded.first.get(), false));
    }

    private boolean walk(Tracked tracked, Recorded recorded, Object node, boolean isForward) {
        while (node != null) {
            Object neighbour = follow(node, isForward ? next : previous);
            if (neighbour == null) return true;
            if (neighbour == node) return false;
            node = neighbour;
            add(tracked, recorded, node, isForward);
        }
        return false;
    }

    private void add(Tracked tracked, Recorded recorded, Object node, boolean isLast) {
        Object held = item(node);
        if (held == null) return;
        if (tracked.size >= MOST_CELLS) throw new IllegalStateException();
        link(recorded, node, isLast);
        Heap.change(tracked, INSERT | (isLast ? tracked.size : 0) << 8, held);
        tracked.size++;
    }

    private static void link(Recorded recorded, Object node, boolean isLast) {
        Link link = new Link(node);
        if (recorded.first == null) {
            recorded.first = recorded.last = link;
        } else if (isLast) {
            link.previous = recorded.last;
            recorded.last = recorded.last.next = link;
        } else {
            link.next = recorded.first;
            recorded.first = recorded.first.previous = link;
            recorded.cursorIndex++;
        }
    }

    /** Looks outward from one place, as far as the call that removed the node did. */
    private void removeOne(Tracked tracked, Recorded recorded, int from) {
        if (from != FROM_LATEST || recorded.cursor == null) {
            recorded.cursor = from == FROM_BACK ? recorded.last : recorded.first;
            recorded.cursorIndex = from == FROM_BACK ? tracked.size - 1 : 0;
        }
        Link later = recorded.cursor;
        Link earlier = recorded.cursor;
        for (int distance = 0; later != null || earlier != null; distance++) {
            boolean isLater = later != null && item(later.get()) == null;
            if (isLater || earlier != null && item(earlier.get()) == null) {
                recorded.cursor = isLater ? later : earlier;
                recorded.cursorIndex += isLater ? distance : -distance;
                remove(tracked, recorded, recorded.cursor, recorded.cursorIndex);
                return;
            }
            if (later != null) later = later.next;
            if (earlier != null) earlier = earlier.previous;
        }
    }

    private static void remove(Tracked tracked, Recorded recorded, Link link, int index) {
        if (link == recorded.cursor) recorded.cursor = link.next;
        else if (index < recorded.cursorIndex) recorded.cursorIndex--;
        if (link.previous == null) recorded.first = link.next;
        else link.previous.next = link.next;
        if (link.next == null) recorded.last = link.previous;
        else link.next.previous = link.previous;
        Sequence.remove(tracked, index);
    }
}
