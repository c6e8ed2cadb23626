import java.io.*;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.net.*;
import java.nio.*;
import java.nio.charset.*;
import java.nio.file.*;
import java.text.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;

/**
 * Everyday values of the JDK's. A line with {@code show} prints what its expression gives, and one with {@code see}
 * prints how its variable must be shown. Those lines run once each, in the order in which they are written.
 */
public class Commonplace {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Named {
        String value();
        int[] also() default {1};
        Class<?> kind() default Date.class;
    }

    @Named(value = "pet", also = {2, 3})
    static class Pet extends ArrayList<String> {
        @Named("years") int age = 3;
        List<String> tricks;
        @Named(value = "", kind = int[].class) public String nick;
        int older(int by) { return age + by; }
    }

    static class Stamp extends Date { int mark = 4; Stamp() { super(0); } }

    static class Broken {
        static int first = 5;
        static int value = Integer.parseInt("x");
        static int twice() { return 2 * first; }
    }

    static class Shout extends Writer {
        final StringBuilder heard = new StringBuilder();
        @Override public void write(char[] text, int start, int count) { heard.append(new String(text, start, count).toUpperCase(Locale.ROOT)); }
        @Override public void flush() {}
        @Override public void close() {}
        @Override public String toString() { return heard.toString(); }
    }

    static class Squares extends AbstractList<Integer> {
        @Override public Integer get(int index) { return index * index; }
        @Override public int size() { return 4; }
    }

    static int ticks;

    static int tick() { return ++ticks; }

    static int twiceOrLess() {
        try { return Broken.twice(); } catch (NoClassDefFoundError failed) { return -1; }
    }

    static int identities(Object... objects) {
        Map<Object, Boolean> seen = new IdentityHashMap<>();
        for (Object object : objects) seen.put(object, true);
        return seen.size();
    }

    static void show(Object value) { System.out.println("\"" + value + "\""); }

    static void see(Object value, Object text) { System.out.println(text); }

    public static void main(String[] arguments) throws Exception {
        times();
        places();
        text();
        futures();
        buffers();
        reflection();
        functions();
        failure();
    }

    @SuppressWarnings("deprecation")
    static void times() {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        Date date = new Date(86_400_123);
        see(date, date.toInstant());
        date.setTime(-1);
        see(date, date.toInstant());
        date.setYear(100);
        see(date, "2000-12-31T23:59:59 (local)");
        date.getTime();
        see(date, date.toInstant());
        show(date.getTime() + " " + date.after(new Date(5)) + date.hashCode());
        Date stamp = new Stamp();
        see(stamp, "Commonplace$Stamp{value: 1970-01-01T00:00:00Z, time: 0, mark: 4}".substring(12));
        java.sql.Timestamp exact = new java.sql.Timestamp(1500);
        exact.setNanos(7);
        see(exact, exact.toInstant());
        Calendar calendar = new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"));
        calendar.setTimeInMillis(0);
        calendar.add(Calendar.HOUR, 14);
        see(calendar, "GregorianCalendar{time: " + calendar.toInstant() + ", zone: Asia/Tokyo}");
        show(calendar.getTimeInMillis());
        calendar.clear();
        calendar.set(Calendar.YEAR, 1999);
        see(calendar, "GregorianCalendar{time: pending(YEAR=1999), zone: Asia/Tokyo}");
        calendar.get(Calendar.MONTH);
        see(calendar, "GregorianCalendar{time: " + calendar.toInstant() + ", zone: Asia/Tokyo}");
        for (Locale locale : new Locale[] {Locale.forLanguageTag("sr-Latn-RS-u-nu-latn")})
            see(locale, locale);
        Locale german = Locale.GERMANY;
        show(german.getCountry() + german.equals(Locale.GERMANY) + "I".toLowerCase(german));
        Currency euro = Currency.getInstance("EUR");
        see(euro, euro);
    }

    static void places() throws Exception {
        Path path = Paths.get("/srv", "app", "a.txt");
        see(path, path);
        show(path.getFileName() + " " + path.getParent().resolve("b") + path.getNameCount() + path.toFile().getName());
        File file = new File("a//b/");
        see(file, file);
        show(file.getParent() + file.isAbsolute());
        URI uri = new URI("http://ann@example.com:81/a/b?q=1#top").resolve("../c?d");
        see(uri, uri);
        show(uri.getHost() + uri.getPort() + uri.getPath() + uri.getFragment() + uri);
        URI mail = URI.create("mailto:ann@example.com");
        see(mail, mail);
        URL url = new URL("https://example.com/x?y#z");
        see(url, url);
        show(url.getProtocol() + url.getFile() + url.toExternalForm());
        InetAddress four = InetAddress.getByAddress("db", new byte[] {10, 0, 0, -1});
        see(four, four);
        InetAddress six = InetAddress.getByName("::1");
        see(six, six.getHostAddress());
        InetSocketAddress socket = new InetSocketAddress(four, 80);
        show(socket.getPort() + socket.getAddress().getHostAddress());
    }

    static void text() throws Exception {
        Pattern pattern = Pattern.compile("(a+)(x)?b", Pattern.CASE_INSENSITIVE);
        see(pattern, "Pattern{pattern: \"" + pattern + "\", flags: " + pattern.flags() + "}");
        Matcher matcher = pattern.matcher("-aab-Ab");
        matcher.find();
        show(matcher.group() + matcher.group(1) + matcher.group(2) + matcher.start(1) + matcher.end());
        show(matcher.find() + matcher.group(1) + matcher.start());
        show(matcher.group(1) + matcher.find());
        show(pattern.matcher("1ab2").replaceAll("<$1>") + pattern.split("1ab2").length);
        Charset latin = StandardCharsets.ISO_8859_1;
        show(new String("caf\u00e9".getBytes(StandardCharsets.UTF_8), latin).length() + latin.name());
        show(latin == StandardCharsets.UTF_8);
        StringWriter written = new StringWriter();
        written.write("ab");
        see(written, "\"" + written + "\"");
        show(written.append('c').append("de"));
        show(new Shout().append("ab").append('c'));
        StringReader reader = new StringReader("xyz");
        reader.read();
        show(reader.read());
        show(reader.skip(5) + " " + reader.read());
        show("Header".regionMatches(true, 1, "xEAD", 1, 3) + " " + "ab".regionMatches(1, "b", 0, 2) + "ab".regionMatches(3, "", 0, -1));
        show("a\tb".replaceAll("[\\x00-\\x1f]", "-") + Character.toChars(0x1f600).length + latin.newEncoder().canEncode('\u0100'));
        show(new Squares() + " " + new Squares().contains(9) + new Squares().indexOf(4) + new ArrayList<>(new Squares()));
    }

    static void futures() throws Exception {
        CompletableFuture<String> later = new CompletableFuture<>();
        CompletableFuture<Integer> length = later.thenApply(String::length);
        see(length, "CompletableFuture{state: pending, result: null}");
        show(length.isDone() + " " + length.getNow(-1));
        Thread worker = new Thread(() -> later.complete("four"), "first");
        worker.setName("second");
        worker.start();
        worker.join();
        see(length, "CompletableFuture{state: done, result: " + length.get() + "}");
        see(worker, "Thread{name: \"" + worker.getName() + "\"}");
        show(later.join() + worker.getName());
        later.obtrudeException(new IOException("full"));
        show(later.isCompletedExceptionally() + " " + later.isCancelled());
        FutureTask<Integer> task = new FutureTask<>(() -> 7);
        task.run();
        see(task, "FutureTask{state: done, result: " + task.get() + "}");
        FutureTask<Integer> dropped = new FutureTask<>(() -> 7);
        dropped.cancel(false);
        see(dropped, "FutureTask{state: cancelled, result: null}");
        ForkJoinTask<Integer> forked = ForkJoinTask.adapt(() -> 8);
        show(forked.isDone());
        forked.fork().join();
        show(forked.isCompletedNormally() + " " + forked.get());
        ForkJoinTask<Integer> unwanted = ForkJoinTask.adapt(() -> 8);
        unwanted.cancel(true);
        show(unwanted.isCancelled());
        ForkJoinTask<Integer> failing = ForkJoinTask.adapt(() -> 1 / ticks);
        failing.quietlyInvoke();
        show(failing.isCancelled() + " " + failing.isCompletedAbnormally());
    }

    static void buffers() {
        ByteBuffer bytes = ByteBuffer.allocate(4);
        bytes.put((byte) 7).putShort((short) 258).flip();
        bytes.get();
        see(bytes, "HeapByteBuffer{position: 1, limit: 3, capacity: 4, array: " + Arrays.toString(bytes.array()) + ", offset: 0}");
        ByteBuffer rest = bytes.slice();
        bytes.put(2, (byte) 9);
        show(rest.remaining() + " " + rest.get(1) + rest.arrayOffset() + bytes.get());
        ByteBuffer direct = ByteBuffer.allocateDirect(8);
        direct.putInt(1);
        show(direct.position() + " " + direct.hasArray());
        CharBuffer letters = CharBuffer.allocate(5).put("abc");
        letters.flip();
        show(letters + " " + letters.length());
    }

    static void reflection() throws Exception {
        Pet pet = new Pet();
        Class<?> type = pet.getClass();
        see(type, type.getName() + ".class");
        show(type.getSimpleName() + type.getSuperclass() + type.isMemberClass() + Modifier.isStatic(type.getModifiers()));
        show(type.getGenericSuperclass() + " " + type.hashCode());
        Class<?>[] held = {List.class, ArrayList.class, AbstractList.class};
        Field age = type.getDeclaredField("age");
        see(age, type.getName() + ".age");
        age.setAccessible(true);
        show(age.getName() + age.getType() + age.get(pet) + age.isAnnotationPresent(Named.class));
        show(type.getDeclaredField("tricks").getGenericType());
        Named named = age.getAnnotation(Named.class);
        show(named.value());
        show(type.getDeclaredField("age").getAnnotation(Named.class).value() + Arrays.toString(age.getAnnotation(Named.class).also()));
        show(type.getField("nick").getAnnotation(Named.class).kind() + " " + type.getAnnotation(Named.class).also()[1]);
        show(Arrays.toString(List.class.getTypeParameters()) + type.getSuperclass().getGenericSuperclass());
        Method older = type.getDeclaredMethod("older", int.class);
        see(older, type.getName() + ".older(int)");
        older.setAccessible(true);
        show(older.invoke(pet, 2));
    }

    static void functions() {
        Function<String, Integer> length = String::length;
        see(length, "String::length");
        Comparator<String> order = Comparator.comparing(length).reversed().thenComparing(Comparator.naturalOrder());
        Comparator<String> lenient = Comparator.nullsFirst(Comparator.comparing(String::trim, String.CASE_INSENSITIVE_ORDER));
        Comparator<String> hashed = Comparator.comparingInt(String::hashCode);
        Map<String, Integer> shared = new ConcurrentHashMap<>();
        show(shared.computeIfAbsent("ab", length) + shared.merge("ab", 1, Integer::sum) + " " + new ConcurrentHashMap<>(shared));
        Object key = new Squares();
        show(identities(key, new Squares(), key));
        List<String> words = Arrays.asList("fig", "pear", "ash");
        show(words.stream().sorted(order).collect(Collectors.toList()));
        show(lenient.compare(null, "a") + " " + lenient.compare(" B", "a") + hashed.compare("a", "b"));
        show(words.stream().map(word -> word + tick()).collect(Collectors.toMap(word -> word, word -> tick(), (a, b) -> a, TreeMap::new)));
        show(words.stream().filter(word -> tick() > 0).collect(Collectors.groupingBy(word -> tick() % 3, Collectors.summingInt(word -> tick()))));
    }

    static void failure() {
        try {
            ticks = 0;
            ticks = Broken.value;
        } catch (ExceptionInInitializerError failed) {
            show(twiceOrLess());
        }
    }
}
