package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.lang.reflect.Array;
import jdk.internal.vm.annotation.DontInline;

/**
 * Write barriers: what unrecorded code calls after it has written to an object. Each marks the object {@link Dirty}.
 * Nearly all writes are to objects that the recording has not named, so the tests for that come first and are inlined.
 *
 * <p>A write that another thread may act on at once has a barrier on each side. What the first returns goes to the second.
 */
public final class Barriers {
    private static final long LOCK_BITS = 7;
    private static final long UNLOCKED = 1;
    private static final long BIASED = 5;
    /** Where an unlocked object's header has its identity hash, or 0 if this JVM keeps it elsewhere. */
    private static final long HASH_BITS = hashBits();

    /** By a class's key, whether an object of it has shown its fields. It is volatile so that no loop reads it only once. */
    private static volatile boolean[] watched = new boolean[CLASS_KEYS];

    private Barriers() {}

    private static long hashBits() {
        if (!System.getProperty("java.vm.name", "").contains("64-Bit Server")) return 0;
        Object sample = new Object();
        long hash = System.identityHashCode(sample);
        long header = RAW.getLongVolatile(sample, 0);
        for (int shift = 8; shift <= 11; shift += 3) {
            if ((header >>> shift & Integer.MAX_VALUE) == hash) return (long) Integer.MAX_VALUE << shift;
        }
        return 0;
    }

    /** Makes the barriers heed writes that name this class. */
    static void watch(Class<?> owner) {
        boolean[] all = watched;
        all[owner.getName().hashCode() & CLASS_KEYS - 1] = true;
        watched = all;
    }

    /** A first sieve. Naming an object gives it an identity hash, which most objects never get. */
    static boolean mayBeNamed(Object object) {
        if (object == null) return false;
        if (HASH_BITS == 0) return true;
        long header = RAW.getLongVolatile(object, 0);
        return (header & (HASH_BITS | LOCK_BITS)) != UNLOCKED && (header & LOCK_BITS) != BIASED;
    }

    /** Null for an object whose changes are of no interest. */
    static Tracked followed(Object object) {
        Tracked tracked = Agent.patching && mayBeNamed(object) ? Heap.of(object) : null;
        return tracked == null || tracked.size == Tracked.FAR || tracked.size == Tracked.ABANDONED ? null : tracked;
    }

    /** A field has been written, by an instruction that names the class with this key. */
    public static void field(Object object, int key) {
        if (watched[key]) markFields(object, 0);
    }

    public static Object beginField(Object object, int key) {
        return watched[key] ? markFields(object, 1) : null;
    }

    public static void endField(Object object, Object begun, int key) {
        if (watched[key]) end(object, begun);
    }

    public static void element(Object array, int index) {
        if (mayBeNamed(array)) markElements(array, index, 1);
    }

    public static void elements(Object array, int from, int count) {
        if (count > 0 && mayBeNamed(array)) markElements(array, from, count);
    }

    /** A copy into an array of references may throw midway, at one of the wrong class. */
    public static void copying(Object array, int from, int count) {
        if (array instanceof Object[] && from >= 0 && count <= ((Object[]) array).length - from) elements(array, from, count);
    }

    /** {@code Unsafe} is about to write some bytes of an object. The base of a static is its class. */
    public static Object beginMemory(Object base, long offset, long bytes) {
        return mayBeNamed(base) ? markMemory(base, offset, bytes, 1) : null;
    }

    public static void endMemory(Object base, long offset, long bytes, Object begun) {
        if (begun != null || mayBeNamed(base)) markMemory(base, offset, bytes, begun == null ? 0 : -1, (Tracked) begun);
        if (base instanceof Class) Statics.writtenAt((Class<?>) base, offset);
    }

    @DontInline
    private static void end(Object object, Object begun) {
        if (begun == null) markFields(object, 0);
        else Dirty.mark((Tracked) begun, Dirty.WHOLE, 0, -1);
    }

    /** A collection is left alone, since it reports its changes one by one. */
    @DontInline
    private static Tracked markFields(Object object, int begun) {
        Tracked tracked = followed(object);
        if (tracked == null || !tracked.layout.showsFields()) return null;
        Dirty.mark(tracked, Dirty.WHOLE, 0, begun);
        return tracked;
    }

    @DontInline
    private static void markElements(Object array, int from, int count) {
        Tracked tracked = followed(array);
        if (tracked != null) Dirty.mark(tracked, from, from + count, 0);
    }

    private static Tracked markMemory(Object base, long offset, long bytes, int begun) {
        return markMemory(base, offset, bytes, begun, null);
    }

    @DontInline
    private static Tracked markMemory(Object base, long offset, long bytes, int begun, Tracked known) {
        // To find a locked object's identity hash is slow, and its class's is at hand.
        if (!Agent.patching || !Layout.isKnown(base.getClass())) return null;
        Tracked tracked = known != null ? known : followed(base);
        if (tracked == null) return null;
        Layout layout = tracked.layout;
        if (layout.elementBytes > 0) {
            long start = offset - layout.arrayBase;
            long end = Math.min((start + bytes + layout.elementBytes - 1) / layout.elementBytes, Array.getLength(base));
            Dirty.mark(tracked, (int) Math.max(0, start / layout.elementBytes), (int) end, begun);
        } else if (layout.showsFields()) {
            Dirty.mark(tracked, Dirty.WHOLE, 0, begun);
        } else {
            return null;
        }
        return tracked;
    }
}
