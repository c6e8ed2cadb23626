import java.util.*;
import java.util.concurrent.*;

/** Shows one of each kind of collection and view, to the recorder and to a live JVM's debugger alike. */
public class Gathered {
    public static void main(String[] args) throws Exception {
        Iterator<Object[]> samples = Samples.all().iterator();
        while (samples.hasNext()) {
            Object[] sample = samples.next();
            Expect.shown(sample[0], (String) sample[1]);
        }
        List<String> stocked = new Stocked();
        stocked.size();
        Expect.shown(stocked, "Stocked{super: [], loaded: [\"bob\"]}");
    }
}

/** A library's list, which loads its elements when it is first used. */
class Stocked extends Vector<String> {
    private List<String> loaded;

    @Override
    public int size() {
        if (loaded == null) loaded = Arrays.asList("bob");
        return loaded.size();
    }
}

/** Its steps are not recorded. */
class Samples {
    enum Wide {
        A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, C0, C1, C2, C3, C4, C5, C6, C7, C8, C9,
        D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, E0, E1, E2, E3, E4, E5, E6, E7, E8, E9, F0, F1, F2, F3, F4, F5, F6, F7, F8, F9,
        G0, G1, G2, G3, G4, G5, G6, G7, G8, G9
    }

    static final class Lazy extends Vector<String> {
        final List<String> loaded = Collections.singletonList("ann");
        @Override public int size() { return loaded.size(); }
        @Override public String get(int index) { return loaded.get(index); }
    }

    static final class Padded extends HashSet<Integer> {
        @Override public int size() { return super.size() + 1; }
    }

    static final class Due implements Delayed {
        final int at;
        Due(int at) { this.at = at; }
        @Override public long getDelay(TimeUnit unit) { return at; }
        @Override public int compareTo(Delayed other) { return at - ((Due) other).at; }
        @Override public String toString() { return "Due{at: " + at + "}"; }
    }

    private static final List<Integer> NUMBERS = Arrays.asList(50, 3, 17, 1, 99, 33, 8, 64, 21);

    private final List<Object[]> samples = new ArrayList<>();

    static List<Object[]> all() throws Exception {
        Samples made = new Samples();
        made.lists();
        made.queues();
        made.sets();
        made.maps();
        made.others();
        return made.samples;
    }

    private void add(Object value, String text) {
        samples.add(new Object[] {value, text});
    }

    private void add(Object value) {
        add(value, Spelling.of(value));
        Object reversed = Spelling.reversed(value);
        if (reversed != value) add(reversed, Spelling.of(reversed));
    }

    private <C extends Collection<Integer>> C filled(C collection) {
        collection.addAll(NUMBERS);
        add(collection);
        return collection;
    }

    private <M extends Map<? super String, ? super Integer>> M filled(M map) {
        for (int number : NUMBERS) map.put(("k" + number).intern(), number);
        addWithViews(map);
        return map;
    }

    private void addWithViews(Map<?, ?> map) {
        add(map);
        add(map.keySet());
        add(map.values());
        add(map.entrySet(), Spelling.of(map));
    }

    private void lists() {
        add(filled(new ArrayList<>()).subList(1, 7).subList(2, 5));
        add(filled(new LinkedList<>()).subList(1, 4));
        add(filled(new Vector<>()).subList(1, 7).subList(1, 3));
        add(filled(new CopyOnWriteArrayList<>()).subList(2, 4));
        add(NUMBERS.subList(3, 6));
        add(Collections.nCopies(3, "x"));
        List<Integer> whole = new ArrayList<>(NUMBERS);
        add(whole.subList(0, 2), "<unknown>");
        whole.remove(0);
    }

    private void queues() {
        add(Collections.asLifoQueue(filled(new ArrayDeque<>())));
        filled(new PriorityBlockingQueue<>());
        filled(new ConcurrentLinkedQueue<>());
        filled(new LinkedBlockingQueue<>());
        filled(new LinkedBlockingDeque<>());
        filled(new LinkedTransferQueue<>());
        ConcurrentLinkedDeque<Integer> pushed = new ConcurrentLinkedDeque<>();
        pushed.push(0);
        filled(pushed);
        ArrayBlockingQueue<Integer> wrapped = new ArrayBlockingQueue<>(10, false, NUMBERS);
        while (!wrapped.isEmpty()) wrapped.poll();
        filled(wrapped);
        add(new SynchronousQueue<>());
        add(new DelayQueue<>(Arrays.asList(new Due(3), new Due(1), new Due(2))));
    }

    private void sets() {
        filled(new HashSet<>());
        filled(new LinkedHashSet<>());
        add(new CopyOnWriteArraySet<>(NUMBERS), Spelling.of(NUMBERS));
        filled(ConcurrentHashMap.<Integer>newKeySet());
        filled(Collections.newSetFromMap(new IdentityHashMap<Integer, Boolean>()));
        add(filled(new TreeSet<>()).subSet(3, false, 50, true));
        add(filled(new TreeSet<>(Collections.<Integer>reverseOrder())).headSet(21, true).descendingSet());
        add(filled(new ConcurrentSkipListSet<>()).tailSet(20));
        add(EnumSet.of(Wide.G9, Wide.A1, Wide.G4));
    }

    private void maps() {
        filled(new HashMap<>());
        filled(new LinkedHashMap<>());
        filled(new Hashtable<>());
        filled(new IdentityHashMap<>());
        filled(new WeakHashMap<>());
        filled(new ConcurrentHashMap<>());
        filled(new Properties());
        addWithViews(filled(new TreeMap<String, Integer>()).subMap("k17", "k64"));
        add(filled(new ConcurrentSkipListMap<String, Integer>()).descendingMap().headMap("k33", true));
        addWithViews(Collections.checkedMap(new EnumMap<>(Collections.singletonMap(Wide.B2, 1)), Wide.class, Integer.class));
    }

    private void others() throws Exception {
        add(BitSet.valueOf(new long[] {5, 0, Long.MIN_VALUE}));
        add(new Lazy(), "Lazy{super: [], loaded: [\"ann\"]}");
        Padded padded = new Padded();
        padded.add(4);
        add(padded, "Padded{super: {4}}");
        add("a\ud800\ud83d\ude00\udc00", "\"a\\ud800\ud83d\ude00\\udc00\"");
        if (System.getProperty("java.specification.version").equals("1.8")) return;
        add(Set.class.getMethod("copyOf", Collection.class).invoke(null, NUMBERS));
        add(Set.class.getMethod("copyOf", Collection.class).invoke(null, NUMBERS.subList(0, 2)));
        add(((List<?>) List.class.getMethod("copyOf", Collection.class).invoke(null, NUMBERS)).subList(1, 4));
        addWithViews((Map<?, ?>) Map.class.getMethod("copyOf", Map.class).invoke(null, filled(new HashMap<>())));
    }
}
