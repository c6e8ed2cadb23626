import java.util.*;
import java.util.concurrent.*;

/** Puts each kind of collection through seeded random operations, and checks it after every one. */
public class Shuffled {
    static final Random RANDOM = new Random(7);
    static final int ROUNDS = 200;

    /** Collides often enough to turn a hash map's bins into trees. */
    static final class Key implements Comparable<Key> {
        final int n;
        Key(int n) { this.n = n; }
        @Override public int hashCode() { return n % 2; }
        @Override public boolean equals(Object other) { return ((Key) other).n == n; }
        @Override public int compareTo(Key other) { return other.n - n; }
        @Override public String toString() { return "Key{n: " + n + "}"; }
    }

    static int any(int bound) {
        return RANDOM.nextInt(bound);
    }

    public static void main(String[] args) {
        list(new ArrayList<>());
        list(new LinkedList<>());
        list(new Stack<>());
        list(Collections.synchronizedList(new ArrayList<>()));
        collection(new CopyOnWriteArrayList<>(), false);
        deque(new ArrayDeque<>());
        deque(new LinkedList<>());
        deque(new ConcurrentLinkedDeque<>());
        deque(new LinkedBlockingDeque<>());
        queue(new ConcurrentLinkedQueue<>());
        queue(new LinkedBlockingQueue<>());
        queue(new LinkedTransferQueue<>());
        queue(new ArrayBlockingQueue<>(90));
        queue(new PriorityBlockingQueue<>());
        queue(new PriorityQueue<>());
        queue(new PriorityQueue<>((a, b) -> b - a));
        collection(new HashSet<>(), true);
        collection(new LinkedHashSet<>(), true);
        collection(new TreeSet<>(), true);
        collection(new TreeSet<>(Comparator.reverseOrder()), true);
        collection(ConcurrentHashMap.newKeySet(), true);
        collection(new ConcurrentSkipListSet<>(), true);
        map(new Hashtable<>(), n -> "k" + n);
        map(new IdentityHashMap<>(), n -> n);
        map(new WeakHashMap<>(), n -> n * 2);
        map(new ConcurrentSkipListMap<>(), n -> n);
        map(new TreeMap<>((a, b) -> b - a), n -> n);
        map(new HashMap<>(), n -> "k" + n);
        map(new HashMap<>(), Key::new);
        map(new LinkedHashMap<>(), n -> n);
        map(new LinkedHashMap<>(4, 0.75f, true), n -> (long) n);
        map(new TreeMap<>(), n -> "k" + n);
        map(new TreeMap<>(), Key::new);
        map(new ConcurrentHashMap<>(), n -> n * 0.5);
        map(new ConcurrentHashMap<>(), Key::new);
        @SuppressWarnings({"unchecked", "rawtypes"})
        Map<String, Integer> properties = (Map) new Properties();
        map(properties, n -> "k" + n);
        bits(new BitSet());
        builder(new StringBuilder());
        arrays();
    }

    static void common(Collection<Integer> all, boolean canRemoveWhileIterating) {
        int n = any(40);
        switch (any(12)) {
            case 0: all.remove(n); break;
            case 1: all.addAll(Arrays.asList(any(40), any(40), any(40))); break;
            case 2: all.removeIf(x -> x % 13 == n); break;
            case 3: all.removeAll(Arrays.asList(n, n + 1)); break;
            case 4: if (n < 3 || all.size() > 60) all.clear(); break;
            case 5: Arrays.asList(n, -n).forEach(all::add); break;
            case 6:
                for (Iterator<Integer> each = all.iterator(); canRemoveWhileIterating && each.hasNext(); ) {
                    if (each.next() % 11 == n % 11) each.remove();
                }
                break;
            default: all.add(n);
        }
    }

    static void collection(Collection<Integer> all, boolean canRemoveWhileIterating) {
        for (int round = 0; round < ROUNDS; round++) {
            common(all, canRemoveWhileIterating);
            Expect.shown(all);
        }
    }

    static void list(List<Integer> list) {
        List<Integer> view = Collections.unmodifiableList(list);
        for (int round = 0; round < ROUNDS; round++) {
            int size = list.size();
            int at = any(size + 1);
            switch (at == size ? 0 : any(18)) {
                case 0: list.add(at, any(40)); break;
                case 1: list.remove(at); break;
                case 2: list.set(at, any(40)); break;
                case 3: Collections.swap(list, at, any(size)); break;
                case 4: Collections.sort(list); break;
                case 5: Collections.shuffle(list, RANDOM); break;
                case 6: list.subList(at, Math.min(size, at + 3)).clear(); break;
                case 7: list.subList(at / 2, size).subList(at - at / 2, size - at / 2).set(0, -5); break;
                case 8: list.addAll(at, Arrays.asList(1, 2)); break;
                case 9: list.replaceAll(x -> x + 1); break;
                case 10: list.subList(at, size).sort((a, b) -> b - a); break;
                case 11: list.listIterator(at).add(77); break;
                case 12: Collections.reverse(list); break;
                case 13:
                    ListIterator<Integer> cursor = list.listIterator(at + 1);
                    cursor.previous();
                    if (round % 2 == 0) cursor.set(88);
                    else cursor.remove();
                    break;
                default: common(list, true);
            }
            Expect.shown(round % 2 == 0 ? list : view);
            if (round % 8 == 0) sublists(list);
        }
    }

    static void sublists(List<Integer> list) {
        List<Integer> outer = list.subList(list.size() / 4, list.size());
        List<Integer> inner = outer.subList(0, outer.size() / 2);
        common(inner, true);
        if (!list.isEmpty()) list.set(any(list.size()), 55);
        Expect.shown(inner);
        Expect.shown(outer);
        Expect.shown(Spelling.reversed(list));
    }

    static void deque(Deque<Integer> deque) {
        for (int round = 0; round < ROUNDS; round++) {
            switch (any(7)) {
                case 0: deque.push(any(40)); break;
                case 1: deque.pollFirst(); break;
                case 2: deque.pollLast(); break;
                case 3: deque.removeLastOccurrence(any(40)); break;
                default: common(deque, true);
            }
            Expect.shown(deque);
        }
    }

    static void queue(Queue<Integer> queue) {
        for (int round = 0; round < ROUNDS; round++) {
            int choice = any(12);
            if (choice < 3) queue.poll();
            else if (choice == 3 && queue instanceof BlockingQueue) ((BlockingQueue<Integer>) queue).drainTo(new ArrayList<>(), 2);
            else common(queue, true);
            Expect.shown(queue);
        }
    }

    static <K> void map(Map<K, Integer> map, java.util.function.IntFunction<K> keys) {
        List<Object> views = new ArrayList<>(Arrays.asList(map.keySet(), map.values(), Spelling.reversed(map)));
        if (map instanceof NavigableMap) {
            NavigableMap<K, Integer> sorted = (NavigableMap<K, Integer>) map;
            views.addAll(Arrays.asList(sorted.headMap(keys.apply(20), true), sorted.descendingMap().tailMap(keys.apply(30)).values()));
        }
        for (int round = 0; round < ROUNDS; round++) {
            K key = keys.apply(any(45));
            int n = any(40);
            switch (any(21)) {
                case 0: map.remove(key); break;
                case 1: map.merge(key, n, (a, b) -> a > 20 ? null : a + b); break;
                case 2: map.computeIfAbsent(key, k -> n); break;
                case 3: map.compute(key, (k, old) -> n < 10 ? null : n); break;
                case 4: map.computeIfPresent(key, (k, old) -> old + 1); break;
                case 5: map.putIfAbsent(key, n); break;
                case 6: map.replace(key, n); break;
                case 7: map.replaceAll((k, old) -> old + 1); break;
                case 8: map.values().removeIf(value -> value == n); break;
                case 9: map.get(key); break;
                case 10: if (n < 2) map.clear(); break;
                case 11: map.putAll(Collections.singletonMap(key, n)); break;
                case 12:
                    // A skip list's entries are copies that refuse to be assigned.
                    if (map instanceof ConcurrentSkipListMap) break;
                    for (Map.Entry<K, Integer> entry : map.entrySet()) {
                        if (entry.getValue() % 7 == n % 7) entry.setValue(n + 1);
                    }
                    break;
                case 13: map.keySet().remove(key); break;
                case 14: map.entrySet().remove(new AbstractMap.SimpleEntry<>(key, map.getOrDefault(key, n))); break;
                case 15: reversed(map).replaceAll((k, old) -> old + 2); break;
                default: map.put(key, n);
            }
            Expect.shown(map);
            if (round % 4 == 0) Expect.shown(views.get(any(views.size())));
        }
    }

    @SuppressWarnings("unchecked")
    static <K> Map<K, Integer> reversed(Map<K, Integer> map) {
        return (Map<K, Integer>) Spelling.reversed(map);
    }

    static void bits(BitSet bits) {
        for (int round = 0; round < ROUNDS; round++) {
            int at = any(300);
            switch (any(12)) {
                case 0: bits.clear(at); break;
                case 1: bits.flip(at); break;
                case 2: bits.set(at, at + any(9)); break;
                case 3: bits.clear(at, at + any(200)); break;
                case 4: bits.flip(at, at + any(9)); break;
                case 5: bits.xor(BitSet.valueOf(new long[] {at, 1})); break;
                case 6: bits.set(at, round % 2 == 0); break;
                case 7: if (at < 30) bits.clear(); break;
                default: bits.set(at);
            }
            Expect.shown(bits);
        }
    }

    static void builder(StringBuilder text) {
        for (int round = 0; round < ROUNDS; round++) {
            int at = any(text.length() + 1);
            switch (at == text.length() ? 0 : any(12)) {
                case 0: text.append("ab").append(at).append(1.5).append((Object) null).append(true); break;
                case 1: text.insert(at, "xyz"); break;
                case 2: text.insert(at, new StringBuilder("seq"), 1, 3); break;
                case 3: text.delete(at, at + 4); break;
                case 4: text.deleteCharAt(at); break;
                case 5: text.setCharAt(at, '#'); break;
                case 6: text.reverse(); break;
                case 7: text.replace(at, at + 2, "RRR"); break;
                case 8: text.setLength(at); break;
                case 9: text.insert(at, 42L); break;
                case 10: new Formatter(text).format("%03d", at); break;
                default: text.append('.');
            }
            Expect.shown(text);
        }
    }

    static void arrays() {
        int[] ints = new int[90];
        String[] words = new String[9];
        List<String> backed = Arrays.asList(words);
        Arrays.fill(words, "w");
        for (int round = 0; round < ROUNDS; round++) {
            int at = any(80);
            switch (any(11)) {
                case 0: Arrays.sort(ints); break;
                case 1: Arrays.sort(ints, at, at + 9); break;
                case 2: Arrays.fill(ints, at, at + 5, -at); break;
                case 3: System.arraycopy(ints, any(80), ints, at, 7); break;
                case 4: Arrays.setAll(ints, i -> any(99)); break;
                case 5: Collections.singleton(ints).forEach(Arrays::sort); break;
                case 6: backed.set(at % 9, "w" + at); break;
                case 7: Arrays.sort(words, (a, b) -> b.compareTo(a)); break;
                case 8: Collections.shuffle(backed, RANDOM); break;
                case 9: Arrays.asList("p", "q").toArray(new String[0])[0] = words[at % 9] = "s"; break;
                default: ints[at] = at;
            }
            Expect.shown(ints);
            Expect.shown(round % 2 == 0 ? words : backed);
        }
    }
}
