import java.io.*;
import java.math.BigDecimal;
import java.nio.CharBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;
import java.util.stream.*;

/** The idioms of ordinary programs, in which the JDK makes or fills what the program then holds. */
@SuppressWarnings("serial")
public class Everyday {
    enum Day { MON, TUE, WED }

    static class Cache extends LinkedHashMap<Integer, String> {
        int capacity = 2;
        String evicted;

        Cache() { super(4, 0.75f, true); }

        @Override
        protected boolean removeEldestEntry(Map.Entry<Integer, String> eldest) {
            if (size() > capacity) evicted = eldest.getValue();
            return size() > capacity;
        }
    }

    static class Overdrawn extends Exception {
        @Override public String getMessage() { return "overdrawn"; }
    }

    static final List<String> WORDS = Arrays.asList("pear", "fig", "apple", "fig");
    int total = 5;

    public static void main(String[] args) throws Exception {
        streams();
        buffers();
        keys();
        enums();
        messages();
        subclass();
        new Everyday().enclose(3);
    }

    static void streams() throws IOException {
        Expect.shown(WORDS.stream().toArray(String[]::new));
        Expect.shown(WORDS.stream().filter(word -> word.length() > 3).toArray(String[]::new));
        Expect.shown(IntStream.range(0, 2).mapToObj(i -> new int[] {i, 7}).toArray(int[][]::new));
        Expect.shown(WORDS.stream().collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.toList())));
        PriorityQueue<Integer> queue = new PriorityQueue<>(Arrays.asList(5, 3, 9, 1, 7));
        while (queue.poll() != null) Expect.shown(queue);
        PriorityQueue<Object> mixed = new PriorityQueue<>((a, b) -> a == "head" || b == "head" ? 0 : (Integer) a - (Integer) b);
        Collections.addAll(mixed, "head", 2, "x");
        try {
            mixed.poll();
        } catch (ClassCastException halfway) {
            Expect.shown(mixed);
        }
        LongAdder adder = new LongAdder();
        IntStream.range(0, 100).parallel().forEach(adder::add);
        Expect.shown(adder);
        char[] letters = {'a', 'b'};
        Appendable buffer = CharBuffer.wrap(letters);
        buffer.append('z');
        Expect.shown(letters);
        Map<String, Integer> map = new HashMap<>();
        Collection<Integer> values = Collections.unmodifiableCollection(map.values());
        map.put("a", 1);
        Expect.shown(values);
    }

    static void buffers() throws IOException {
        Writer sink = new Writer() {
            @Override public void write(char[] reused, int start, int length) { Expect.shown(reused); }
            @Override public void flush() {}
            @Override public void close() {}
        };
        try (Writer buffered = new BufferedWriter(sink, 2)) {
            buffered.write("abcd");
        }
        int[] numbers = {3, 1, 2};
        List<Integer> view = com.google.common.primitives.Ints.asList(numbers);
        view.set(0, 7);
        Expect.shown(numbers);
        Collections.sort(view);
        Expect.shown(numbers);
    }

    static void keys() {
        Object[][] unsorted = {
            {1.0, 0.0, Double.NaN, -0.0, -1.0}, {true, false}, {(short) 3, (short) -1}, {"\uff5e", "\ud83d\ude00", "b"},
        };
        for (Object[] keys : unsorted) {
            Set<Object> sorted = new TreeSet<>();
            for (Object key : keys) sorted.add(key);
            Expect.shown(sorted);
        }
        Set<BigDecimal> prices = new TreeSet<>();
        for (int i = 200; i > 0; i--) prices.add(BigDecimal.valueOf(i, 1));
        prices.removeIf(price -> price.intValue() % 10 > 0);
        Expect.shown(prices);
        Map<Object, Integer> alike = new LinkedHashMap<>();
        for (Object key : new Object[] {1, 1L, (short) 1, (byte) 1}) alike.put(key, alike.size());
        alike.remove((short) 1);
        Expect.shown(alike);
        Map<String, Integer> halves = new LinkedHashMap<>();
        halves.put("\ud83d", 1);
        halves.put("\ud83e", 2);
        Expect.shown(halves, "{\"\\ud83d\": 1, \"\\ud83e\": 2}");
    }

    static void enums() {
        Map<Day, Integer> hours = new EnumMap<>(Day.class);
        EnumSet<Day> days = EnumSet.of(Day.WED);
        Runnable[] changes = {
            () -> { hours.put(Day.WED, 1); days.add(Day.MON); },
            () -> { hours.put(Day.MON, null); days.remove(Day.WED); },
            () -> { hours.replaceAll((day, old) -> day.ordinal()); days.addAll(EnumSet.allOf(Day.class)); },
            () -> { hours.values().remove(0); days.removeIf(day -> day == Day.TUE); },
            () -> { hours.merge(Day.TUE, 4, Integer::sum); days.retainAll(EnumSet.of(Day.WED)); },
            () -> { hours.entrySet().removeIf(entry -> entry.getValue() == 2); days.clear(); },
        };
        for (Runnable change : changes) {
            change.run();
            Expect.shown(hours);
            Expect.shown(days);
        }
    }

    static void messages() {
        try {
            Files.size(Paths.get("nowhere"));
        } catch (IOException missing) {
            Expect.shown(missing, "NoSuchFileException{message: \"nowhere\", cause: null}");
        }
        Expect.shown(new Overdrawn(), "Overdrawn{detailMessage: null, cause: null}");
    }

    static void subclass() throws ReflectiveOperationException {
        Cache cache = new Cache();
        for (int key : new int[] {1, 2, 1, 3}) cache.put(key, "v" + key);
        Expect.shown(cache);
        Cache.class.getDeclaredField("capacity").setInt(cache, 8);
        cache.capacity++;
    }

    void enclose(int base) {
        new IntSupplier() {
            @Override
            public int getAsInt() {
                total += base;
                return total;
            }
        }.getAsInt();
    }
}
