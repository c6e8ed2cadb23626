package java.wavestep;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;

/** Reads the objects of test frameworks and build tools, which the agent cannot link against. */
final class Reflection {
    private Reflection() {}

    /** Calls a getter, and unwraps an optional result. Null if there is no such getter. */
    static Object get(Object object, String getter) {
        if (object == null) return null;
        try {
            Method method = object.getClass().getMethod(getter);
            method.setAccessible(true);
            Object result = method.invoke(object);
            return result instanceof Optional ? ((Optional<?>) result).orElse(null) : result;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError missing) {
            return null;
        }
    }

    /** The object's class, or the superclass of it, that has this name. Null if none has. */
    static Class<?> ancestor(Object object, String name) {
        for (Class<?> type = object == null ? null : object.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(name)) return type;
        }
        return null;
    }

    /** A field that the named class declares, or {@code otherwise} if the object has none. */
    static Object field(Object object, String owner, String name, Object otherwise) {
        Class<?> type = ancestor(object, owner);
        if (type == null) return otherwise;
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(object);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError missing) {
            return otherwise;
        }
    }
}
