import java.lang.ref.*;
import java.nio.charset.*;
import java.util.*;

public class Pools {
    static final ThreadLocal<SoftReference<StringBuilder>> POOL =
            ThreadLocal.withInitial(() -> new SoftReference<>(new StringBuilder()));
    static final ThreadLocal<String> USER = new ThreadLocal<>();
    static final ThreadLocal<Integer> COUNT = new ThreadLocal<Integer>() {
        @Override protected Integer initialValue() { return 1; }
    };

    static class Tag {
        String name = "b";

        @Override public String toString() {
            StringBuilder pooled = POOL.get().get();
            StringBuilder text = pooled == null ? new StringBuilder() : pooled;
            String made = text.append('<').append(name).append(' ').append(USER.get()).append('>').toString();
            text.setLength(0);
            return made;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Tag tag = new Tag();
        Charset charset = StandardCharsets.UTF_8;
        CharsetEncoder encoder = charset.newEncoder();
        WeakReference<Tag> weak = new WeakReference<>(tag);
        Optional.of("ann").ifPresent(USER::set);
        System.out.println(tag);
        Thread other = new Thread(() -> {
            USER.set("bob");
            System.out.println(tag);
        });
        other.start();
        other.join();
        USER.remove();
        System.out.println(tag);
    }
}
