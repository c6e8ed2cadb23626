import static java.lang.Math.max;

import java.math.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;

/** The values and methods that generated expressions use. A line that ends in "// 17" is left out on JDK 8. */
class Subjects implements Limits {
    boolean yes = true, no = false;
    byte by = -7;
    short sh = 300;
    char ch = 'q', digit = '7';
    int i = 7, j = -13, zero = 0, big = Integer.MAX_VALUE;
    long l = 7, huge = -5_000_000_123L;
    float f = 2.5f;
    double d = 0.1, e = -7.75, nan = 0.0 / 0;
    Integer boxed = 7, thousand = 1000, otherThousand = 1000, none = null;
    Long boxedLong = 7L;
    Double boxedDouble = 7.0;
    Character boxedChar = 'q';
    Short port = 80;
    String s = "on", t = new String("on"), words = " The quick, brown  fox ", empty = "", missing = null;
    String accents = "Stra\u00dfe \u00e9t\u00e9 \u0416", emoji = "a\uD83D\uDE00b", half = "\uD83D\uDE00".substring(1);
    String lengthy = String.join("-", Collections.nCopies(30, "abc"));
    StringBuilder builder = new StringBuilder("on");
    Object anything = 7, anyText = "on", anyPet = new Dog("Rex", 3);
    Number number = 7L;
    int[] ints = {5, 3, 9, 3, -1};
    long[] longs = {1L << 40, 2};
    char[] chars = {'h', 'i'};
    byte[] bytes = {1, -2};
    boolean[] flags = {true, false};
    double[] doubles = {0.1, 0.2, 0.3, 1e9};
    int[][] grid = {{1, 2}, {3, 4}};
    String[] names = {"bob", "Ann", "cy"};
    Pet cat = new Pet("Tom", 5), twin = new Pet("Tom", 5), dog = new Dog("Rex", 3), nobody = null;
    Color red = Color.RED, blue = Color.BLUE;
    Shape square = new Square(2);
    Account account = new Account(10);
    Point point = new Point(3, -4, "p"); // 17
    BigDecimal price = new BigDecimal("1.50"), same = new BigDecimal("1.5"), debt = new BigDecimal("-1234.567");
    BigInteger factorial = new BigInteger("2432902008176640000123");
    Optional<String> some = Optional.of("x"), nothing = Optional.empty();
    AtomicInteger counter = new AtomicInteger(4);
    LocalDate day = LocalDate.of(2024, 2, 29), later = LocalDate.of(2024, 11, 2);
    LocalDateTime noon = day.atTime(12, 5);
    Duration span = Duration.ofMillis(93_784_050);
    Instant start = Instant.ofEpochSecond(60), end = start.plusMillis(5);
    List<Integer> list = new ArrayList<>(Arrays.asList(4, 1000, -2, 4)), vacant = new ArrayList<>();
    List<String> texts = Collections.unmodifiableList(new LinkedList<>(Arrays.asList("b", "aa", "", "B")));
    List<Pet> pets = Arrays.asList(cat, dog, new Pet("Bo", 5));
    Deque<Integer> deque = new ArrayDeque<>(list);
    Set<Short> ports = new HashSet<>(Arrays.asList(port));
    Set<String> hashed = new HashSet<>(texts), sorted = new TreeSet<>(texts);
    Set<Pet> kennel = new HashSet<>(pets), stale = new HashSet<>();
    Set<Color> colors = EnumSet.of(Color.BLUE, Color.RED);
    Map<Long, String> byId = new HashMap<>();
    Map<String, Integer> stock = new LinkedHashMap<>();
    Map<Color, Integer> byColor = new HashMap<>();
    Map<String, Integer> recent = new LinkedHashMap<>(16, 0.75f, true);
    TreeMap<Integer, String> tree = new TreeMap<>();
    IntUnaryOperator addTen = adder(10), doubled = n -> n * 2;
    Comparator<Pet> byName = (one, other) -> one.name.compareTo(other.name);
    Function<Pet, String> naming = Pet::getName;
    Predicate<String> isOn = s::equals;
    Shape blob = () -> d * 2;
    Bag bag = new Bag(1, 2);
    Pet renamed = new Pet("Old", 1);
    Exception problem = new Overdrawn(5), plain = new IllegalStateException("bad", problem);

    Subjects() {
        byId.put(7L, "ann");
        byId.put(8L, null);
        stock.put("on", 3);
        stock.put("nails", 1000);
        stock.put(lengthy, -1);
        recent.put("a", 1);
        recent.put("b", 2);
        byColor.put(Color.RED, 1);
        byColor.put(Color.GREEN, 2);
        tree.put(9, "nine");
        tree.put(-13, "minus");
        tree.put(4, "four");
        stale.add(renamed);
        renamed.name = "New";
        Pet.made = 3;
    }

    static IntUnaryOperator adder(int step) { return n -> n + step; }

    static String kind(int value) { return "int"; }
    static String kind(long value) { return "long"; }
    static String kind(double value) { return "double"; }
    static String kind(char value) { return "char"; }
    static String kind(Integer value) { return "Integer"; }
    static String kind(Object value) { return "Object"; }
    static String kind(Pet value) { return "Pet"; }
    static String kind(Dog value) { return "Dog"; }
    static String kind(String first, Object... rest) { return "many " + rest.length; }

    static <T> Stream<T> walk(Iterator<T> iterator) {
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(iterator, Spliterator.ORDERED), false);
    }

    static String reread(String text, int count) {
        char[] start = new char[4];
        try (java.io.Reader reader = new java.io.StringReader(text)) {
            int first = reader.read();
            reader.mark(0);
            int read = reader.read(start, 1, count & 3);
            reader.reset();
            return first + " " + read + " " + reader.read() + " " + (int) start[2];
        } catch (java.io.IOException never) {
            return null;
        }
    }

    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    static int total(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static long mix(long seed, double scale) {
        long[] cells = new long[3];
        for (int k = 0; k < 9; k++) cells[k % 3] += seed = seed * 31 ^ (long) (k * scale) >>> 3;
        return cells[0]++ + --cells[1] - (cells[2] <<= 2);
    }

    static int parse(String text) {
        int tries = 0;
        try {
            return Integer.parseInt(text.trim());
        } catch (NumberFormatException | NullPointerException bad) {
            return --tries;
        } finally {
            tries++;
        }
    }

    static String describe(String word, Color color) {
        switch (word) {
            case "on": return "lit";
            case "": return "blank";
            default:
        }
        switch (color) {
            case RED: return "warm";
            default: return color + "!";
        }
    }

    static Map<Character, Integer> letters(String text) {
        Map<Character, Integer> counts = new HashMap<>();
        for (char letter : text.toCharArray()) counts.put(letter, counts.getOrDefault(letter, 0) + 1);
        return counts;
    }

    static List<Integer> sortedCopy(Collection<Integer> values) {
        List<Integer> copy = new ArrayList<>(values);
        copy.sort((a, b) -> Integer.compare(b, a));
        return copy;
    }

    static <T> T twice(UnaryOperator<T> step, T start) { return step.apply(step.apply(start)); }

    String oldestAfterGet() {
        recent.get("a");
        String oldest = recent.keySet().iterator().next();
        recent.get("b");
        return oldest;
    }

    String withNewKey() {
        stock.put("new", 1);
        stock.merge("new", 2, Integer::sum);
        String text = stock.toString();
        stock.remove("new");
        return text;
    }

    int valuesByKey() {
        int mixed = 0;
        for (String key : stock.keySet()) mixed = mixed * 31 + stock.get(key);
        return mixed;
    }

    String withStockRaised() {
        stock.merge("on", 1, Integer::sum);
        String text = stock.toString();
        stock.put("on", 3);
        return text;
    }

    static int finds(String pattern, String text) {
        int count = 0;
        for (Matcher matcher = Pattern.compile(pattern).matcher(text); matcher.find(); ) count++;
        return count;
    }

    static String sublistAfterSet() {
        List<Integer> whole = new ArrayList<>(Arrays.asList(1, 2, 3)), part = whole.subList(0, 2);
        whole.set(0, 42);
        return part.toString();
    }

    static int entryAfterPut(int value) {
        Map<String, Integer> map = new HashMap<>();
        map.put("a", 1);
        Map.Entry<String, Integer> entry = map.entrySet().iterator().next();
        map.put("a", value);
        return entry.getValue();
    }

    static int streamAfterStore() {
        int[] cells = {1, 2};
        IntStream stream = Arrays.stream(cells);
        cells[0] = 9;
        return stream.sum();
    }

    int iteratorAfterStore() {
        Iterator<String> iterator = Arrays.asList(names).iterator();
        String first = names[0];
        names[0] = "longer";
        int length = iterator.next().length();
        names[0] = first;
        return length;
    }

    static long usedTwice(IntStream stream) {
        stream.skip(0).sequential().sum();
        try {
            return stream.count();
        } catch (IllegalStateException used) {
            return -1;
        }
    }

    static int comparisons() {
        int[] count = {0};
        Arrays.asList(5, 3, 9, 1, 3).sort((a, b) -> a - b + 0 * count[0]++);
        return count[0];
    }

    static String caught(Supplier<Object> work) {
        try {
            return "" + work.get();
        } catch (RuntimeException thrown) {
            return thrown.getClass().getSimpleName();
        }
    }

    static String heaped(Collection<Integer> values, int extra) {
        Queue<Integer> natural = new PriorityQueue<>(values);
        Queue<Integer> byRest = new PriorityQueue<>((a, b) -> a % 3 - b % 3);
        natural.offer(extra);
        byRest.addAll(natural);
        byRest.addAll(values);
        StringBuilder text = new StringBuilder(natural + " " + natural.peek());
        while (!byRest.isEmpty()) text.append(byRest).append(byRest.poll());
        return text.toString();
    }

    static String withoutEven(Collection<Integer> values) {
        for (Iterator<Integer> each = values.iterator(); each.hasNext(); ) if (each.next() % 2 == 0) each.remove();
        return values.toString();
    }

    static String pruned(Map<Character, Integer> counts) {
        for (Iterator<Map.Entry<Character, Integer>> each = counts.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<Character, Integer> entry = each.next();
            if (entry.getKey() % 2 == 0) each.remove();
            else entry.setValue(entry.setValue(7) + entry.getValue());
        }
        return counts.keySet().remove('o') + " " + counts;
    }

    static int depth(Collection<Integer> values, int wanted) {
        Stack<Integer> stack = new Stack<>();
        stack.addAll(values);
        return stack.search(wanted);
    }

    static int sumOfValues(Map<?, Integer> map) {
        int sum = 0;
        for (Map.Entry<?, Integer> entry : map.entrySet()) sum += entry.getValue();
        return sum;
    }
}

interface Limits {
    int MOST = 40;
    List<String> UNITS = Arrays.asList("m", "kg");
}

/** The run never uses it. */
class Unused {
    static final int[] PRIMES = {2, 3, 5};
    static int cube(int n) { return n * n * n + PRIMES[1]; }
}

enum Color {
    RED(1), GREEN(2) { @Override int weight() { return -2; } }, BLUE(3);

    final int code;
    Color(int code) { this.code = code; }
    int weight() { return code * 10; }
}

interface Shape {
    double area();
    default String label() { return getClass().getSimpleName() + " of " + area(); }
}

class Square implements Shape {
    final double side;
    Square(double side) { this.side = side; }
    public double area() { return side * side; }
}

record Point(int x, long y, String tag) { Point flipped() { return new Point((int) y, x, tag); } } // 17

class Pet implements Comparable<Pet> {
    static int made;
    String name;
    int age;
    int legs = 2;

    Pet(String name, int age) {
        this.name = name;
        this.age = age;
        made++;
    }

    String getName() { return name; }
    int getAge() { return age; }
    int legs() { return legs; }
    String sound() { return "..."; }
    boolean equals(Dog other) { return true; }
    @Override public boolean equals(Object other) { return other instanceof Pet && name.equals(((Pet) other).name) && age == ((Pet) other).age; }
    @Override public int hashCode() { return Objects.hash(name, age); }
    @Override public int compareTo(Pet other) { return age - other.age; }
    @Override public String toString() { return String.format("%s(%d)", name, age); }
}

class Dog extends Pet {
    int legs = 4;

    Dog(String name, int age) { super(name, age); }
    @Override String sound() { return super.sound() + "woof" + legs; }
}

class Bag extends ArrayList<Integer> {
    int added;

    Bag(int... first) { for (int value : first) add(value); }
    @Override public boolean add(Integer value) { added++; return super.add(value); }
    Bag with(int value) { add(value); return this; }
}

class Overdrawn extends RuntimeException {
    final int missing;
    Overdrawn(int missing) { this.missing = missing; }
    @Override public String getMessage() { return "short by " + missing; }
}

class Account {
    private int balance;
    private final List<Integer> history = new ArrayList<>();

    Account(int balance) { this.balance = balance; }
    int getBalance() { return balance; }
    List<Integer> getHistory() { return Collections.unmodifiableList(history); }

    synchronized Account pay(int amount) {
        if (amount > balance) throw new Overdrawn(amount - balance);
        balance -= amount;
        history.add(amount);
        return this;
    }

    class Statement {
        int closing() { return balance + history.size(); }
    }

    int closing() { return new Statement().closing(); }
}
