package java.wavestep;

import static java.wavestep.Wire.*;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/** Chooses the unrecorded classes that get {@link Barriers}: every library's, and nearly all of the JDK's that load late. */
public final class Libraries {
    /** How the names start of classes that serve the JVM or its tools, and never write to what a program holds. */
    private static final String[] MACHINERY = {
        "java.wavestep.", "java.lang.invoke.", "java.lang.module.", "java.lang.ref.", "java.lang.classfile.", "sun.invoke.",
        "java.lang.constant.", "jdk.internal.constant.", "jdk.internal.classfile.", "jdk.internal.org.objectweb.",
        "jdk.internal.module.", "jdk.internal.loader.", "jdk.internal.jimage.", "jdk.internal.vm.", "jdk.internal.misc.",
        "jdk.internal.event.", "jdk.jfr.", "sun.instrument.", "sun.launcher.", "com.sun.tools.javac.", "java.lang.VirtualThread",
    };
    /**
     * The same for those that need barriers even if they loaded before the agent: they write to arrays that they keep,
     * write on behalf of a handle, or define hidden classes. A star stands for any text.
     */
    private static final String[] NEEDED = {
        "java.io.Buffered*", "java.io.*Array*", "java.io.*InputStream", "java.io.RandomAccessFile", "java.io.*Reader",
        "java.io.Writer", "java.io.ObjectStreamClass*", "java.nio.*Buffer*", "sun.nio.cs.*coder", "java.util.zip.Inflater",
        "java.util.Vector", "java.util.BitSet", "java.util.*Random", "java.util.concurrent.atomic.*FieldUpdater*",
        "java.lang.invoke.VarHandle*$*", "java.lang.invoke.DirectMethodHandle$Holder",
        "java.lang.invoke.MethodHandleImpl$ArrayAccessor", "java.lang.invoke.MethodHandles$Lookup$ClassDefiner",
    };
    /** Until JDK 15, these define the hidden classes. */
    private static final String[] OLD_DEFINERS = {
        "java.lang.invoke.InvokerBytecodeGenerator", "java.lang.invoke.InnerClassLambdaMetafactory",
    };
    private static final int HIDDEN_CLASS = 2;

    /** The JDK's classes that had loaded when the agent started. To rewrite them all would take longer than most runs. */
    private static final Set<String> EARLY = new HashSet<>(2048);

    private Libraries() {}

    static void noteEarly(String name) {
        EARLY.add(name);
    }

    static boolean needsBarriers(String name) {
        if (name.startsWith("java.") || name.startsWith("sun.")) {
            for (String pattern : NEEDED) {
                if (fits(name, 0, pattern, 0)) return !name.startsWith("java.lang.invoke.VarHandle$");
            }
            if (Memory.RELEASE < 15 && (name.equals(OLD_DEFINERS[0]) || name.equals(OLD_DEFINERS[1]))) return true;
        }
        if (EARLY.contains(name)) return false;
        for (String prefix : MACHINERY) {
            if (name.startsWith(prefix)) return false;
        }
        return true;
    }

    private static boolean fits(String name, int from, String pattern, int patternFrom) {
        int star = pattern.indexOf('*', patternFrom);
        int length = (star < 0 ? pattern.length() : star) - patternFrom;
        if (!name.regionMatches(from, pattern, patternFrom, length)) return false;
        if (star < 0) return from + length == name.length();
        for (int rest = from + length; rest <= name.length(); rest++) {
            if (fits(name, rest, pattern, star + 1)) return true;
        }
        return false;
    }

    /** The JDK is about to define a class from these bytes, beside its host. Returns the bytes to use. */
    public static byte[] hidden(Object host, Object given, int flags) {
        byte[] bytes = (byte[]) given;
        if ((flags & HIDDEN_CLASS) == 0 || host == null || bytes == null) return bytes;
        Class<?> beside = (Class<?>) host;
        Events.mute(1);
        try {
            if (!mayWrite(beside, new String(bytes, StandardCharsets.ISO_8859_1))) return bytes;
            byte[] rewritten = Mailbox.rewrite(LIBRARY_LATE, Loader.chain(beside.getClassLoader()), bytes);
            if (rewritten == null) return bytes;
            Agent.makeReachable(beside);
            return rewritten;
        } catch (ReflectiveOperationException refused) {
            return bytes;
        } finally {
            Events.mute(-1);
        }
    }

    /** The JDK makes many small classes for lambdas and handles, and few of them are worth sending. */
    private static boolean mayWrite(Class<?> host, String file) {
        if (host.getName().startsWith("java.lang.invoke.")) return file.contains("/Unsafe");
        if (!file.contains("$$Lambda")) return true;
        return file.contains("[") || file.contains("/Unsafe") || file.contains("arraycopy") || file.contains("reflect/Array");
    }

    /** JDK 8 has made the code of a field's handle. It would interpret that at first, with no class to put barriers in. */
    public static void fieldHandleMade(Object form) throws ReflectiveOperationException {
        if (Memory.RELEASE > 8) return;
        Method compile = form.getClass().getDeclaredMethod("compileToBytecode");
        compile.setAccessible(true);
        compile.invoke(form);
    }
}
