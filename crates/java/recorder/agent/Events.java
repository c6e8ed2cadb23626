package java.wavestep;

import static java.wavestep.Wire.*;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;

/** The hooks patched into the JDK for what is not a change to an object: output, input, and the lives of threads. */
public final class Events {
    private static final byte[] NOTHING = {};

    private Events() {}

    /** Records bytes on their way to a standard stream. Returns how many are still to be written there. */
    public static int writing(Object descriptor, Object bytes, int start, int length) {
        boolean standard = descriptor == FileDescriptor.out || descriptor == FileDescriptor.err;
        if (!standard || Agent.outputRelayed || bytes == null) return length;
        if (start < 0 || length <= 0 || length > ((byte[]) bytes).length - start) return length;
        boolean recorded = output(descriptor == FileDescriptor.err, (byte[]) bytes, start, length);
        return recorded && Agent.capturing ? 0 : length;
    }

    /** As the other. Returns what is still to be written. */
    public static byte[] writing(Object descriptor, Object bytes) {
        byte[] all = (byte[]) bytes;
        return all != null && writing(descriptor, all, 0, all.length) == 0 ? NOTHING : all;
    }

    /** A single byte cannot be held back, so when output is captured it is left to reach the pipe. */
    public static void writingByte(Object descriptor, int value) {
        if (!Agent.capturing) writing(descriptor, new byte[] {(byte) value});
    }

    static boolean output(boolean isError, byte[] bytes, int start, int length) {
        ThreadState state = Gate.enter();
        if (state == null) return false;
        try {
            Ring.bytes(bytes, start, length, false);
            Ring.put(Ring.word(OUTPUT, isError ? 1 : 0));
            return true;
        } finally {
            state.busy = false;
        }
    }

    /** The program is about to read from a file, and so perhaps to wait for its user. */
    public static void reading(Object stream, Object descriptor) throws IOException {
        if (descriptor != FileDescriptor.in || !Ring.Mapped.DEBUGGING || stream.getClass() != FileInputStream.class) return;
        if (((FileInputStream) stream).available() == 0) Hooks.tell(READING);
    }

    public static void uncaught(Object exception) {
        if (!hasRun()) return;
        Hooks.write(exception, UNCAUGHT);
        if (Ring.Mapped.DEBUGGING) Hold.leaving();
    }

    public static void threadRenamed(Object thread) {
        ThreadState state = thread == Thread.currentThread() && hasRun() ? Gate.enter() : null;
        if (state == null) return;
        try {
            Gate.noteName(state, state.thread.getName());
        } finally {
            state.busy = false;
        }
    }

    public static void threadEnding(Object thread) {
        if (thread != Thread.currentThread()) return;
        ThreadState state = hasRun() || Dirty.isWriter((Thread) thread) ? Gate.enterCurrent() : null;
        if (state == null) return;
        try {
            Races.settle(state);
            Gate.retire(state);
        } finally {
            state.busy = false;
        }
    }

    /** Returns the size of stack for a thread that asks for this one, since recorded frames are larger. */
    public static long stackSize(long wanted) {
        return wanted > 0 && wanted < LARGEST_STACK ? Math.min(wanted * STACK_FACTOR, LARGEST_STACK) : wanted;
    }

    public static void halting(int status) {
        Hooks.write(status, HALTING);
    }

    /** The JVM begins (1) or ends (-1) work of its own on this thread, such as loading a class. */
    public static void mute(int change) {
        ThreadState state = ThreadState.existing();
        if (state != null) state.muted = Math.max(0, state.muted + change);
    }

    private static boolean hasRun() {
        ThreadState state = ThreadState.existing();
        return state != null && state.id >= 0;
    }
}
