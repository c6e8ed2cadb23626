package java.wavestep;

import static java.wavestep.Memory.RAW;

/**
 * The way from an object to a field of one of its parts, as in {@code holder>InetAddress$InetAddressHolder.address}.
 * After each {@code >} comes the end of the name of a class of the JDK's. The way ends at a part of any other class.
 */
final class FieldPath {
    private final Class<?>[] classesSeen;
    private final String[] owners;
    private final String[] names;
    /** For each step, where its field is in an object of the class last seen there, or -1 if that is no owner. */
    private final long[] offsets;
    private final long first;

    private FieldPath(long first, String[] steps) {
        this.first = first;
        int count = steps.length - 1;
        classesSeen = new Class<?>[count];
        owners = new String[count];
        names = new String[count];
        offsets = new long[count];
        for (int i = 0; i < count; i++) {
            String step = steps[i + 1];
            int dot = step.lastIndexOf('.');
            boolean hasField = dot >= 0 && Character.isLowerCase(step.charAt(dot + 1));
            owners[i] = '.' + (hasField ? step.substring(0, dot) : step);
            names[i] = hasField ? step.substring(dot + 1) : null;
        }
    }

    /** Null for a plain field, and for a class that lacks the field that the way starts with. */
    static FieldPath of(Class<?> owner, String way) {
        String[] steps = way.split(">");
        return steps.length > 1 && exists(owner, steps[0]) ? new FieldPath(Memory.field(owner, steps[0]), steps) : null;
    }

    static boolean exists(Class<?> owner, String name) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            if (RAW.offset(type, name) >= 0) return true;
        }
        return false;
    }

    /** The part at the end of the way, or null. */
    Object lastPart(Object object) {
        long offset = first;
        for (int i = 0; i < owners.length; i++) {
            object = RAW.getObject(object, offset);
            if (object == null) return null;
            if (classesSeen[i] != object.getClass()) learn(i, object.getClass());
            offset = offsets[i];
            if (offset < 0) return null;
        }
        return object;
    }

    /** Where the field is in what {@link #lastPart} has just given. */
    long lastOffset() {
        return offsets[offsets.length - 1];
    }

    private void learn(int step, Class<?> seen) {
        Class<?> owner = seen;
        while (owner != null && (owner.getClassLoader() != null || !owner.getName().endsWith(owners[step]))) {
            owner = owner.getSuperclass();
        }
        if (owner == null) offsets[step] = -1;
        else offsets[step] = names[step] == null ? 0 : Memory.field(owner, names[step]);
        // Holding one of the program's classes would keep its loader alive.
        classesSeen[step] = seen.getClassLoader() == null ? seen : null;
    }
}
