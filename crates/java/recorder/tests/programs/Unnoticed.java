import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** Prints all that it can see of itself. Recorded, it must print the same. */
public class Unnoticed {
    @SuppressWarnings("serial")
    static class Spy extends ArrayList<Object> implements Serializable {
        static int calls;
        Spy next;
        long wide;
        int[][] grid = new int[1][];

        @Override public String toString() { calls++; return ""; }
        @Override public boolean equals(Object other) { calls++; return this == other; }
        @Override public int hashCode() { calls++; return 1; }
        @Override public int size() { calls++; return 0; }
        @Override public Iterator<Object> iterator() { calls++; return null; }
    }

    static class Lazy {
        static int value = announce();

        static int announce() {
            System.out.println("initialised");
            return 1;
        }
    }

    public static class Guest implements Runnable {
        static int visits;

        @Override
        public void run() {
            visits++;
            System.out.println("visits " + visits);
        }
    }

    /** Fills the ring, and so has to wait inside the agent. */
    static class Waiter extends Thread {
        @Override public void interrupt() { System.out.println("interrupted"); }

        @Override
        public void run() {
            super.interrupt();
            LockSupport.unpark(this);
            long sum = 0;
            for (int i = 0; i < 300_000; i++) sum += i;
            System.out.println(sum + " " + Thread.interrupted());
            LockSupport.park();
        }
    }

    public static void main(String[] args) throws Exception {
        Spy spy = new Spy();
        Map<Object, Object> map = new HashMap<>();
        map.put(spy, spy);
        spy.add(map);
        Object type = Lazy.class;
        System.out.println("calls " + Spy.calls + " " + (type != null));
        Lazy.value = 2;
        System.out.println(Spy.class.getDeclaredFields().length + " " + Spy.class.getDeclaredMethods().length + " "
                + Arrays.toString(Spy.class.getInterfaces()) + " " + ObjectStreamClass.lookup(Spy.class).getSerialVersionUID());
        fail(() -> spy.next.next = spy);
        fail(() -> spy.next.wide = 1);
        fail(() -> spy.grid[0][0] = 1);
        fail(() -> spy.grid[3] = null);
        fail(() -> spy.next.toArray(args));
        fail(() -> spy.add(5, null));
        fail(() -> Arrays.fill(spy.grid[0], 1));
        overflow();
        System.out.println(height(9000));
        collected();
        loaders();
        Thread waiter = new Waiter();
        waiter.start();
        waiter.join();
        throw new IllegalStateException("the end");
    }

    static void fail(Runnable failing) {
        try {
            failing.run();
        } catch (RuntimeException expected) {
            expected.printStackTrace(System.out);
        }
    }

    static int height(int n) {
        return n == 0 ? 0 : 1 + height(n - 1);
    }

    static int dive(int[] depth) {
        synchronized (depth) {
            depth[0]++;
            return dive(depth) + 1;
        }
    }

    static void overflow() {
        int[] depth = {0};
        try {
            dive(depth);
        } catch (StackOverflowError overflow) {
            System.out.println(overflow.getStackTrace()[20]);
            for (StackTraceElement frame : overflow.getStackTrace()) {
                if (!frame.getMethodName().equals("dive")) System.out.println(frame);
            }
        }
        int reached = depth[0];
        depth = null;
    }

    static void collected() {
        Object held = new Spy();
        List<Object> holder = new ArrayList<>(Collections.singleton(held));
        WeakReference<Object> weak = new WeakReference<>(held);
        held = null;
        holder = null;
        System.gc();
        System.out.println("collected " + (weak.get() == null));
    }

    /** Two classes of one name, in loaders that pass on nothing but the JDK's own packages. */
    static void loaders() throws Exception {
        URL[] own = {Unnoticed.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 2; i++) {
            ClassLoader strict = new URLClassLoader(own, null) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    return name.startsWith("java.") ? super.loadClass(name, resolve) : findClass(name);
                }
            };
            ((Runnable) strict.loadClass("Unnoticed$Guest").getConstructor().newInstance()).run();
        }
    }
}
