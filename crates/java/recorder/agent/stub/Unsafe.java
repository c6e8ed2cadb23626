package jdk.internal.misc;

import java.lang.reflect.Field;

/** Stands in for the JDK's own class, so that any javac can compile the agent. It is left out of the jar. */
public abstract class Unsafe {
    public static native Unsafe getUnsafe();
    public native long objectFieldOffset(Class<?> owner, String name);
    public native Object staticFieldBase(Field field);
    public native long staticFieldOffset(Field field);
    public native byte getByte(Object object, long offset);
    public native short getShort(Object object, long offset);
    public native int getInt(Object object, long offset);
    public native long getLong(Object object, long offset);
    public native long getLongVolatile(Object object, long offset);
    public native boolean compareAndSetInt(Object object, long offset, int expected, int value);
    public native void copyMemory(Object from, long fromOffset, Object to, long toOffset, long bytes);
    public native int arrayIndexScale(Class<?> array);
    /** Until JDK 11. */
    public native Object getObject(Object object, long offset);
    /** From JDK 12. */
    public native Object getReference(Object object, long offset);
    public native void putLong(Object object, long offset, long value);
    public native void putBooleanVolatile(Object object, long offset, boolean value);
    public native void loadFence();
    public native void storeFence();
    public native void park(boolean absolute, long nanos);
}
