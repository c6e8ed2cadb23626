package java.wavestep;

import static java.wavestep.Wire.*;

import java.util.Collection;
import java.util.Map;
import jdk.internal.vm.annotation.DontInline;

/** How the objects of one class are recorded. wavestep decides that, from the names of its supertypes. */
final class Layout extends WeakTable.Note {
    private static final WeakTable<Layout> PLAIN = new WeakTable<>();
    /** For maps that are the inside of a set. */
    private static final WeakTable<Layout> SETS = new WeakTable<>();

    /** Whether the program has held an entry of a map. Until then, entries are not looked up. */
    static boolean entriesSeen;

    /** wavestep's number for it. */
    final int type;
    final Reader reader;
    final boolean isSet;
    /** That of its {@link Shell}, if it has one. */
    final Layout shell;
    /** Whether it is a class of the program's, or a library's that is shown by its fields. */
    boolean isProgram;
    boolean isLibrary;
    /** Whether it shows fields that a library or the JDK declares. A store to one names no cell. */
    boolean hasLibraryFields;
    /** For a library's class, a number that it shares with its kin, or 0 if it only holds others as a collection does. */
    int family;
    /** For an array, where its elements start and how large each is. */
    long arrayBase;
    int elementBytes;
    /** Whether {@link Barriers} heed writes to its fields. */
    boolean isWatched;

    private Layout(Class<?> subject, int type, Reader reader, boolean isSet, Layout shell) {
        super(subject);
        this.type = type;
        this.reader = reader;
        this.isSet = isSet;
        this.shell = shell;
    }

    boolean showsFields() {
        return reader instanceof Fields || shell != null;
    }

    /** An object of this class is about to be read for the first time. */
    void watch(Class<?> subject) {
        for (Class<?> type = subject; type != null && showsFields(); type = type.getSuperclass()) {
            if (shell == null || type.getClassLoader() != null) Barriers.watch(type);
        }
        isWatched = true;
    }

    /** Whether an object of this class may have been named. Any thread may ask. */
    static boolean isKnown(Class<?> subject) {
        return PLAIN.find(subject) != null;
    }

    @DontInline
    static Layout of(Class<?> subject, boolean asSet) {
        WeakTable<Layout> known = asSet ? SETS : PLAIN;
        Layout layout = known.find(subject);
        if (layout == null) {
            try {
                layout = describe(subject, asSet ? AS_SET : AS_ITSELF);
            } catch (IllegalStateException unfamiliarJdk) {
                layout = describe(subject, AS_OPAQUE);
            }
            known.add(layout);
            entriesSeen |= Map.Entry.class.isAssignableFrom(subject);
        }
        return layout;
    }

    @DontInline
    private static Layout describe(Class<?> subject, int role) {
        StringBuilder question = new StringBuilder().append(role).append('\0');
        appendInterfaces(subject, question, new StringBuilder(";"));
        for (Class<?> type = subject; type != null; type = type.getSuperclass()) {
            question.append('\0').append(type.getName()).append('\0').append(Loader.chain(type.getClassLoader()));
        }
        String[] answer = Ring.askForTexts(ABOUT_TYPE, question.toString());
        if (answer.length < 2) return role == AS_SHELL ? null : new Layout(subject, 0, new Fields(subject, answer), false, null);
        int traits = Integer.parseInt(answer[1]);
        Reader reader = reader(traits & READER_MASK, subject, role, answer);
        boolean mayHaveShell = role == AS_ITSELF && !(reader instanceof Fields) && !subject.isArray() && subject.getClassLoader() != null;
        Layout layout = new Layout(subject, Integer.parseInt(answer[0]), reader, role == AS_SET && (reader instanceof Maps || reader instanceof Views.Submap),
                mayHaveShell ? describe(subject, AS_SHELL) : null);
        layout.isProgram = (traits & OF_PROGRAM) != 0;
        if (layout.shell != null && layout.shell.isLibrary) traits |= OF_LIBRARY | WITH_LIBRARY_FIELDS;
        layout.isLibrary = (traits & OF_LIBRARY) != 0;
        layout.hasLibraryFields = (traits & WITH_LIBRARY_FIELDS) != 0;
        if (layout.isLibrary) layout.family = family(subject);
        if (subject.isArray()) {
            layout.arrayBase = Memory.RAW.arrayBase(subject);
            layout.elementBytes = Memory.RAW.elementBytes(subject);
        }
        return layout;
    }

    /** Classes are kin if they have the same superclass just below {@code Object}. */
    private static int family(Class<?> subject) {
        if (Collection.class.isAssignableFrom(subject) || Map.class.isAssignableFrom(subject)) return 0;
        if (Map.Entry.class.isAssignableFrom(subject)) return 0;
        Class<?> top = subject;
        while (top.getSuperclass() != null && top.getSuperclass() != Object.class) top = top.getSuperclass();
        return top.getName().hashCode() | 1;
    }

    private static void appendInterfaces(Class<?> subject, StringBuilder names, StringBuilder seen) {
        for (Class<?> type = subject; type != null; type = type.getSuperclass()) {
            for (Class<?> implemented : type.getInterfaces()) {
                String name = implemented.getName();
                if (seen.indexOf(';' + name + ';') >= 0) continue;
                seen.append(name).append(';');
                names.append(name).append(';');
                appendInterfaces(implemented, names, seen);
            }
        }
    }

    private static Reader reader(int kind, Class<?> subject, int role, String[] answer) {
        switch (kind) {
            case READ_ARRAY: return new Sequence.OfArray(subject);
            case READ_ARRAY_LIST: return new Sequence.Counted("java.util.ArrayList", "elementData", "size");
            case READ_VECTOR: return new Sequence.Counted("java.util.Vector", "elementData", "elementCount");
            case READ_COPY_ON_WRITE_LIST: return new Sequence.CopyOnWrite();
            case READ_PRIORITY_QUEUE: return new Sequence.BinaryHeap("java.util.PriorityQueue");
            case READ_PRIORITY_BLOCKING_QUEUE: return new Sequence.BinaryHeap("java.util.concurrent.PriorityBlockingQueue");
            case READ_DELAYED_WORK_QUEUE: return new Sequence.BinaryHeap("java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue");
            case READ_DEQUE: return new Sequence.Deque();
            case READ_ARRAY_BLOCKING_QUEUE: return new Sequence.BlockingRing();
            case READ_LINKED_QUEUE: return new LinkedQueue(subject);
            case READ_LINKED_LIST: return new Sequence.Linked();
            case READ_BIT_SET: return new Sequence.Words();
            case READ_BUILDER: return new Sequence.Builder();
            case READ_HASH_MAP: return new HashTables.Hashed();
            case READ_HASHTABLE: return new HashTables.Legacy();
            case READ_CONCURRENT_MAP: return new HashTables.Concurrent();
            case READ_IDENTITY_MAP: return new HashTables.ByIdentity();
            case READ_WEAK_MAP: return new WeakMaps();
            case READ_LINKED_MAP: return new Maps.Linked();
            case READ_TREE_MAP: return new Maps.Tree();
            case READ_SKIP_LIST: return new SkipList();
            case READ_ENUM_MAP: return new Enums.OfMap();
            case READ_ENUM_SET: return new Enums.OfSet(subject);
            case READ_IMMUTABLE: return new Views.Immutable();
            case READ_SUBLIST: return new Views.Sublist(subject);
            case READ_SUBMAP: return new Views.Submap(subject, role == AS_SET);
            default: return new Fields(subject, answer);
        }
    }
}
