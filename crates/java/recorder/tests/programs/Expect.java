import java.lang.reflect.Array;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.*;

/** Prints what the recording must show for a value. The test reads {@code value} at the first line of each call. */
class Expect {
    static void shown(Object value) {
        System.out.println((Spelling.isUnordered(value) ? "~" : "=") + Spelling.of(value));
    }

    static void shown(Object value, String text) {
        System.out.println("=" + text);
    }
}

/** Spells a value through Java's own methods. Its steps are not recorded. */
class Spelling {
    static boolean isUnordered(Object value) {
        if (value instanceof LinkedHashMap || value instanceof LinkedHashSet) return false;
        return value instanceof HashMap || value instanceof HashSet || value instanceof ConcurrentHashMap
                || value instanceof ConcurrentHashMap.KeySetView || value != null && value.getClass().getName().contains("Immutable")
                && !(value instanceof List);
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
