import java.util.concurrent.*;

/** Two tasks take two locks in opposite orders. */
public class Transfers {
    static final Object LEFT = new Object();
    static final Object RIGHT = new Object();
    static final Phaser BOTH = new Phaser(2);

    static void move(Object from, Object to) {
        synchronized (from) {
            BOTH.arriveAndAwaitAdvance();
            synchronized (to) {
                System.out.println("moved");
            }
        }
    }

    static void submit(ExecutorService pool, int[] order, Runnable task) {
        pool.execute(task);
    }

    public static void main(String[] args) throws Exception {
        int[] order = {1};
        submit(Executors.newSingleThreadExecutor(task -> new Thread(task, "one")), order, () -> move(LEFT, RIGHT));
        order[0] = 2;
        submit(Executors.newSingleThreadExecutor(task -> new Thread(task, "two")), order, () -> move(RIGHT, LEFT));
        order[0] = 3;
        while (java.lang.management.ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(50);
        System.exit(0);
    }
}
