package java.wavestep;

import static java.wavestep.Memory.RAW;

/** Write barriers: what unrecorded code calls after it has written to an object. Each marks the object {@link Dirty}. */
public final class Barriers {
    private static final long LOCK_BITS = 7;
    private static final long UNLOCKED = 1;
    private static final long BIASED = 5;
    /** Where an unlocked object's header has its identity hash, or 0 if this JVM keeps it elsewhere. */
    private static final long HASH_BITS = hashBits();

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

    /** A first sieve. Naming an object gives it an identity hash, which most objects never get. */
    static boolean mayBeNamed(Object object) {
        if (object == null) return false;
        if (HASH_BITS == 0) return true;
        long header = RAW.getLongVolatile(object, 0);
        return (header & (HASH_BITS | LOCK_BITS)) != UNLOCKED && (header & LOCK_BITS) != BIASED;
    }
}
