package java.wavestep;

import static java.wavestep.Wire.*;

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

    private Layout(Class<?> subject, int type, Reader reader, boolean isSet, Layout shell) {
        super(subject);
        this.type = type;
        this.reader = reader;
        this.isSet = isSet;
        this.shell = shell;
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
            entriesSeen |= java.util.Map.Entry.class.isAssignableFrom(subject);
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
        Reader reader = reader(Integer.parseInt(answer[1]), subject, answer);
        boolean mayHaveShell = role == AS_ITSELF && !(reader instanceof Fields) && !subject.isArray() && subject.getClassLoader() != null;
        return new Layout(subject, Integer.parseInt(answer[0]), reader, role == AS_SET && reader instanceof Maps,
                mayHaveShell ? describe(subject, AS_SHELL) : null);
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

    private static Reader reader(int kind, Class<?> subject, String[] answer) {
        switch (kind) {
            case READ_ARRAY: return new Sequence.OfArray(subject);
            case READ_ARRAY_LIST: return new Sequence.Counted("java.util.ArrayList", "elementData", "size");
            case READ_VECTOR: return new Sequence.Counted("java.util.Vector", "elementData", "elementCount");
            case READ_PRIORITY_QUEUE: return new Sequence.Counted("java.util.PriorityQueue", "queue", "size");
            case READ_DEQUE: return new Sequence.Deque();
            case READ_LINKED_LIST: return new Sequence.Linked();
            case READ_BUILDER: return new Sequence.Builder();
            case READ_HASH_MAP: return new Maps.Hashed(false);
            case READ_LINKED_MAP: return new Maps.Hashed(true);
            case READ_TREE_MAP: return new Maps.Tree();
            case READ_CONCURRENT_MAP: return new Maps.Concurrent();
            case READ_ENUM_MAP: return new Enums.OfMap();
            case READ_ENUM_SET: return new Enums.OfSet();
            default: return new Fields(subject, answer);
        }
    }
}
