import java.nio.file.*;

/** Two threads count in files of their own, for ever. A hook says when the JVM shuts down. */
public class Ticker {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> hook(args.length > 0)));
        new Thread(() -> count("other.txt"), "other").start();
        for (int tick = 0; ; tick++) {
            write("tick.txt", "" + tick);
        }
    }

    static void count(String file) {
        for (int count = 0; ; count++) write(file, "" + count);
    }

    static void hook(boolean hangs) {
        write("hook.txt", "ran");
        System.out.println("hook ran");
        while (hangs) write("hook.txt", "hangs");
    }

    static void write(String file, String text) {
        try {
            Path partial = Files.write(Paths.get(file + ".new"), text.getBytes());
            Files.move(partial, Paths.get(file), StandardCopyOption.ATOMIC_MOVE);
            Thread.sleep(5);
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }
}
