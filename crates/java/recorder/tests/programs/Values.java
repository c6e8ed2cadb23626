import java.io.*;
import java.lang.reflect.*;
import java.math.*;
import java.nio.ByteBuffer;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.*;

/** Values of the JDK's types, and changes that only library code sees. */
public class Values {
    enum Planet { EARTH(6), MARS(3) { }; final int radius; Planet(int radius) { this.radius = radius; } }

    interface Sorter { void sort(int[] all); }

    static class Base { int hidden = 1; }
    static class Cell extends Base implements Serializable {
        private static final long serialVersionUID = 1;
        static long total;
        int hidden = 2;
        volatile int count;
        String label;
    }

    static class Failure extends Exception {
        private static final long serialVersionUID = 1;
        final int code = Integer.parseInt("4");
        Failure(String message) { super(message); }
    }

    public static void main(String[] args) throws Exception {
        numbers();
        times();
        holders();
        reflection();
        borrowed();
    }

    static void numbers() {
        Random random = new Random(3);
        for (int i = 0; i < 60; i++) {
            BigInteger whole = new BigInteger(1 + random.nextInt(150), random).multiply(BigInteger.valueOf(i % 3 - 1));
            Expect.shown(whole);
            Expect.shown(new BigDecimal(whole, random.nextInt(70) - 12));
            Expect.shown(new UUID(random.nextLong(), random.nextInt()));
        }
        Expect.shown(new Object[] {(byte) -1, (short) -2, 3, 4L << 40, 0.1f, 1e-4, 'c', true, null, Float.NaN});
        Expect.shown(new Object[] {new byte[] {-1}, new short[] {-2}, new long[] {-3}, new float[] {1e10f}, new boolean[] {true}, new char[] {'c'}});
        Expect.shown(new String(new char[9000]).replace('\0', 'x'));
    }

    static void times() {
        Random random = new Random(5);
        for (int i = 0; i < 60; i++) {
            int nanos = new int[] {0, 120_000_000, 123_400_000, 7}[i % 4];
            Instant instant = Instant.ofEpochSecond((random.nextLong() >> 20 + i % 20) / 60 * 60 + i % 3, nanos);
            ZonedDateTime zoned = instant.atZone(i % 2 == 0 ? ZoneId.of("Asia/Kolkata") : ZoneOffset.ofHours(-i % 5));
            Duration duration = Duration.ofSeconds(random.nextInt() >> i % 32, nanos);
            for (Object value : new Object[] {
                instant, zoned, zoned.toOffsetDateTime(), zoned.toLocalDateTime(), zoned.toOffsetDateTime().toOffsetTime(),
                zoned.getZone(), zoned.getMonth(), Year.from(zoned), YearMonth.from(zoned), MonthDay.from(zoned),
                duration, Period.of(i % 2, -i % 3, i % 5),
            }) {
                Expect.shown(value);
            }
        }
    }

    static void holders() {
        AtomicInteger count = new AtomicInteger(1);
        AtomicBoolean flag = new AtomicBoolean();
        AtomicReference<String> name = new AtomicReference<>();
        AtomicLongArray longs = new AtomicLongArray(2);
        Object[] all = {count, flag, name, longs};
        Runnable increment = count::incrementAndGet;
        increment.run();
        count.updateAndGet(n -> n * 10);
        flag.compareAndSet(false, true);
        name.set("Ann");
        longs.addAndGet(1, 5);
        Expect.shown(all);
        Expect.shown(new Object[] {Collections.emptyList(), Collections.singleton(1), Collections.singletonMap("a", 'b'), Planet.MARS});
        Expect.shown(Optional.of(3), "Optional{value: 3}");
        Expect.shown(int[].class, "int[].class");
        Failure failure = new Failure("outer");
        failure.initCause(new IOException("inner"));
        Expect.shown(failure, "Failure{message: \"outer\", cause: IOException{message: \"inner\", cause: null}, code: 4}");
        Map<String, Integer> map = new TreeMap<>(Collections.singletonMap("a", 1));
        Map.Entry<String, Integer> entry = map.entrySet().iterator().next();
        map.put("a", 2);
        Expect.shown(entry, "Entry{key: \"a\", value: 2}");
    }

    static void reflection() throws Exception {
        Cell cell = new Cell();
        Cell.class.getDeclaredField("label").set(cell, "set");
        AtomicIntegerFieldUpdater.newUpdater(Cell.class, "count").addAndGet(cell, 9);
        Expect.shown(cell, "Cell{super$hidden: 1, hidden: 2, count: 9, label: \"set\"}");
        Cell.class.getDeclaredField("total").setLong(null, -8);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(cell);
        Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        Expect.shown(copy, "Cell{super$hidden: 1, hidden: 2, count: 9, label: \"set\"}");
        byte[] noise = new byte[3];
        java.util.function.Consumer<byte[]> filler = new Random(2)::nextBytes;
        filler.accept(noise);
        Expect.shown(noise);
        Array.setByte(noise, 1, (byte) 5);
        Expect.shown(noise);
        Random.class.getMethod("nextBytes", byte[].class).invoke(new Random(1), (Object) noise);
        Expect.shown(noise);
    }

    static void borrowed() throws IOException {
        byte[] small = new byte[6];
        new ByteArrayInputStream(new byte[] {1, 2, 3}).read(small);
        Expect.shown(small);
        ByteBuffer buffer = ByteBuffer.wrap(small);
        buffer.putShort(4, (short) 258);
        Expect.shown(small);
        ByteBuffer own = ByteBuffer.allocate(2);
        byte[] inside = own.array();
        own.put((byte) 7);
        Expect.shown(inside);
        byte[] large = new byte[100_000];
        ByteBuffer.wrap(large).put((byte) 1);
        Expect.shown(large, "[1, " + String.join(", ", Collections.nCopies(99, "0")) + ", … 99900 more]");
        char[] letters = new char[2];
        "hi".getChars(0, 2, letters, 0);
        Expect.shown(letters);

        Object[] mixed = {"a", 1};
        String[] texts = new String[2];
        try {
            System.arraycopy(mixed, 0, texts, 0, 2);
        } catch (ArrayStoreException halfway) {
            Expect.shown(texts);
        }
        Integer[] few = {3, 2, 1, 0, 9, 8};
        try {
            Arrays.sort(few, (a, b) -> {
                Expect.shown(few);
                return a == 8 ? 1 / (a - 8) : a - b;
            });
        } catch (ArithmeticException halfway) {
            Expect.shown(few);
        }
        int[] many = new int[200];
        Arrays.setAll(many, i -> {
            if (i == 150) Expect.shown(many, "<unknown>");
            return i;
        });
        Expect.shown(many);
        Sorter lambda = all -> Expect.shown(all);
        lambda.sort(many);
        Sorter borrowed = Arrays::sort;
        many[0] = 500;
        borrowed.sort(many);
        Expect.shown(many);

        // Naming this many objects sweeps the dead from the agent's table, half way through the snapshot.
        System.gc();
        Expect.shown(java.util.stream.Stream.generate(StringBuilder::new).limit(20_000).toArray());
    }
}
