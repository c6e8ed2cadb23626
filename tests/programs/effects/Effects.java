import java.io.*;
import java.nio.file.*;
import java.util.*;

/** Appends each round's number to log.txt, by whichever way into the JDK its argument names. */
public class Effects {
    interface Sink { void put(int round) throws IOException; }

    static class Log extends FileOutputStream {
        Log() throws IOException { super("log.txt", true); }
    }

    static int digit(int round) {
        int digit = '0' + round; // STOP
        return digit;
    }

    public static void main(String[] args) throws Exception {
        Log log = new Log();
        PrintStream print = new PrintStream(log, true);
        Sink reference = log::write;
        List<Integer> rounds = Arrays.asList(0, 1, 2, 3, 4, 5);
        if (args[0].equals("stream")) {
            rounds.stream().mapToInt(Effects::digit).forEach(print::write);
            return;
        }
        for (int round : rounds) {
            int digit = digit(round);
            switch (args[0]) {
                case "direct": Files.write(Paths.get("log.txt"), new byte[] {(byte) digit}, StandardOpenOption.APPEND); break;
                case "inherited": log.write(digit); break;
                case "reference": reference.put(digit); break;
                case "callback": Collections.singletonList(digit).forEach(print::write); break;
                case "reflection": FileOutputStream.class.getMethod("write", int.class).invoke(log, digit); break;
                case "excluded": Excluded.write(log, digit); break;
                default: throw new IllegalArgumentException(args[0]);
            }
        }
    }
}

class Excluded {
    static void write(OutputStream log, int digit) throws IOException { log.write(digit); }
}
