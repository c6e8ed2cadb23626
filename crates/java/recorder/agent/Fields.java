package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.util.concurrent.atomic.LongAdder;

/** Reads the fields that wavestep names. Each comes with its kind, one of the {@code FIELD_} constants of {@link Wire}. */
final class Fields extends Reader {
    private static Object vacancy;

    private final char[] kinds;
    private final long[] offsets;
    /** Null unless it reads a {@code ThreadLocal}. */
    private ThreadLocals threadLocals;

    /** From its third text on, the answer has for each field: how many superclasses up it is, its kind, its names. */
    Fields(Class<?> subject, String[] answer) {
        int count = Math.max(0, answer.length - 2) / 3;
        kinds = new char[count];
        offsets = new long[count];
        for (int i = 0; i < count; i++) {
            Class<?> owner = subject;
            for (int up = Integer.parseInt(answer[2 + 3 * i]); up > 0; up--) owner = owner.getSuperclass();
            kinds[i] = (char) Integer.parseInt(answer[3 + 3 * i]);
            if (kinds[i] == FIELD_THREAD_VALUE) threadLocals = new ThreadLocals();
            if (kinds[i] == FIELD_BOOLEAN_IF_ANY) offsets[i] = RAW.offset(owner, answer[4 + 3 * i]);
            else if (!isComputed(kinds[i])) offsets[i] = Memory.field(owner, answer[4 + 3 * i]);
            if (tag(kinds[i]) == INT && owner.getClassLoader() == null) kinds[i] = width(owner, answer[4 + 3 * i]);
        }
    }

    /** The JDK narrows its integer fields from one release to another. */
    private static char width(Class<?> owner, String name) {
        try {
            return letter(owner.getDeclaredField(name).getType());
        } catch (NoSuchFieldException missing) {
            throw new IllegalStateException(missing);
        }
    }

    @Override
    int size(Object object) {
        return object instanceof String ? ((String) object).length() : kinds.length;
    }

    @Override
    int pushCells(Object object) {
        for (int i = 0; i < kinds.length; i++) {
            char kind = kinds[i];
            if (kind == FIELD_REFERENCE) Heap.cell(RAW.getObject(object, offsets[i]));
            else if (tag(kind) != OBJECT) Heap.primitive(PUSH, tag(kind), bits(object, offsets[i], kind));
            else if (isComputed(kind)) pushComputed(object, kind);
            else pushSpecial(object, kind, RAW.getObject(object, offsets[i]));
        }
        return kinds.length;
    }

    /** Whether a value of this kind is worked out from the object, and is in no field. */
    private static boolean isComputed(char kind) {
        return kind == FIELD_STRING_TEXT || kind == FIELD_CLASS_NAME || kind == FIELD_ADDER_SUM || kind == FIELD_THREAD_VALUE;
    }

    private void pushComputed(Object object, char kind) {
        if (kind == FIELD_STRING_TEXT) pushString((String) object);
        else if (kind == FIELD_CLASS_NAME) Ring.text(PUSH, ((Class<?>) object).getName());
        else if (kind == FIELD_THREAD_VALUE) threadLocals.push(object);
        else if (object.getClass() == LongAdder.class) Heap.primitive(PUSH, LONG, ((LongAdder) object).sum());
        else Ring.put(PUSH | UNKNOWN);
    }

    @Override
    boolean hasSecondType(Object object) {
        return object instanceof String && !Heap.isWhole((String) object);
    }

    /** A recording's text is UTF-8, which cannot hold half of a surrogate pair. A list of characters can. */
    private static void pushString(String text) {
        if (Heap.isWhole(text)) Ring.text(PUSH, text);
        else for (int i = 0; i < text.length(); i++) Heap.primitive(PUSH, CHAR, text.charAt(i));
    }

    private static void pushSpecial(Object object, char kind, Object value) {
        if (kind == FIELD_CAUSE) {
            Heap.cell(value == object ? null : value);
        } else if (kind == FIELD_MESSAGE) {
            // The JVM words this one's message only when it is asked for.
            Heap.cell(object.getClass() == NullPointerException.class ? ((Throwable) object).getMessage() : value);
        } else if (kind == FIELD_COMPOSED_MESSAGE) {
            if (object.getClass().getClassLoader() == null || Assertions.wordsItsMessage(object)) Heap.cell(((Throwable) object).getMessage());
            else if (value != null) Heap.cell(value);
            else Ring.put(PUSH | UNKNOWN);
        } else if (kind == FIELD_KEYS) {
            Heap.keysCell(value);
        } else if (kind == FIELD_ELEMENTS) {
            for (Object element : (Object[]) value) Heap.cell(element);
        } else if (kind == FIELD_OPTIONAL_SECOND) {
            if (value != null && value != vacancy(object)) Heap.cell(value);
        } else if (value == null) {
            Heap.cell(null);
        } else if (value instanceof String) {
            Ring.text(PUSH, (String) value);
        } else if (value instanceof int[]) {
            for (int part : (int[]) value) Heap.primitive(PUSH, INT, part);
        } else {
            Layout.of(value.getClass(), false).reader.pushCells(value);
        }
    }

    /** What a list or set of one element has in place of a second, since JDK 13. */
    private static Object vacancy(Object collection) {
        try {
            if (vacancy == null) vacancy = Memory.constant(collection.getClass().getEnclosingClass(), "EMPTY");
            return vacancy;
        } catch (IllegalStateException before13) {
            return null;
        }
    }

    @Override
    long digest(Object object) {
        long digest = 1;
        for (int i = 0; i < kinds.length; i++) {
            if (tag(kinds[i]) != OBJECT) digest = mix(digest, bits(object, offsets[i], kinds[i]));
            else if (!isComputed(kinds[i])) digest = mix(digest, System.identityHashCode(RAW.getObject(object, offsets[i])));
        }
        return digest;
    }

    /** The tag of the values in a field of this kind. */
    static int tag(char kind) {
        switch (kind) {
            case FIELD_BOOLEAN: case FIELD_INT_AS_BOOLEAN: case FIELD_BOOLEAN_IF_ANY: return BOOLEAN;
            case FIELD_BYTE: case FIELD_SHORT: case FIELD_INT: return INT;
            case FIELD_CHAR: return CHAR;
            case FIELD_FLOAT: return FLOAT;
            case FIELD_LONG: return LONG;
            case FIELD_DOUBLE: return DOUBLE;
            default: return OBJECT;
        }
    }

    /** The kind of an ordinary field of this type: its descriptor's letter, with L for arrays too. */
    static char letter(Class<?> type) {
        if (!type.isPrimitive()) return FIELD_REFERENCE;
        return type == boolean.class ? 'Z' : type == long.class ? 'J' : (char) (type.getName().charAt(0) - 'a' + 'A');
    }

    static long bits(Object object, long offset, char kind) {
        switch (kind) {
            case FIELD_BOOLEAN: case FIELD_BYTE: return RAW.getByte(object, offset);
            case FIELD_BOOLEAN_IF_ANY: return offset < 0 ? 0 : RAW.getByte(object, offset);
            case FIELD_SHORT: return RAW.getShort(object, offset);
            case FIELD_CHAR: return (char) RAW.getShort(object, offset);
            case FIELD_LONG: case FIELD_DOUBLE: return RAW.getLong(object, offset);
            default: return RAW.getInt(object, offset);
        }
    }
}
