import java.lang.invoke.*;
import java.nio.ByteOrder;

/** As {@code Writers}, with what JDK 8 lacks. */
public class ModernWriters {
    public static int hits;
    int level;

    public static void main(String[] args) throws Throwable {
        ModernWriters own = new ModernWriters();
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandle level = lookup.findVarHandle(ModernWriters.class, "level", int.class);
        level.toMethodHandle(VarHandle.AccessMode.GET_AND_ADD).bindTo(own).invoke(3);
        Expect.shown(own, "ModernWriters{level: 3}");
        lookup.findStaticVarHandle(ModernWriters.class, "hits", int.class).compareAndSet(0, 2);
        byte[] bytes = new byte[6];
        MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN).set(bytes, 1, 0x01020304);
        Expect.shown(bytes);
        long[] counts = new long[2];
        MethodHandles.arrayElementVarHandle(long[].class).getAndAdd(counts, 1, 5L);
        Expect.shown(counts);

        byte[] file = ModernWriters.class.getResourceAsStream("HiddenWriter.class").readAllBytes();
        Class<?> hidden = lookup.defineHiddenClass(file, true).lookupClass();
        ((Runnable) hidden.getDeclaredConstructor(ModernWriters.class).newInstance(own)).run();
        Expect.shown(own, "ModernWriters{level: 4}");
    }
}

class HiddenWriter implements Runnable {
    private final ModernWriters target;

    HiddenWriter(ModernWriters target) {
        this.target = target;
    }

    @Override
    public void run() {
        ModernWriters.hits = 5;
        target.level++;
    }
}
