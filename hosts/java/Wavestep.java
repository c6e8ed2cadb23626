import java.io.BufferedWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Reports an interpreter's run to wavestep. Copy this file into your project; it needs Java 8 and nothing else.
 *
 * <p>If the environment variable {@code WAVESTEP_EVENTS} names a file or a pipe, the calls write the JSON Lines
 * that {@code wavestep import} reads. Otherwise they do nothing, and no supplier is called. A process reports
 * one run, from one thread. Lines and columns count from 1.
 *
 * <p>A value is null, a boolean, a number, text or a {@link Handle}. A collection, an array or a map is copied as
 * it is now. Anything else is shown as its {@code toString()}.
 */
public final class Wavestep {
    private static final String PATH = System.getenv("WAVESTEP_EVENTS");

    /** A constant, so that the JIT removes the calls when it is false. */
    private static final boolean ON = PATH != null && !PATH.isEmpty();

    /** What is nested more deeply in a copy is reported as unknown. */
    private static final int DEEPEST_COPY = 32;

    private static final Call NO_CALL = new Call();
    private static final Scope NO_SCOPE = new Scope();
    private static final Handle NO_HANDLE = new Handle(0);
    private static final Variable NO_VARIABLE = new Variable(0);

    /** Null before the run starts and after it ends. */
    private static Writer out;

    private static long handles;
    private static long variables;

    private Wavestep() {}

    /**
     * Starts the run. Call it first, on the interpreter's thread. An exception that ends that thread is reported
     * as the program's failure.
     *
     * @param statements the line and the column of every statement, or of none; with them, coverage counts the
     *     lines that never ran
     */
    public static synchronized void start(String language, String file, String text, int[]... statements) {
        start(language, (Arithmetic) null, file, text, statements);
    }

    /** Starts the run of a language that declares its {@link #arithmetic}. */
    public static synchronized void start(
            String language, Arithmetic arithmetic, String file, String text, int[]... statements) {
        if (!ON) return;
        try {
            out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(PATH), StandardCharsets.UTF_8));
        } catch (IOException cause) {
            warn(cause);
            return;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(Wavestep::end));
        Thread.UncaughtExceptionHandler usual = Thread.currentThread().getUncaughtExceptionHandler();
        Thread.currentThread().setUncaughtExceptionHandler((thread, exception) -> {
            fail(exception.toString());
            usual.uncaughtException(thread, exception);
        });
        emit("start", "format", 1, "language", language, "arithmetic", arithmetic, "file", file, "text", text,
                "statements", statements);
    }

    /**
     * How the language computes, so that the debugger's expressions give what its programs would. Name the rules in
     * which it differs from Java's {@code long}.
     */
    public static Arithmetic arithmetic(Rule... rules) {
        Map<String, String> byKey = new TreeMap<>();
        for (Rule rule : rules) {
            String key = rule.getClass().getSimpleName().replaceAll("(?<=.)[A-Z]", "_$0").toLowerCase(Locale.ROOT);
            if (byKey.put(key, rule.toString().toLowerCase(Locale.ROOT)) != null) {
                throw new IllegalArgumentException("two rules for " + key);
            }
        }
        StringJoiner json = new StringJoiner(",", "{", "}");
        byKey.forEach((key, rule) -> json.add(quoted(key) + ":" + quoted(rule)));
        return new Arithmetic(json.toString());
    }

    /** The program loaded a further source file. */
    public static void file(String file, String text) {
        if (ON) emit("file", "file", file, "text", text);
    }

    /** Whether the run is recorded. Test it before work that only serves to report, such as a loop of calls. */
    public static boolean isRecording() {
        return ON;
    }

    /** A statement is about to run. Report a loop's test each time that it runs. */
    public static void statement(int line, int column) {
        if (ON) emit("statement", "line", line, "column", column);
    }

    /** A function that is defined on this line of the main file is entered. Define its parameters next. */
    public static Call call(String name, int line) {
        return call(name, null, line);
    }

    /** A function is entered that is defined in a file given to {@link #file}. */
    public static Call call(String name, String file, int line) {
        if (!ON) return NO_CALL;
        emit("call", "name", name, "file", file, "line", line);
        return new Call();
    }

    /** A block's scope is opened. */
    public static Scope scope() {
        if (!ON) return NO_SCOPE;
        emit("open");
        return new Scope();
    }

    /** A new variable of the innermost scope or call has this value. Outside all of them it is a global. */
    public static Variable define(String name, Supplier<?> value) {
        if (!ON) return NO_VARIABLE;
        Variable variable = new Variable(++variables);
        capture(name, variable, value);
        return variable;
    }

    /**
     * The innermost scope or call sees a variable from elsewhere by this name, and this is its value now. Call it as
     * a closure is entered, for each variable that it captured.
     */
    public static void capture(String name, Variable variable, Supplier<?> value) {
        if (ON) emit("define", "name", name, "value", value.get(), "variable", variable.id);
    }

    /** Assigns the innermost variable of this name in this call, or else the global, or else defines it. */
    public static void set(String name, Supplier<?> value) {
        if (ON) emit("set", "name", name, "value", value.get());
    }

    /** Assigns exactly this variable, whichever call it belongs to. */
    public static void assign(Variable variable, Supplier<?> value) {
        if (ON) emit("assign", "variable", variable.id, "value", value.get());
    }

    /** A list that changes in place was made. */
    public static Handle list(Supplier<? extends Collection<?>> items) {
        if (!ON) return NO_HANDLE;
        Handle handle = new Handle(++handles);
        emit("list", "id", handle.id, "items", items.get());
        return handle;
    }

    /** A map that changes in place was made. */
    public static Handle map(Supplier<? extends Map<?, ?>> entries) {
        if (!ON) return NO_HANDLE;
        Handle handle = new Handle(++handles);
        emit("map", "id", handle.id, "entries", pairs(entries.get()));
        return handle;
    }

    /** An object of this type was made, with these fields. */
    public static Handle object(String type, Supplier<? extends Map<String, ?>> fields) {
        if (!ON) return NO_HANDLE;
        Handle handle = new Handle(++handles);
        emit("object", "id", handle.id, "type", type, "entries", pairs(fields.get()));
        return handle;
    }

    /** The program printed this. It is only reported: the interpreter still does the printing. */
    public static void printed(String text) {
        if (ON) emit("print", "text", text);
    }

    /** The program threw an exception. Follow it with {@link #caught}, or with {@link #fail} if nothing catches it. */
    public static void thrown(Supplier<?> exception) {
        if (ON) emit("throw", "value", exception.get());
    }

    /** The program caught the exception. */
    public static void caught() {
        if (ON) emit("catch");
    }

    /** The program has failed. Call it where that happens, before any call or scope is closed. */
    public static void fail(String message) {
        if (!ON) return;
        emit("fail", "message", String.valueOf(message));
        end();
    }

    /** The program ends itself with this status. A program that simply finishes need not call it. */
    public static void exit(int status) {
        if (!ON) return;
        emit("exit", "status", status);
        end();
    }

    /** What {@link #arithmetic} makes. */
    public static final class Arithmetic {
        private final String json;

        private Arithmetic(String json) {
            this.json = json;
        }
    }

    /** A constant of one of the enums below. The first of each is the default. */
    public interface Rule {}

    /** Which whole numbers there are. With {@code FLOATS}, every number is a double. */
    public enum Integers implements Rule { I64, I32, I16, I8, UNBOUNDED, FLOATS }

    /** What becomes of a result that the integers cannot hold. */
    public enum Overflow implements Rule { WRAPS, FAILS, SATURATES, BECOMES_FLOAT }

    /** What {@code /} gives for two integers. */
    public enum Division implements Rule { TRUNCATED, FLOORED, EUCLIDEAN, FLOAT }

    /** The sign of what {@code %} gives. */
    public enum Remainder implements Rule { SIGN_OF_DIVIDEND, SIGN_OF_DIVISOR, NEVER_NEGATIVE }

    /** What {@code /} and {@code %} give for a divisor of zero. */
    public enum DivisionByZero implements Rule { FAILS_FOR_INTEGERS, FAILS, GIVES_ZERO, GIVES_NULL }

    /** A call of one of the program's functions, for a try-with-resources statement. */
    public static final class Call implements AutoCloseable {
        private boolean ended;

        private Call() {}

        /** Leaves the function with this result. Close its scopes first. */
        public void returns(Supplier<?> result) {
            if (!ON || ended) return;
            emit("return", "value", result.get());
            ended = true;
        }

        /** Leaves the function with no result, or by the exception that is on its way. */
        @Override
        public void close() {
            if (!ON || ended) return;
            emit("return");
            ended = true;
        }
    }

    /** A block's scope, for a try-with-resources statement. */
    public static final class Scope implements AutoCloseable {
        private boolean ended;

        private Scope() {}

        @Override
        public void close() {
            if (!ON || ended) return;
            emit("close");
            ended = true;
        }
    }

    /** One variable. A language with closures keeps it beside the variable's value. */
    public static final class Variable {
        private final long id;

        private Variable(long id) {
            this.id = id;
        }
    }

    /** Stands for a list, a map or an object. As a value, it refers to that. */
    public static final class Handle {
        private final long id;

        private Handle(long id) {
            this.id = id;
        }

        /** Assigns an element by its index from 0, an entry by its key, or a field by its name. */
        public void put(Object key, Supplier<?> value) {
            if (ON) emit("put", "id", id, "key", key, "value", value.get());
        }

        /** Inserts an element. To append, give the list's length before the change. */
        public void insert(int index, Supplier<?> value) {
            if (ON) emit("insert", "id", id, "key", index, "value", value.get());
        }

        /** Removes an element, an entry or a field. */
        public void remove(Object key) {
            if (ON) emit("remove", "id", id, "key", key);
        }

        /** Removes everything. */
        public void clear() {
            if (ON) emit("clear", "id", id);
        }

        /** Says that it will not be used again, which saves memory in a long import. */
        public void free() {
            if (ON) emit("free", "id", id);
        }
    }

    private static synchronized void emit(String event, Object... keysAndValues) {
        if (out == null) return;
        StringBuilder line = new StringBuilder("{\"event\":\"").append(event).append('"');
        for (int i = 0; i < keysAndValues.length; i += 2) {
            line.append(",\"").append(keysAndValues[i]).append("\":").append(json(keysAndValues[i + 1], null));
        }
        try {
            out.append(line.append("}\n"));
        } catch (IOException cause) {
            warn(cause);
        }
    }

    private static synchronized void end() {
        try {
            if (out != null) out.close();
            out = null;
        } catch (IOException cause) {
            warn(cause);
        }
    }

    /** The program goes on without its recording. */
    private static void warn(IOException cause) {
        System.err.println("wavestep: cannot write " + PATH + ": " + cause.getMessage());
        out = null;
    }

    private static Object[] pairs(Map<?, ?> map) {
        return map.entrySet().stream().map(entry -> new Object[] {entry.getKey(), entry.getValue()}).toArray();
    }

    /** {@code open} holds what is being copied, so that a collection that holds itself ends. It may be null. */
    private static String json(Object value, Set<Object> open) {
        if (value == null || value instanceof Boolean || isWhole(value)) return String.valueOf(value);
        if (value instanceof CharSequence || value instanceof Character) return quoted(value);
        if (value instanceof Arithmetic) return ((Arithmetic) value).json;
        if (value instanceof Handle) return "{\"ref\":" + ((Handle) value).id + "}";
        if (value instanceof BigDecimal) return "{\"decimal\":" + quoted(((BigDecimal) value).toPlainString()) + "}";
        if (value instanceof Double || value instanceof Float) {
            return Double.isFinite(((Number) value).doubleValue()) ? value.toString() : "{\"float\":" + quoted(value) + "}";
        }
        if (value instanceof Map || value instanceof Collection || value.getClass().isArray()) {
            return copy(value, open != null ? open : Collections.newSetFromMap(new IdentityHashMap<>()));
        }
        return "{\"symbol\":" + quoted(value) + "}";
    }

    private static boolean isWhole(Object value) {
        return value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte
                || value instanceof BigInteger;
    }

    private static String copy(Object whole, Set<Object> open) {
        if (open.size() == DEEPEST_COPY || !open.add(whole)) return "{\"unknown\":null}";
        StringJoiner parts = whole instanceof Map ? new StringJoiner(",", "{\"map\":[", "]}") : new StringJoiner(",", "[", "]");
        if (whole instanceof Map) {
            ((Map<?, ?>) whole).forEach((key, value) -> parts.add("[" + json(key, open) + "," + json(value, open) + "]"));
        } else if (whole instanceof Collection) {
            ((Collection<?>) whole).forEach(item -> parts.add(json(item, open)));
        } else {
            for (int i = 0; i < Array.getLength(whole); i++) parts.add(json(Array.get(whole, i), open));
        }
        open.remove(whole);
        return parts.toString();
    }

    private static String quoted(Object text) {
        StringBuilder json = new StringBuilder("\"");
        String.valueOf(text.toString()).codePoints().forEach(c -> {
            if (c == '"' || c == '\\') json.append('\\').append((char) c);
            else if (c == '\n') json.append("\\n");
            else if (c < ' ') json.append(String.format("\\u%04x", c));
            // Half of a surrogate pair is not text in UTF-8.
            else json.appendCodePoint(Character.getType(c) == Character.SURROGATE ? 0xfffd : c);
        });
        return json.append('"').toString();
    }
}
