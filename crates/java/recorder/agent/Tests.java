package java.wavestep;

import static java.wavestep.Wire.*;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/** The hooks patched into JUnit and Surefire. They use reflection, since the agent cannot link against either. */
public final class Tests {
    /** The JUnit Platform runs JUnit 4 tests too, and then each would be reported twice. */
    private static volatile boolean onPlatform;

    private Tests() {}

    public static void started(Object descriptor) {
        onPlatform = true;
        String name = nameOnPlatform(descriptor);
        if (name != null) report(TEST_STARTED, name, null);
    }

    public static void finished(Object descriptor, Object result) {
        String name = nameOnPlatform(descriptor);
        String status = String.valueOf(get(result, "getStatus"));
        if (name == null) {
            Object source = get(descriptor, "getSource");
            if (status.equals("FAILED")) reportBroken(get(source, "getClassName"), get(source, "getMethodName"), get(result, "getThrowable"));
            return;
        }
        if (status.equals("FAILED")) report(TEST_FAILED, name, firstFailure(get(result, "getThrowable")));
        if (status.equals("ABORTED")) report(TEST_SKIPPED, name, null);
        report(TEST_FINISHED, name, null);
    }

    public static void skipped(Object descriptor) {
        reportSkipped(nameOnPlatform(descriptor));
    }

    /** One of JUnit 4's notices, about a description or about a failure. */
    public static void notified(Object subject, int notice) {
        if (onPlatform) return;
        Object description = get(subject, "getDescription");
        Object about = description == null ? subject : description;
        Object method = get(about, "getMethodName");
        String name = method == null ? null : name(get(about, "getClassName"), method);
        if (notice == TEST_SKIPPED && description == null) reportSkipped(name);
        else if (name != null) report(notice, name, get(subject, "getException"));
        else if (notice == TEST_FAILED) reportBroken(get(about, "getClassName"), null, get(subject, "getException"));
    }

    /** Surefire is taking over the standard streams, to pass their text to Maven in its own format. */
    public static void relaying() {
        Agent.outputRelayed = true;
    }

    public static void relayed(Object bytes, int start, int length, int isStandardOutput) {
        Events.output(isStandardOutput == 0, (byte[]) bytes, start, length);
    }

    /** Surefire 3 has text where Surefire 2 has bytes. */
    public static void relayed(Object entry) {
        Object text = get(entry, "getLog");
        if (text == null) return;
        byte[] bytes = (text + (Boolean.TRUE.equals(get(entry, "isNewLine")) ? "\n" : "")).getBytes(StandardCharsets.UTF_8);
        Events.output(Boolean.FALSE.equals(get(entry, "isStdOut")), bytes, 0, bytes.length);
    }

    private static void reportSkipped(String name) {
        if (name == null) return;
        report(TEST_STARTED, name, null);
        report(TEST_SKIPPED, name, null);
        report(TEST_FINISHED, name, null);
    }

    /** What holds tests has failed outside them all, as in a class's set-up. It gets a span of its own. */
    private static void reportBroken(Object className, Object method, Object exception) {
        if (className == null) return;
        String name = name(className, method);
        report(TEST_STARTED, name, null);
        report(TEST_FAILED, name, exception);
        report(TEST_FINISHED, name, null);
    }

    /** Looks inside what {@code assertAll} throws. */
    private static Object firstFailure(Object thrown) {
        if (thrown == null || !thrown.getClass().getName().equals("org.opentest4j.MultipleFailuresError")) return thrown;
        List<?> failures = (List<?>) get(thrown, "getFailures");
        return failures == null || failures.isEmpty() ? thrown : firstFailure(failures.get(0));
    }

    /** Null for what is not a test, such as a class. */
    private static String nameOnPlatform(Object descriptor) {
        if (!Boolean.TRUE.equals(get(descriptor, "isTest"))) return null;
        Object source = get(descriptor, "getSource");
        Object method = get(source, "getMethodName");
        if (method == null) return String.valueOf(get(descriptor, "getDisplayName"));
        // A repeated, parameterized or dynamic test's legacy name ends in its number, as in "adds(int)[2]".
        String legacy = String.valueOf(get(descriptor, "getLegacyReportingName"));
        int number = legacy.indexOf('[', legacy.lastIndexOf(')') + 1);
        return name(get(source, "getClassName"), method) + (number < 0 ? "" : legacy.substring(number));
    }

    private static String name(Object className, Object method) {
        String owner = String.valueOf(className);
        return owner.substring(owner.lastIndexOf('.') + 1) + (method == null ? "" : "." + method);
    }

    /** Calls a getter, and unwraps an optional result. Null if there is no such getter. */
    private static Object get(Object object, String getter) {
        if (object == null) return null;
        try {
            Method method = object.getClass().getMethod(getter);
            method.setAccessible(true);
            Object result = method.invoke(object);
            return result instanceof Optional ? ((Optional<?>) result).orElse(null) : result;
        } catch (ReflectiveOperationException | RuntimeException missing) {
            return null;
        }
    }

    private static void report(int notice, String name, Object exception) {
        ThreadState state = Gate.enter();
        if (state == null) return;
        try {
            byte[] text = name.getBytes(StandardCharsets.UTF_8);
            Tracked thrown = Heap.of(exception);
            Ring.bytes(text, 0, text.length, false);
            Ring.put(TEST | notice << 8, thrown == null ? 0 : thrown.shownId);
        } finally {
            state.busy = false;
        }
    }
}
