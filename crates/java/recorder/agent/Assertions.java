package java.wavestep;

import static java.wavestep.Wire.*;

import java.util.Iterator;
import java.util.Map;

/**
 * The hooks patched into assertion libraries. Each error that an assertion makes gets a number, and is reported at once
 * with the values that were compared, before a tear-down can change them. A test's failure then names that number.
 */
public final class Assertions {
    /** Stands for a value that an assertion does not have. */
    private static final Object NONE = new Object();
    private static final WeakTable<Check> CHECKS = new WeakTable<>();
    private static final WeakTable<Failure> FAILURES = new WeakTable<>();

    /** Only a test's assertions are followed. */
    static volatile boolean hasTests;
    private static int lastNumber;

    /** The assertion that a thread is in. One may be made of others, and then the outermost counts. */
    private static final class Check extends WeakTable.Note {
        int nesting;
        /** How many recorded frames the thread had. An assertion in a callback, such as {@code equals}, has more. */
        int depth;
        Object expected;
        Object actual;
        boolean isMatcher;
        /** The errors that a soft assertion has put off, or null. */
        Object gathered;

        Check(Thread thread) {
            super(thread);
        }
    }

    private static final class Failure extends WeakTable.Note {
        int number;
        boolean hasValues;
        /** The first of the errors that this one sums up, or null. */
        Object first;

        Failure(Object error) {
            super(error);
        }
    }

    private Assertions() {}

    public static void comparing(Object expected, Object actual) {
        begin(expected, actual, false, null);
    }

    public static void expectingNull(Object actual) {
        begin(null, actual, false, null);
    }

    public static void matching(Object matcher, Object actual) {
        begin(matcher, actual, true, null);
    }

    public static void gathering(Object errors) {
        begin(NONE, NONE, false, errors);
    }

    private static void begin(Object expected, Object actual, boolean isMatcher, Object gathered) {
        if (!hasTests) return;
        Check check = CHECKS.find(Thread.currentThread());
        if (check == null) {
            check = new Check(Thread.currentThread());
            synchronized (CHECKS) {
                CHECKS.add(check);
            }
        }
        if (check.nesting++ > 0) return;
        check.depth = depth();
        check.expected = expected;
        check.actual = actual;
        check.isMatcher = isMatcher;
        check.gathered = gathered;
    }

    public static void done() {
        Check check = hasTests ? CHECKS.find(Thread.currentThread()) : null;
        if (check == null || check.nesting == 0 || --check.nesting > 0) return;
        check.expected = null;
        check.actual = null;
        check.gathered = null;
    }

    /** An assertion's error has been made. */
    public static void failed(Object error) {
        if (!hasTests) return;
        Check check = CHECKS.find(Thread.currentThread());
        if (check == null || check.nesting == 0 || check.depth != depth()) {
            report(error, NONE, NONE, null);
        } else {
            Object expected = check.isMatcher ? expectedBy(check.expected) : check.expected;
            report(error, expected, check.actual, firstOf(check.gathered));
        }
    }

    /** An error that carries the values itself has been made. A library may have turned them into text. */
    public static void failed(Object error, Object expected, Object actual) {
        if (hasTests) report(error, unwrapped(expected), unwrapped(actual), null);
    }

    /** Whether it is one of JUnit's errors whose message is put together from strings that it holds, and from no more. */
    static boolean wordsItsMessage(Object error) {
        String name = error.getClass().getName();
        return name.equals("org.junit.ComparisonFailure") || name.equals("junit.framework.ComparisonFailure")
                || name.equals("org.junit.internal.ArrayComparisonFailure");
    }

    /** The number of the assertion that made this error, or 0. */
    static int numberOf(Object error) {
        Failure failure = FAILURES.find(error);
        return failure == null ? 0 : failure.number;
    }

    /** The first of the failures that an error sums up, as that of {@code assertAll} does, or else the error itself. */
    static Object firstFailure(Object error) {
        Failure failure = FAILURES.find(error);
        Object first = failure == null ? null : failure.first;
        if (first == null) first = firstOf(Reflection.field(error, "org.opentest4j.MultipleFailuresError", "failures", null));
        return first == null ? error : firstFailure(first);
    }

    private static Object firstOf(Object errors) {
        Object listed = errors instanceof Map ? ((Map<?, ?>) errors).keySet() : errors;
        if (!(listed instanceof Iterable)) return null;
        Iterator<?> each = ((Iterable<?>) listed).iterator();
        return each.hasNext() ? each.next() : null;
    }

    /** Of Hamcrest's matchers, only those for equality have an expected value. */
    private static Object expectedBy(Object matcher) {
        Object inner = Reflection.field(matcher, "org.hamcrest.core.Is", "matcher", NONE);
        if (inner != NONE) return expectedBy(inner);
        if (Reflection.ancestor(matcher, "org.hamcrest.core.IsNull") != null) return null;
        return Reflection.field(matcher, "org.hamcrest.core.IsEqual", "expectedValue", NONE);
    }

    private static Object unwrapped(Object value) {
        return Reflection.field(value, "org.opentest4j.ValueWrapper", "ephemeralValue", value);
    }

    private static int depth() {
        ThreadState state = ThreadState.existing();
        return state == null ? 0 : state.depth;
    }

    /** Each constructor of an error calls this, from its superclass's on. The first to have values gives them. */
    private static void report(Object error, Object expected, Object actual, Object first) {
        // With no recorded frame it is the framework's own error, such as for an exception that was not thrown.
        ThreadState state = depth() == 0 ? null : Gate.enter();
        if (state == null) return;
        try {
            Failure failure = FAILURES.find(error);
            if (failure == null) {
                failure = new Failure(error);
                failure.number = ++lastNumber;
                failure.first = first;
                FAILURES.add(failure);
            }
            boolean givesValues = expected != NONE && !failure.hasValues;
            if (givesValues) {
                failure.hasValues = true;
                push(expected, actual);
            }
            Ring.put(Ring.word(TEST | (givesValues ? TEST_MISMATCH : TEST_ASSERTION) << 8, failure.number), 0);
        } finally {
            state.busy = false;
        }
    }

    private static void push(Object expected, Object actual) {
        Tracked first = Heap.prepare(expected);
        Tracked second = Heap.prepare(actual);
        Ring.put(BEGIN);
        Heap.value(PUSH, expected, first);
        Heap.value(PUSH, actual, second);
    }
}
