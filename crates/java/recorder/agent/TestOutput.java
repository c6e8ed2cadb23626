package java.wavestep;

import static java.wavestep.Reflection.get;

import java.nio.charset.StandardCharsets;

/** The hooks for a build tool that takes over a test JVM's standard streams, to pass their text on in its own format. */
public final class TestOutput {
    private TestOutput() {}

    /** Surefire writes that format to the real standard output. */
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
        String ending = Boolean.TRUE.equals(get(entry, "isNewLine")) ? "\n" : "";
        record(Boolean.FALSE.equals(get(entry, "isStdOut")), text + ending);
    }

    /** Gradle passes on a line at a time. */
    public static void forwarded(Object text, Object destination) {
        record(String.valueOf(destination).equals("StdErr"), String.valueOf(text));
    }

    private static void record(boolean isError, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Events.output(isError, bytes, 0, bytes.length);
    }
}
