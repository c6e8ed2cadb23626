package java.wavestep;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;

/**
 * Calls by reflection or by a handle. Some of the JDK's methods can hold no {@link Barriers}, so their callers have
 * them. An indirect call does not name its method, which must be looked at as the program runs.
 */
public final class IndirectCalls {
    /** Whether there is a handle to such a method. It may be bound to any object. Few programs make one. */
    private static volatile boolean hasUnseenHandle;

    private IndirectCalls() {}

    /** {@code Method.invoke} is ending. */
    public static void invoked(Object reflected, Object arguments) {
        Method method = (Method) reflected;
        if (arguments == null || method.getDeclaringClass().getClassLoader() != null) return;
        boolean isUnsafe = writesByUnsafe(method.getDeclaringClass(), method.getName());
        for (Object argument : (Object[]) arguments) {
            if (isUnsafe || Changes.isArray(argument)) Dirty.mark(argument);
        }
    }

    /** A handle is being looked up, for a method of a class or of an object. */
    public static void lookingUp(Object owner, Object name, Object type) {
        if (owner == null || name == null || type == null) return;
        noteHandle(owner instanceof Class ? (Class<?>) owner : owner.getClass(), (String) name, ((MethodType) type).parameterCount());
    }

    public static void unreflecting(Object reflected) {
        Method method = (Method) reflected;
        if (method != null) noteHandle(method.getDeclaringClass(), method.getName(), method.getParameterCount());
    }

    /** A handle has been called. */
    public static void handleCalled() {
        if (hasUnseenHandle) Dirty.markAll();
    }

    private static void noteHandle(Class<?> owner, String name, int parameters) {
        if (owner.getClassLoader() != null || parameters == 0) return;
        boolean fillsArray = name.equals("arraycopy") || name.equals("getChars") || name.equals("toArray");
        if (fillsArray || owner == Array.class && name.startsWith("set") || writesByUnsafe(owner, name)) hasUnseenHandle = true;
    }

    /** Since JDK 9, the {@code Unsafe} that programs can reach is ordinary code, and has barriers. */
    private static boolean writesByUnsafe(Class<?> owner, String name) {
        if (!owner.getName().equals(Memory.RELEASE == 8 ? "sun.misc.Unsafe" : "jdk.internal.misc.Unsafe")) return false;
        return name.startsWith("put") || name.contains("And") || name.equals("copyMemory") || name.equals("setMemory");
    }
}
