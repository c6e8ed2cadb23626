package java.wavestep;

import static java.wavestep.Wire.*;

import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/**
 * Sends the notices about threads, and names the objects in them. For the holder of the {@link Gate}.
 *
 * <p>Whether a thread has to wait is a matter of timing. So an object that the program has not held gets a
 * stand-in, which has only a label, and the ids of the other objects are the same in every run.
 */
final class Threads {
    /** The id of a lock, a thread or a stand-in. A lock is found by its key, which for the JDK's is its synchronizer. */
    static final class Name extends WeakTable.Note {
        final long id;

        Name(Object key, long id) {
            super(key);
            this.id = id;
        }
    }

    static final class Names extends WeakTable<Name> {
        @Override
        void dropped(Name name) {
            if (name.id >= FIRST_STAND_IN) Ring.put(FORGET | name.id << 8);
        }
    }

    static final Names NAMES = new Names();

    private static final long FIRST_STAND_IN = 1L << 48;
    private static long standIns;

    private Threads() {}

    static void tell(int notice, int number, long subject) {
        Ring.put(Ring.word(THREADING | notice << 8, number), subject);
    }

    /** As the other, for a notice that has a text. */
    static void tell(int notice, int number, long subject, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Ring.bytes(bytes, 0, bytes.length, false);
        tell(notice, number, subject);
    }

    /** The current thread's state, if the recording knows the thread and it is at work for the program. */
    static ThreadState ofProgram() {
        ThreadState state = ThreadState.existing();
        return state == null || state.id < 0 || state.muted > 0 || state.busy || state.isQueued ? null : state;
    }

    /** The next events will be another thread's. */
    static void leaving(ThreadState state) {
        if (state.holds != null) state.holds.publish();
        if (state.isQueued) tell(THREAD_READY, 0, 0);
    }

    /** This thread has just been given its number. */
    static void appeared(ThreadState state, Thread thread) {
        Tasks.tellStart(thread);
        Name joined = NAMES.find(thread);
        if (joined != null) tell(THREAD_IS, 0, joined.id);
        if (!Gate.isVirtual(thread)) Watcher.watch(state);
    }

    /** The id of an object that is waited on, or of its monitor. */
    static long idOf(Object object) {
        Name name = NAMES.find(object);
        if (name != null) return name.id;
        // The monitor of such an object is not the lock that the object is.
        Tracked tracked = object instanceof Lock || object instanceof ReadWriteLock ? null : Heap.of(object);
        return tracked != null ? tracked.shownId : idOf(object, null);
    }

    /** The id for a key from now on: that of the object which the program knows it by, if there is one. */
    static long idOf(Object key, Object shown) {
        Name name = NAMES.find(key);
        if (name == null) {
            Tracked tracked = Heap.of(shown);
            name = new Name(key, tracked != null ? tracked.shownId : standIn(label(key)));
            NAMES.add(name);
        }
        return name.id;
    }

    static long standIn(String label) {
        long id = FIRST_STAND_IN + standIns++;
        tell(THREAD_STAND_IN, 0, id, label);
        return id;
    }

    private static String label(Object object) {
        if (object instanceof Class) return withoutPackage(((Class<?>) object).getName()) + ".class";
        return label(object.getClass().getName(), System.identityHashCode(object));
    }

    /** As in {@code Object@1b6d3586}. A synchronizer goes by the class that it serves. */
    static String label(String className, int identityHash) {
        int nested = className.indexOf('$');
        String shown = nested > 0 && className.endsWith("Sync") ? className.substring(0, nested) : className;
        return withoutPackage(shown) + '@' + Integer.toHexString(identityHash);
    }

    private static String withoutPackage(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }
}
