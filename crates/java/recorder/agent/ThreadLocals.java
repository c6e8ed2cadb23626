package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.lang.ref.Reference;

/** Reads what the current thread has in a {@code ThreadLocal}. Unlike {@code get}, that makes no initial value. */
final class ThreadLocals {
    private final long mapField = Memory.field(Thread.class, "threadLocals");
    private final long tableField = Memory.field("java.lang.ThreadLocal$ThreadLocalMap", "table");
    private final long valueField = Memory.field("java.lang.ThreadLocal$ThreadLocalMap$Entry", "value");

    /** Pushes three cells: the thread's number, whether it has a value, and the value. */
    void push(Object local) {
        Thread thread = Thread.currentThread();
        Object entry = entry(thread, local);
        Heap.primitive(PUSH, INT, mayBeErased(thread) ? -1 : ThreadState.current().id);
        Heap.primitive(PUSH, BOOLEAN, entry == null ? 0 : 1);
        Heap.cell(entry == null ? null : RAW.getObject(entry, valueField));
    }

    /** The JDK drops all the values of some of its own threads between tasks, and no hook sees that. */
    private static boolean mayBeErased(Thread thread) {
        for (Class<?> type = thread.getClass(); type != Thread.class; type = type.getSuperclass()) {
            String name = type.getName();
            if (name.endsWith(".ForkJoinWorkerThread") || name.endsWith(".InnocuousThread")) return true;
        }
        return false;
    }

    private Object entry(Thread thread, Object local) {
        Object map = RAW.getObject(thread, mapField);
        if (map == null) return null;
        for (Object entry : (Object[]) RAW.getObject(map, tableField)) {
            if (entry != null && ((Reference<?>) entry).get() == local) return entry;
        }
        return null;
    }
}
