package java.wavestep;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reads fields without running code or access checks, and writes the shared ring. Hides how JDKs differ in that. */
abstract class Memory {
    static final int RELEASE = release();
    static final Memory RAW = RELEASE > 8 ? new Internal() : new Legacy();

    /** The offset of an instance field, or -1 if the class itself declares none of that name. */
    abstract long offset(Class<?> owner, String name);
    abstract Object staticBase(Field field);
    abstract long staticOffset(Field field);
    abstract byte getByte(Object object, long offset);
    abstract short getShort(Object object, long offset);
    abstract int getInt(Object object, long offset);
    abstract long getLong(Object object, long offset);
    abstract long getLongVolatile(Object object, long offset);
    abstract Object getObject(Object object, long offset);
    abstract boolean compareAndSet(Object object, long offset, int expected, int value);
    /** With a null object, the offset is an address. */
    abstract void copy(Object from, long fromOffset, Object to, long toOffset, long bytes);
    /** The offset of the first element in arrays of this class. */
    abstract long arrayBase(Class<?> array);
    abstract int elementBytes(Class<?> array);
    abstract void putLong(long address, long value);
    abstract void loadFence();
    abstract void storeFence();
    /** Parks the operating system's thread, which for a virtual thread is its carrier. */
    abstract void park(long nanos);
    /** Marks the current thread as interrupted, without the method that its class may have overridden. */
    abstract void interrupt(Thread current);

    private static int release() {
        String version = System.getProperty("java.specification.version");
        return version.startsWith("1.") ? 8 : Integer.parseInt(version);
    }

    /** The offset of the first of these fields, separated by bars, that the class has or inherits. */
    static long field(Class<?> owner, String names) {
        for (int start = 0, end; start < names.length(); start = end + 1) {
            end = (names + '|').indexOf('|', start);
            for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
                long offset = RAW.offset(type, names.substring(start, end));
                if (offset >= 0) return offset;
            }
        }
        throw new IllegalStateException(owner.getName() + " has no field " + names);
    }

    /** As the other, for a class of the JDK's. */
    static long field(String owner, String names) {
        try {
            return field(Class.forName(owner, false, null), names);
        } catch (ClassNotFoundException missing) {
            throw new IllegalStateException(missing);
        }
    }

    /** The first of these classes that this JDK has. It is not initialised. */
    static Class<?> jdkClass(String... names) {
        for (String name : names) {
            try {
                return Class.forName(name, false, null);
            } catch (ClassNotFoundException inAnotherJdk) {
                continue;
            }
        }
        throw new IllegalStateException(names[0]);
    }

    /** What a static field of one of the JDK's classes refers to. */
    static Object constant(Class<?> owner, String name) {
        try {
            Field field = owner.getDeclaredField(name);
            return RAW.getObject(RAW.staticBase(field), RAW.staticOffset(field));
        } catch (NoSuchFieldException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private static final class Internal extends Memory {
        private static final jdk.internal.misc.Unsafe UNSAFE = jdk.internal.misc.Unsafe.getUnsafe();

        @Override long offset(Class<?> owner, String name) {
            try {
                return UNSAFE.objectFieldOffset(owner, name);
            } catch (InternalError missing) {
                return -1;
            }
        }

        /** The method's result is an int or a long, by the release. */
        @Override long arrayBase(Class<?> array) {
            try {
                return ((Number) UNSAFE.getClass().getMethod("arrayBaseOffset", Class.class).invoke(UNSAFE, array)).longValue();
            } catch (ReflectiveOperationException missing) {
                throw new IllegalStateException(missing);
            }
        }

        @Override Object getObject(Object object, long offset) {
            return RELEASE >= 12 ? UNSAFE.getReference(object, offset) : UNSAFE.getObject(object, offset);
        }

        @Override void interrupt(Thread current) {
            long flag = current.getClass() == Thread.class ? -1 : offset(Thread.class, "interrupted");
            if (flag < 0) current.interrupt();
            else UNSAFE.putBooleanVolatile(current, flag, true);
        }

        @Override Object staticBase(Field field) { return UNSAFE.staticFieldBase(field); }
        @Override long staticOffset(Field field) { return UNSAFE.staticFieldOffset(field); }
        @Override byte getByte(Object object, long offset) { return UNSAFE.getByte(object, offset); }
        @Override short getShort(Object object, long offset) { return UNSAFE.getShort(object, offset); }
        @Override int getInt(Object object, long offset) { return UNSAFE.getInt(object, offset); }
        @Override long getLong(Object object, long offset) { return UNSAFE.getLong(object, offset); }
        @Override long getLongVolatile(Object object, long offset) { return UNSAFE.getLongVolatile(object, offset); }
        @Override boolean compareAndSet(Object object, long offset, int expected, int value) { return UNSAFE.compareAndSetInt(object, offset, expected, value); }
        @Override void copy(Object from, long fromOffset, Object to, long toOffset, long bytes) { UNSAFE.copyMemory(from, fromOffset, to, toOffset, bytes); }
        @Override int elementBytes(Class<?> array) { return UNSAFE.arrayIndexScale(array); }
        @Override void putLong(long address, long value) { UNSAFE.putLong(null, address, value); }
        @Override void loadFence() { UNSAFE.loadFence(); }
        @Override void storeFence() { UNSAFE.storeFence(); }
        @Override void park(long nanos) { UNSAFE.park(false, nanos); }
    }

    // Later compilers deprecate these methods, but only JDK 8 runs them.
    @SuppressWarnings({"deprecation", "removal"})
    private static final class Legacy extends Memory {
        private static final sun.misc.Unsafe UNSAFE = sun.misc.Unsafe.getUnsafe();
        private static final int IS_FIELD = 1 << 18;

        @Override long offset(Class<?> owner, String name) {
            try {
                if (owner.getClassLoader() == null) return UNSAFE.objectFieldOffset(owner.getDeclaredField(name));
                return offsetWithoutLoading(owner, name);
            } catch (ReflectiveOperationException | LinkageError | SecurityException missing) {
                return -1;
            }
        }

        /** Reflection would have the class's loader load the type of each field. */
        private static long offsetWithoutLoading(Class<?> owner, String name) throws ReflectiveOperationException {
            Class<?> natives = Class.forName("java.lang.invoke.MethodHandleNatives");
            Class<?> member = Class.forName("java.lang.invoke.MemberName");
            Object[] found = (Object[]) java.lang.reflect.Array.newInstance(member, 1);
            found[0] = UNSAFE.allocateInstance(member);
            Method search = natives.getDeclaredMethod(
                    "getMembers", Class.class, String.class, String.class, int.class, Class.class, int.class, found.getClass());
            Method offset = natives.getDeclaredMethod("objectFieldOffset", member);
            search.setAccessible(true);
            offset.setAccessible(true);
            int count = (Integer) search.invoke(null, owner, name, null, IS_FIELD, null, 0, found);
            return count == 1 ? (Long) offset.invoke(null, found[0]) : -1;
        }

        @Override void interrupt(Thread current) {
            try {
                Method bare = Thread.class.getDeclaredMethod("interrupt0");
                bare.setAccessible(true);
                bare.invoke(current);
            } catch (ReflectiveOperationException | SecurityException refused) {
                current.interrupt();
            }
        }

        @Override Object getObject(Object object, long offset) { return UNSAFE.getObject(object, offset); }
        @Override Object staticBase(Field field) { return UNSAFE.staticFieldBase(field); }
        @Override long staticOffset(Field field) { return UNSAFE.staticFieldOffset(field); }
        @Override byte getByte(Object object, long offset) { return UNSAFE.getByte(object, offset); }
        @Override short getShort(Object object, long offset) { return UNSAFE.getShort(object, offset); }
        @Override int getInt(Object object, long offset) { return UNSAFE.getInt(object, offset); }
        @Override long getLong(Object object, long offset) { return UNSAFE.getLong(object, offset); }
        @Override long getLongVolatile(Object object, long offset) { return UNSAFE.getLongVolatile(object, offset); }
        @Override boolean compareAndSet(Object object, long offset, int expected, int value) { return UNSAFE.compareAndSwapInt(object, offset, expected, value); }
        @Override void copy(Object from, long fromOffset, Object to, long toOffset, long bytes) { UNSAFE.copyMemory(from, fromOffset, to, toOffset, bytes); }
        @Override int elementBytes(Class<?> array) { return UNSAFE.arrayIndexScale(array); }
        @Override long arrayBase(Class<?> array) { return UNSAFE.arrayBaseOffset(array); }
        @Override void putLong(long address, long value) { UNSAFE.putLong(address, value); }
        @Override void loadFence() { UNSAFE.loadFence(); }
        @Override void storeFence() { UNSAFE.storeFence(); }
        @Override void park(long nanos) { UNSAFE.park(false, nanos); }
    }
}
