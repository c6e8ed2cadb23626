package java.wavestep;

import static java.wavestep.Wire.*;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import jdk.internal.vm.annotation.DontInline;

/**
 * The hooks that are patched into the JDK to report its changes to objects. Rewritten code calls a few of them
 * too. Each does nothing for an object that the recording has not named.
 */
public final class Changes {
    private static final int EXPOSE = 0, CHANGED = 1, TOUCHED = 2, ASSIGNED = 3, SPLICED = 4, UNLINKING = 5,
            CURSOR_ADDED = 6, CURSOR_ASSIGNED = 7, SIFTING = 8, SIFTED = 9, ENTRY_ASSIGNED = 10, ENTRY_ADDED = 11,
            ENTRY_REMOVED = 12, ENTRY_ACCESSED = 13, TREE_GREW = 14, ENTRIES_SHARED = 15, BIN_CHANGED = 16;

    /** Leads from a priority queue's array to the queue. */
    private static final class Backing extends WeakTable.Note {
        final Tracked queue;

        Backing(Object array, Tracked queue) {
            super(array);
            this.queue = queue;
        }
    }

    private static final WeakTable<Backing> BACKINGS = new WeakTable<>();

    private Changes() {}

    /** An object is about to go to code that may change it unseen. */
    public static void expose(Object object, int callee) { report(EXPOSE, object, callee, 0, null, null); }
    /** An object has changed in some way. */
    public static void changed(Object object) { report(CHANGED, object, 0, 0, null, null); }
    /** An object may have changed. */
    public static void touched(Object object) { report(TOUCHED, object, 0, 0, null, null); }
    public static void assigned(Object list, int from, int to) { report(ASSIGNED, list, from, to, null, null); }
    public static void assigned(Object list, int index) { assigned(list, index, index + 1); }
    public static void copied(Object array, int from, int count) { assigned(array, from, from + count); }
    /** Elements came or went at this index, or at the end if it is -1. */
    public static void spliced(Object list, int index) { report(SPLICED, list, index, 0, null, null); }
    public static void unlinking(Object list, Object node) { report(UNLINKING, list, 0, 0, node, null); }
    public static void addedAtCursor(Object list, int cursor, Object value) { report(CURSOR_ADDED, list, cursor - 1, 0, null, value); }
    public static void sifting(Object queue) { report(SIFTING, queue, 0, 0, null, null); }
    public static void entryAdded(Object node, Object map) { report(ENTRY_ADDED, map, 0, 0, node, null); }
    public static void entryRemoved(Object node, Object map) { report(ENTRY_REMOVED, map, 0, 0, node, null); }
    public static void entryAccessed(Object node, Object map) { report(ENTRY_ACCESSED, map, 0, 0, node, null); }
    /** A tree may have gained its first entry, which is linked in no method of its own. */
    public static void treeGrew(Object map) { report(TREE_GREW, map, 0, 0, null, null); }
    /** A map's entries are about to be handed out. */
    public static void entriesShared(Object map) { report(ENTRIES_SHARED, map, 0, 0, null, null); }
    public static void binChanged(Object map, int hash) { report(BIN_CHANGED, map, hash, 0, null, null); }

    /** A linked list's iterator has assigned a node, which is the one at its cursor or the one before. */
    public static void assignedAtCursor(Object list, int cursor, Object atCursor, Object node, Object value) {
        report(CURSOR_ASSIGNED, list, node == atCursor ? cursor : cursor - 1, 0, null, value);
    }

    /** The collection that an iterator runs over has changed. */
    public static void iteratedChanged(Object iterator) {
        changed(Reader.follow(iterator, Memory.field(iterator.getClass(), "this$0")));
    }

    /** A map is about to assign one of its entries. */
    public static void entryAssigned(Object node, Object value, Object map) {
        entryField(node, value, 1);
        report(ENTRY_ASSIGNED, map, 0, 0, node, value);
    }

    /** The key (0) or the value (1) of an entry, which the program may hold, is about to be assigned. */
    public static void entryField(Object node, Object value, int cell) {
        if (Layout.entriesSeen) Stores.field(node, value, SET | cell << 8);
    }

    /** For a view whose element {@code index} is its list's {@code offset + index}. */
    public static void viewAssigned(Object list, int offset, int index) { assigned(list, offset + index); }

    /** A priority queue is about to write this element of its array. */
    public static void sifted(Object array, int index, Object value) {
        Backing backing = BACKINGS.find(array);
        if (backing != null) report(SIFTED, backing.queue.get(), index, 0, null, value);
    }

    /** An entry of some map is about to be assigned through its own {@code setValue}. */
    public static void valueSet(Object node, Object value) {
        ThreadState state = TrackedMap.exist() || Layout.entriesSeen ? Gate.enterSlowly(false) : null;
        if (state == null) return;
        Tracked owner;
        try {
            owner = TrackedMap.holding(node);
        } catch (IllegalStateException raced) {
            return;
        } finally {
            state.busy = false;
        }
        entryAssigned(node, value, owner == null ? null : owner.get());
    }

    /** A field has been set through reflection. */
    public static void fieldSet(Object reflected, Object object) {
        Field field = (Field) reflected;
        if (Modifier.isStatic(field.getModifiers())) Statics.written(field);
        else Dirty.mark(object);
    }

    @DontInline
    private static void report(int change, Object object, int first, int second, Object node, Object value) {
        Tracked tracked = Heap.ofChanging(object);
        if (tracked != null && tracked.size != Tracked.FAR || change == TOUCHED && object instanceof Object[]) {
            reportInside(change, tracked, object, first, second, node, value);
        }
    }

    @DontInline
    private static void reportInside(int change, Tracked tracked, Object object, int first, int second, Object node, Object value) {
        ThreadState state = Gate.enter();
        if (state == null) return;
        try {
            if (change == EXPOSE) Exposure.begin(state, tracked, first);
            else if (change == TOUCHED) touch(tracked, object);
            else if (Heap.beginEdit(tracked, object, 1)) edit(state, change, tracked, object, first, second, node, value);
        } catch (RuntimeException | OutOfMemoryError unreadable) {
            if (tracked != null) Heap.hide(tracked, Tracked.HIDDEN);
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            if (Reach.holder != null) Reach.holder = null;
            state.busy = false;
        }
    }

    /** A collection reports its own changes, so only what has fields, or is an array, is read again. */
    private static void touch(Tracked tracked, Object object) {
        if (isArray(object) || tracked.layout.reader instanceof Fields || tracked.layout.shell != null) Exposure.reread(object);
    }

    static boolean isArray(Object object) {
        return object != null && object.getClass().isArray();
    }

    private static void edit(ThreadState state, int change, Tracked tracked, Object object, int first, int second, Object node, Object value) {
        Reader reader = tracked.layout.reader;
        boolean wasExposed = (change == CHANGED || change == ASSIGNED) && Exposure.end(state, tracked);
        if (change == CHANGED || wasExposed && tracked.size < 0) Heap.refresh(tracked);
        else if (tracked.size < 0) return;
        else if (reader instanceof Sequence) editList((Sequence) reader, change, tracked, object, first, second, node, value);
        else if (reader instanceof Maps) editMap((Maps) reader, change, tracked, object, first, node, value);
    }

    private static void editList(Sequence reader, int change, Tracked tracked, Object list, int first, int second, Object node, Object value) {
        if (change == SPLICED) {
            reader.spliced(tracked, list, first);
        } else if (change == ASSIGNED) {
            reader.assigned(tracked, list, first, second);
        } else if (change == SIFTING) {
            Object[] array = ((Sequence.Counted) reader).array(list);
            if (BACKINGS.find(array) == null) BACKINGS.add(new Backing(array, tracked));
        } else if (change == SIFTED) {
            Heap.change(tracked, (first < tracked.size ? SET : INSERT) | first << 8, value);
            if (first >= tracked.size) tracked.size++;
        } else if (change == CURSOR_ASSIGNED) {
            Heap.change(tracked, SET | first << 8, value);
        } else if (change == CURSOR_ADDED) {
            // One added at the end has been reported already.
            if (tracked.size == reader.size(list)) return;
            Heap.change(tracked, INSERT | first << 8, value);
            tracked.size++;
        } else {
            int index = ((Sequence.Linked) reader).indexOf(list, node);
            Heap.aim(tracked);
            Ring.put(Ring.word(REMOVE, index));
            tracked.size--;
        }
    }

    private static void editMap(Maps reader, int change, Tracked tracked, Object map, int hash, Object node, Object value) {
        if (change == ENTRY_ASSIGNED) {
            if (!tracked.layout.isSet) reader.put(tracked, node, value);
        } else if (change == ENTRY_ADDED) {
            if (reader instanceof Maps.Tree) ((Maps.Tree) reader).inserted(tracked, map, node);
            else reader.put(tracked, node, Reader.follow(node, reader.value));
        } else if (change == ENTRY_REMOVED) {
            reader.delete(tracked, node);
        } else if (change == ENTRY_ACCESSED) {
            if (!((Maps.Hashed) reader).isInAccessOrder(map)) return;
            reader.delete(tracked, node);
            reader.put(tracked, node, Reader.follow(node, reader.value));
        } else if (change == TREE_GREW) {
            if (reader.size(map) == 1) Heap.refresh(tracked);
        } else if (change == BIN_CHANGED) {
            ((Maps.Concurrent) reader).reread(tracked, map, hash);
        } else if (tracked instanceof TrackedMap) {
            ((TrackedMap) tracked).bringToFront();
        }
    }
}
