import java.lang.reflect.Array;
import java.util.*;
import java.util.concurrent.atomic.*;

/** Prints what the recording must show for a value. The test reads {@code value} at the first line of each call. */
class Expect {
    static void shown(Object value) {
        System.out.println(Spelling.of(value));
    }

    static void shown(Object value, String text) {
        System.out.println(text);
    }
}

/** Spells a value through Java's own methods. Its steps are not recorded. */
class Spelling {
    /** From JDK 21 on, a reversed view of what has one. Otherwise the value itself. */
    static Object reversed(Object value) {
        try {
            Class<?> sequenced = Class.forName(value instanceof Map ? "java.util.SequencedMap" : "java.util.SequencedCollection");
            return sequenced.isInstance(value) ? sequenced.getMethod("reversed").invoke(value) : value;
        } catch (ReflectiveOperationException before21) {
            return value;
        }
    }

    static String of(Object value) {
        if (value instanceof CharSequence) return "\"" + value + "\"";
        if (value instanceof Character) return "'" + value + "'";
        if (value instanceof AtomicReference) return of(((AtomicReference<?>) value).get());
        StringJoiner parts = value instanceof Map || value instanceof Set ? new StringJoiner(", ", "{", "}") : new StringJoiner(", ", "[", "]");
        if (value instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) parts.add(of(entry.getKey()) + ": " + of(entry.getValue()));
        } else if (value instanceof Collection) {
            for (Object element : (Collection<?>) value) parts.add(of(element));
        } else if (value != null && value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) parts.add(of(Array.get(value, i)));
        } else {
            return String.valueOf(value);
        }
        return parts.toString();
    }
}
