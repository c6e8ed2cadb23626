import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.*;
import java.util.stream.Stream;

/** What needs Java 17. */
public class Modern {
    record Point(int x, double y) {}

    int hits;

    public static void main(String[] args) throws ReflectiveOperationException {
        for (Object value : new Object[] {
            List.of(), List.of(1), List.of(1, 2), List.of(1, 2, 3), Stream.of(1, null).toList(),
            Set.of(), Set.of("a"), Set.of("a", "b"), Set.of(1, 2, 3), Map.of(), Map.of(1, 2), Map.of(1, 2, 3, 4),
        }) {
            Expect.shown(value);
        }
        Expect.shown(new Point(1, 2), "Point{x: 1, y: 2.0}");
        Modern modern = new Modern();
        VarHandle hits = MethodHandles.lookup().findVarHandle(Modern.class, "hits", int.class);
        hits.compareAndSet(modern, 0, 4);
        Expect.shown(modern, "Modern{hits: 4}");
        long[] longs = new long[2];
        MethodHandles.arrayElementVarHandle(long[].class).setVolatile(longs, 1, 5L);
        Expect.shown(longs);
        if (Runtime.version().feature() >= 21) {
            Object reversed = List.class.getMethod("reversed").invoke(new LinkedList<>(List.of(1, 2)));
            Expect.shown(reversed);
        }
    }
}
