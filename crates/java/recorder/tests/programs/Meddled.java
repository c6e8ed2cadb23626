import java.io.*;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.atomic.*;

/** Holds objects that a library changes behind its back. */
public class Meddled {
    static class Point {
        int x;
        volatile int y;
        volatile long z;
        volatile String name;
    }

    static char[] kept;

    public static void main(String[] args) throws Exception {
        Point point = new Point();
        Meddler.move(point);
        Expect.shown(point, "Point{x: 1, y: 0, z: 0, name: null}");
        Meddler.moveAny(point);
        Expect.shown(point, "Point{x: 2, y: 0, z: 0, name: null}");
        Meddler.updateLast();
        Expect.shown(point, "Point{x: 2, y: 3, z: 4, name: \"p\"}");
        if (!System.getProperty("java.version").startsWith("1.")) {
            Meddler.pokeLast();
            Expect.shown(point, "Point{x: 5, y: 3, z: 4, name: \"p\"}");
        }

        List<byte[]> arrays = Arrays.asList(new byte[2], new byte[3]);
        for (Random random : Arrays.asList(new Random(1), new java.security.SecureRandom())) {
            arrays.forEach(random::nextBytes);
            Expect.shown(arrays);
        }
        arrays.forEach(ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5})::get);
        Expect.shown(arrays);

        Writer sink = new Writer() {
            @Override public void write(char[] buffer, int start, int length) { Expect.shown(kept = buffer); }
            @Override public void flush() {}
            @Override public void close() {}
        };
        Writer buffered = new BufferedWriter(sink, 2);
        buffered.write("abcde");
        Expect.shown(kept);
        char[] own = {'o'};
        sink.write(own, 0, 1);
        own[0] = 'k';
        Expect.shown(kept);
    }
}

/** The test puts this one in a jar, which makes it a library. */
class Meddler {
    private static Meddled.Point last;

    static void move(Meddled.Point point) {
        point.x++;
        last = point;
    }

    static void moveAny(Object point) {
        move((Meddled.Point) point);
    }

    static void updateLast() {
        AtomicIntegerFieldUpdater.newUpdater(Meddled.Point.class, "y").addAndGet(last, 3);
        AtomicLongFieldUpdater.newUpdater(Meddled.Point.class, "z").set(last, 4);
        AtomicReferenceFieldUpdater.newUpdater(Meddled.Point.class, String.class, "name").compareAndSet(last, null, "p");
    }

    static void pokeLast() throws ReflectiveOperationException {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        unsafe.putInt(last, unsafe.objectFieldOffset(Meddled.Point.class.getDeclaredField("x")), 5);
    }
}
