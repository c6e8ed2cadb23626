package java.wavestep;

import java.util.Arrays;

/** For each of one thread's recorded frames, the call that it made last. Only a debugged program keeps these. */
final class OpenCalls {
    private static final int NONE = -1;

    private int[] callees = {NONE};
    /** Null for a call that has no receiver. */
    private Class<?>[] receivers = {null};

    void put(int depth, int callee, Class<?> receiver) {
        if (depth >= callees.length) grow(2 * depth);
        callees[depth] = callee;
        if (receivers[depth] != receiver) receivers[depth] = receiver;
    }

    /** The frame has ended, and its receiver's class must be free to unload. */
    void forget(int depth) {
        if (depth < callees.length) put(depth, NONE, null);
    }

    /** Whether nothing that the frame's call does can be seen from outside before the next hook. */
    boolean isHarmless(int depth) {
        if (depth == 0) return false;
        // A frame that has made no call of its own is in one that needs no hook, or is initialising its own class.
        if (depth >= callees.length || callees[depth] == NONE) return true;
        return Verdicts.isHarmless(callees[depth], receivers[depth]);
    }

    private void grow(int length) {
        int[] more = Arrays.copyOf(callees, length);
        for (int depth = callees.length; depth < length; depth++) more[depth] = NONE;
        receivers = Arrays.copyOf(receivers, length);
        callees = more;
    }
}
