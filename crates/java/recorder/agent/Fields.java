package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.util.concurrent.atomic.LongAdder;

/** Reads the fields that wavestep names. Each comes with a letter: its type's, or one of those in {@link Wire}. */
final class Fields extends Reader {
    private static Object vacancy;

    private final char[] letters;
    private final long[] offsets;

    /** From its third text on, the answer has for each field: how many superclasses up it is, its letter, its names. */
    Fields(Class<?> subject, String[] answer) {
        int count = Math.max(0, answer.length - 2) / 3;
        letters = new char[count];
        offsets = new long[count];
        for (int i = 0; i < count; i++) {
            Class<?> owner = subject;
            for (int up = Integer.parseInt(answer[2 + 3 * i]); up > 0; up--) owner = owner.getSuperclass();
            letters[i] = answer[3 + 3 * i].charAt(0);
            if (letters[i] != ITSELF) offsets[i] = Memory.field(owner, answer[4 + 3 * i]);
            if (tag(letters[i]) == INT && owner.getClassLoader() == null) letters[i] = width(owner, answer[4 + 3 * i]);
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
        return object instanceof String ? ((String) object).length() : letters.length;
    }

    @Override
    int pushCells(Object object) {
        for (int i = 0; i < letters.length; i++) {
            char letter = letters[i];
            if (letter == 'L') Heap.cell(RAW.getObject(object, offsets[i]));
            else if (tag(letter) != OBJECT) Heap.primitive(PUSH, tag(letter), bits(object, offsets[i], letter));
            else if (letter == ITSELF) pushItself(object);
            else pushSpecial(object, letter, RAW.getObject(object, offsets[i]));
        }
        return letters.length;
    }

    private static void pushItself(Object object) {
        if (object instanceof String) Ring.text(PUSH, (String) object);
        else if (object instanceof Class) Ring.text(PUSH, ((Class<?>) object).getName());
        else if (object.getClass() == LongAdder.class) Heap.primitive(PUSH, LONG, ((LongAdder) object).sum());
        else Ring.put(PUSH | UNKNOWN);
    }

    private static void pushSpecial(Object object, char letter, Object value) {
        if (letter == CAUSE) {
            Heap.cell(value == object ? null : value);
        } else if (letter == MESSAGE) {
            // The JVM words this one's message only when it is asked for.
            Heap.cell(object.getClass() == NullPointerException.class ? ((Throwable) object).getMessage() : value);
        } else if (letter == WORDED) {
            if (object.getClass().getClassLoader() == null) Heap.cell(((Throwable) object).getMessage());
            else if (value != null) Heap.cell(value);
            else Ring.put(PUSH | UNKNOWN);
        } else if (letter == KEYS) {
            Heap.keysCell(value);
        } else if (letter == ELEMENTS || letter == OCCUPIED) {
            for (Object element : (Object[]) value) {
                if (element != null || letter == ELEMENTS) Heap.cell(element);
            }
        } else if (letter == SECOND) {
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
        for (int i = 0; i < letters.length; i++) {
            if (tag(letters[i]) != OBJECT) digest = mix(digest, bits(object, offsets[i], letters[i]));
            else if (letters[i] != ITSELF) digest = mix(digest, System.identityHashCode(RAW.getObject(object, offsets[i])));
        }
        return digest;
    }

    /** The tag of values whose type has this letter. */
    static int tag(char letter) {
        switch (letter) {
            case 'Z': case FLAG: return BOOLEAN;
            case 'B': case 'S': case 'I': return INT;
            case 'C': return CHAR;
            case 'F': return FLOAT;
            case 'J': return LONG;
            case 'D': return DOUBLE;
            default: return OBJECT;
        }
    }

    /** The letter that stands for a type in a descriptor, with L for arrays too. */
    static char letter(Class<?> type) {
        if (!type.isPrimitive()) return 'L';
        return type == boolean.class ? 'Z' : type == long.class ? 'J' : (char) (type.getName().charAt(0) - 'a' + 'A');
    }

    static long bits(Object object, long offset, char letter) {
        switch (letter) {
            case 'Z': case 'B': return RAW.getByte(object, offset);
            case 'S': return RAW.getShort(object, offset);
            case 'C': return (char) RAW.getShort(object, offset);
            case 'J': case 'D': return RAW.getLong(object, offset);
            default: return RAW.getInt(object, offset);
        }
    }
}
