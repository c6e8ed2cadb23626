import java.util.concurrent.*;

/** Threads pass a count around by every kind of synchronisation. Each reads it into {@code seen} and adds one. */
public class Handover {
    static int count;
    static volatile int turn;

    static void bump() {
        int seen = count;
        count = seen + 1;
    }

    static void work(int me, Semaphore permit, int rounds) {
        for (int i = 0; i < rounds; i++) {
            permit.acquireUninterruptibly();
            bump();
            permit.release();
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = args.length == 0 ? Executors.newFixedThreadPool(4)
                : (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Semaphore permit = new Semaphore(1);
        int tasks = args.length == 0 ? 4 : 400;
        for (int task = 0; task < tasks; task++) {
            int me = task;
            pool.execute(() -> work(me, permit, 12_000 / tasks));
        }
        pool.shutdown();
        pool.awaitTermination(5, TimeUnit.MINUTES);
        Thread other = new Thread(() -> alternate(1), "other");
        other.start();
        alternate(0);
        other.join();
        System.out.println(count);
    }

    static void alternate(int me) {
        for (int i = 0; i < 25; i++) {
            while (turn != me) java.util.concurrent.locks.LockSupport.parkNanos(10_000);
            bump();
            turn = 1 - me;
        }
    }
}
