package java.wavestep;

import static java.wavestep.Reflection.get;
import static java.wavestep.Wire.*;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/** The hooks patched into JUnit and TestNG, which say when each test starts and how it ends. */
public final class Tests {
    /** How many of a failure's causes are looked through for the place to open its test at. */
    private static final int MOST_CAUSES = 16;

    /** The statuses of TestNG's {@code ITestResult}. */
    private static final Integer TESTNG_FAILURE = 2;
    private static final Integer TESTNG_SKIP = 3;
    private static final Integer TESTNG_STARTED = 16;

    /** By a class's name without its package, the first class of that name. */
    private static final ConcurrentHashMap<String, String> CLASSES = new ConcurrentHashMap<>();

    /** A newer framework runs an older one's tests too, and then each would be reported twice. */
    private static volatile boolean onPlatform;
    private static volatile boolean onJUnit4;

    private Tests() {}

    public static void started(Object descriptor) {
        onPlatform = true;
        Assertions.hasTests = true;
        report(TEST_STARTED, nameOnPlatform(descriptor));
    }

    public static void finished(Object descriptor, Object result) {
        String name = nameOnPlatform(descriptor);
        String status = String.valueOf(get(result, "getStatus"));
        if (name == null) {
            Object source = get(descriptor, "getSource");
            if (status.equals("FAILED")) reportBroken(get(source, "getClassName"), get(source, "getMethodName"), get(result, "getThrowable"));
            return;
        }
        if (status.equals("FAILED")) reportFailure(name, get(result, "getThrowable"));
        if (status.equals("ABORTED")) report(TEST_SKIPPED, name);
        report(TEST_FINISHED, name);
    }

    public static void skipped(Object descriptor) {
        reportSkipped(nameOnPlatform(descriptor));
    }

    /** One of JUnit 4's notices, about a description or about a failure. */
    public static void notified(Object subject, int notice) {
        if (onPlatform) return;
        adapting();
        Object description = get(subject, "getDescription");
        Object about = description == null ? subject : description;
        Object method = get(about, "getMethodName");
        String name = method == null ? null : name(get(about, "getClassName"), method);
        if (notice == TEST_SKIPPED && description == null) reportSkipped(name);
        else if (notice != TEST_FAILED) report(notice, name);
        else if (name != null) reportFailure(name, get(subject, "getException"));
        else reportBroken(get(about, "getClassName"), null, get(subject, "getException"));
    }

    /** JUnit 4 is about to run tests, which may be JUnit 3's. */
    public static void adapting() {
        onJUnit4 = true;
        Assertions.hasTests = true;
    }

    /** JUnit 3 starts or ends a test. */
    public static void resulted(Object test, int notice) {
        if (onPlatform || onJUnit4) return;
        Assertions.hasTests = true;
        report(notice, nameInJUnit3(test));
    }

    /** JUnit 3 fails a test, or what sets up several. */
    public static void resulted(Object test, Object exception) {
        if (onPlatform || onJUnit4) return;
        if (Reflection.ancestor(test, "junit.extensions.TestDecorator") == null) reportFailure(nameInJUnit3(test), exception);
        else reportBroken(test.getClass().getName(), null, exception);
    }

    /** TestNG starts a test or ends it. One that it skips, or whose data provider fails, may have had no start. */
    public static void invoked(Object result) {
        if (onPlatform) return;
        Assertions.hasTests = true;
        Object method = get(result, "getMethod");
        String name = name(classInTestNg(result), get(method, "getMethodName"));
        Object status = get(result, "getStatus");
        if (TESTNG_STARTED.equals(status)) {
            Object parameters = get(result, "getParameters");
            Object count = get(method, "getInvocationCount");
            boolean hasParameters = parameters instanceof Object[] && ((Object[]) parameters).length > 0;
            boolean isRepeated = count instanceof Integer && (Integer) count > 1;
            report(hasParameters || isRepeated ? TEST_ROW_STARTED : TEST_STARTED, name);
            return;
        }
        if (TESTNG_FAILURE.equals(status)) reportFailure(name, get(result, "getThrowable"));
        if (TESTNG_SKIP.equals(status)) report(TEST_SKIPPED, name);
        report(TEST_FINISHED, name);
    }

    /** TestNG starts or ends a configuration method, such as one with {@code BeforeClass}. */
    public static void configured(Object result) {
        if (onPlatform) return;
        Assertions.hasTests = true;
        if (!TESTNG_FAILURE.equals(get(result, "getStatus"))) return;
        reportBroken(classInTestNg(result), get(get(result, "getMethod"), "getMethodName"), get(result, "getThrowable"));
    }

    /** A daemon that is running already has no agent, and one that this build starts would keep it after the end. */
    public static void gradleStarting() {
        System.setProperty("org.gradle.daemon", "false");
    }

    private static void reportSkipped(String name) {
        report(TEST_STARTED, name);
        report(TEST_SKIPPED, name);
        report(TEST_FINISHED, name);
    }

    /** What holds tests has failed outside them all, as in a class's set-up. It gets a span of its own. */
    private static void reportBroken(Object className, Object method, Object exception) {
        if (className == null) return;
        String name = name(className, method);
        reportFailure(name, exception);
        report(TEST_FINISHED, name);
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

    private static String nameInJUnit3(Object test) {
        return name(test.getClass().getName(), Reflection.field(test, "junit.framework.TestCase", "fName", null));
    }

    /** The class that is being tested, which may inherit the method. */
    private static Object classInTestNg(Object result) {
        Object tested = get(result, "getTestClass");
        Object type = get(tested == null ? get(result, "getMethod") : tested, "getRealClass");
        return type instanceof Class ? ((Class<?>) type).getName() : null;
    }

    /** A class is named without its package, unless another has taken that name. */
    private static String name(Object className, Object method) {
        String whole = String.valueOf(className);
        String simple = whole.substring(whole.lastIndexOf('.') + 1);
        String taken = CLASSES.putIfAbsent(simple, whole);
        return (taken == null || taken.equals(whole) ? simple : whole) + (method == null ? "" : "." + method);
    }

    /** A failure, and then what led to it. It calls no method that the program's own exception could override. */
    private static List<Object> causes(Throwable failure) {
        List<Object> causes = new ArrayList<>();
        causes.add(failure);
        for (int i = 0; i < causes.size() && i < MOST_CAUSES; i++) {
            Throwable next = (Throwable) Assertions.firstFailure(causes.get(i));
            causes.set(i, next);
            Object cause = Memory.RAW.getObject(next, Memory.field(Throwable.class, "cause"));
            if (cause != null && cause != next) causes.add(cause);
            Collections.addAll(causes, next.getSuppressed());
        }
        return causes.subList(0, Math.min(causes.size(), MOST_CAUSES));
    }

    private static void reportFailure(String name, Object exception) {
        ThreadState state = Gate.enter();
        if (state == null) return;
        try {
            Tracked failure = Heap.prepare(exception);
            if (exception instanceof Throwable) {
                for (Object cause : causes((Throwable) exception)) {
                    Ring.put(Ring.word(TEST | TEST_CAUSE << 8, Assertions.numberOf(cause)), idOf(Heap.of(cause)));
                }
            }
            send(TEST_FAILED, name, failure);
        } finally {
            state.busy = false;
        }
    }

    private static void report(int notice, String name) {
        ThreadState state = name == null ? null : Gate.enter();
        if (state == null) return;
        try {
            send(notice, name, null);
        } finally {
            state.busy = false;
        }
    }

    private static void send(int notice, String name, Tracked exception) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        Ring.bytes(text, 0, text.length, false);
        Ring.put(TEST | notice << 8, idOf(exception));
    }

    private static long idOf(Tracked tracked) {
        return tracked == null ? 0 : tracked.shownId;
    }
}
