package java.wavestep;

import static java.wavestep.Wire.*;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.net.URL;
import java.nio.charset.Charset;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.vm.annotation.DontInline;

/**
 * Connects to wavestep, and sends it classes to rewrite as they load. But for the class that starts processes, the JDK is
 * patched only once the program's own code runs. In a build tool's JVM the write barriers wait for that too.
 *
 * <p>The agent is in a package under {@code java} and on the boot class path, since that is what every class
 * loader delegates. It is Java 8 with no lambdas, so that it runs on every JDK and starts quickly.
 */
public final class Agent implements ClassFileTransformer {
    private static final Object ACTIVATING = new Object();
    private static final String PROCESS_STARTER = "java/lang/ProcessImpl";

    /** Whether output goes into the recording alone. */
    static boolean capturing;
    static volatile boolean outputRelayed;
    /** Set as the program's own code is about to run, before any object is read. */
    static volatile boolean patching;
    static boolean active;

    private static Instrumentation instrumentation;
    /** Whether classes get write barriers as they load. */
    private static volatile boolean addsBarriers;
    private static boolean startsLater;
    private static final Set<String> PATCHED = new HashSet<>();
    private static final List<String> STEPPED_INTO = new ArrayList<>();
    /** For each jar or folder, whether wavestep wants to see its classes. */
    private static final Map<String, Boolean> WANTED = new ConcurrentHashMap<>();
    private static final ClassLoader PLATFORM = platformLoader();

    private Agent() {}

    public static void premain(String folder, Instrumentation given) throws ReflectiveOperationException {
        // A command can hand the agent to one JVM twice: by its environment, and among copied arguments.
        if (instrumentation != null) return;
        instrumentation = given;
        if (!System.getProperty("java.specification.version").startsWith("1.")) exportUnsafe();
        try {
            Ring.open(folder);
        } catch (IOException recordingIsOver) {
            return;
        }
        String[] answer = ask(HELLO, greeting());
        if (answer.length < 3) return;
        capturing = answer[0].equals("true");
        startsLater = answer[1].equals("true");
        for (int i = 3; i < answer.length; i++) {
            if (answer[i].startsWith("+")) STEPPED_INTO.add(answer[i].substring(1));
            else PATCHED.add(answer[i]);
        }
        if (Memory.RELEASE > 8) PATCHED.remove("java.lang.invoke.DirectMethodHandle");
        // What the transformer and the barriers need must load before they are in use.
        isSteppedInto("");
        Watcher.begin();
        Libraries.needsBarriers("");
        load("Mailbox Barriers Dirty IndirectCalls Statics Loader Events Hold");
        Class<?>[] early = instrumentation.getAllLoadedClasses();
        for (Class<?> type : early) {
            if (isJdk(type.getClassLoader())) Libraries.noteEarly(type.getName());
        }
        instrumentation.addTransformer(new Agent(), true);
        boolean isBuildTool = answer[2].equals("true");
        if (!isBuildTool) rewriteLoaded(early, true);
    }

    private static String greeting() {
        return System.getProperty("java.home") + '\0' + System.getProperty("sun.java.command", "") + '\0'
                + System.getProperty("user.dir") + '\0' + System.getProperty("java.class.path", "") + '\0'
                + charset("stdout.encoding") + '\0' + charset("stderr.encoding") + '\0'
                + System.getProperty("java.specification.version") + '\0' + locale() + '\0' + System.lineSeparator();
    }

    /** The default locale, as in {@code en_US}, or nothing if numbers are formatted by another. */
    private static String locale() {
        for (String other : new String[] {"user.language.format", "user.country.format", "user.region", "user.extensions"}) {
            if (System.getProperty(other) != null) return "";
        }
        return System.getProperty("user.language", "") + '_' + System.getProperty("user.country", "");
    }

    /** The usual name of the charset that a standard stream writes, which this property may give. */
    private static String charset(String property) {
        String name = System.getProperty(Memory.RELEASE >= 19 ? property : "sun." + property);
        if (name == null && Memory.RELEASE == 18) name = System.getProperty("native.encoding");
        try {
            return (name == null ? Charset.defaultCharset() : Charset.forName(name)).name();
        } catch (IllegalArgumentException unknown) {
            return Charset.defaultCharset().name();
        }
    }

    /** Lets the agent, and nothing of the program's, use the JDK's internal {@code Unsafe}. */
    private static void exportUnsafe() throws ReflectiveOperationException {
        Map<?, ?> exports = Collections.singletonMap("jdk.internal.misc", Collections.singleton(moduleOf(Agent.class)));
        widen(moduleOf(Object.class), Collections.emptySet(), exports);
    }

    private static Object moduleOf(Class<?> type) throws ReflectiveOperationException {
        return Class.class.getMethod("getModule").invoke(type);
    }

    private static void widen(Object module, Set<?> reads, Map<?, ?> exports) throws ReflectiveOperationException {
        Instrumentation.class
                .getMethod("redefineModule", module.getClass(), Set.class, Map.class, Map.class, Set.class, Map.class)
                .invoke(instrumentation, module, reads, exports, Collections.emptyMap(), Collections.emptySet(), Collections.emptyMap());
    }

    private static ClassLoader platformLoader() {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        while (loader.getParent() != null) loader = loader.getParent();
        return loader;
    }

    /** The program's own code is about to run for the first time. */
    @DontInline
    static void activate() {
        synchronized (ACTIVATING) {
            if (patching) return;
            patching = true;
            // Loading a class takes much stack, and a hook may be called with little left.
            load(AGENT_CLASSES);
            rewriteLoaded(instrumentation.getAllLoadedClasses(), !addsBarriers);
            ThreadState state = Gate.enter();
            try {
                if (state != null && !startsLater) Heap.start();
            } finally {
                if (state != null) state.busy = false;
            }
            active = true;
        }
    }

    static Class<?>[] loadedClasses() {
        return instrumentation.getAllLoadedClasses();
    }

    private static void load(String names) {
        for (String name : names.split(" ")) {
            try {
                Class.forName("java.wavestep." + name, true, null);
            } catch (ClassNotFoundException missing) {
                throw new IllegalStateException(missing);
            }
        }
    }

    /** Gives classes that have loaded their patches, once those are due, and if asked their barriers. */
    private static void rewriteLoaded(Class<?>[] classes, boolean beginsBarriers) {
        addsBarriers = true;
        List<Class<?>> loaded = new ArrayList<>();
        for (Class<?> type : classes) {
            String name = type.getName();
            boolean isPatched = patching && isJdk(type.getClassLoader()) && (PATCHED.contains(name) || isSteppedInto(name));
            // A name with a slash is a hidden class's.
            boolean lacksBarriers = beginsBarriers && name.indexOf('/') < 0 && Libraries.needsBarriers(name);
            if ((isPatched || lacksBarriers) && instrumentation.isModifiableClass(type)) loaded.add(type);
        }
        try {
            instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
        } catch (UnmodifiableClassException | LinkageError | RuntimeException refused) {
            ask(UNPATCHED, refused.toString());
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String path, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (isJdk(loader) && !addsBarriers && !PROCESS_STARTER.equals(path)) return null;
        if (path != null && path.startsWith("java/wavestep/")) return null;
        Events.mute(1);
        try {
            String name = path == null ? "" : path.replace('/', '.');
            String location = isJdk(loader) ? "jrt:/" : location(domain);
            int use = !addsBarriers || !Libraries.needsBarriers(name) ? LIBRARY_UNTOUCHED : old == null ? LIBRARY_NEW : LIBRARY_LATE;
            boolean isPatched = PATCHED.contains(name) || isSteppedInto(name);
            if (isJdk(loader) ? isPatched && (patching || PROCESS_STARTER.equals(path)) : isPatched || isWanted(location)) {
                byte[] answer = rewrite(loader, location, use, bytes);
                return answer.length == 0 ? null : answer;
            }
            return use == LIBRARY_UNTOUCHED ? null : Mailbox.rewrite(use, Loader.chain(loader), bytes);
        } finally {
            Events.mute(-1);
        }
    }

    private static byte[] rewrite(ClassLoader loader, String location, int use, byte[] bytes) {
        ThreadState state = Gate.enterSlowly(false);
        try {
            // With no ThreadState the thread may be inside already, where the agent itself has needed a class.
            if (state == null && !Gate.isInside()) return new byte[0];
            byte[] rewritten = Ring.ask(REWRITE, location + '\0' + Loader.chain(loader) + '\0' + use, bytes);
            // The class may have a breakpoint's line, which the debugger learns only from the recording.
            if (rewritten.length > 0) Hold.mayHaveStopped = true;
            return rewritten;
        } finally {
            if (state != null) state.busy = false;
        }
    }

    /** Lets the module of a class call the hooks. The JVM does that itself, but only for a class that it has sent. */
    static void makeReachable(Class<?> caller) throws ReflectiveOperationException {
        if (Memory.RELEASE == 8) return;
        Object own = moduleOf(Agent.class);
        if (!(Boolean) own.getClass().getMethod("canRead", own.getClass()).invoke(moduleOf(caller), own)) {
            widen(moduleOf(caller), Collections.singleton(own), Collections.emptyMap());
        }
    }

    static String[] ask(int question, String subject) {
        ThreadState state = Gate.enterSlowly(false);
        try {
            return state == null && !Gate.isInside() ? new String[] {""} : Ring.askForTexts(question, subject);
        } finally {
            if (state != null) state.busy = false;
        }
    }

    private static boolean isJdk(ClassLoader loader) {
        return loader == null || loader == PLATFORM;
    }

    private static String location(ProtectionDomain domain) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null ? "" : location.toString();
    }

    private static boolean isWanted(String location) {
        Boolean wanted = WANTED.get(location);
        if (wanted == null) {
            wanted = ask(ABOUT_LOCATION, location)[0].equals("true");
            WANTED.put(location, wanted);
        }
        return wanted;
    }

    /** A first sieve, by the part of each pattern before its wildcards. wavestep has the last word. */
    private static boolean isSteppedInto(String name) {
        for (int i = 0; i < STEPPED_INTO.size(); i++) {
            if (name.startsWith(STEPPED_INTO.get(i))) return true;
        }
        return false;
    }
}
