import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;

/** Each task calls {@code ran} with the line on which it was handed over, as the JVM's own stack trace has that. */
public class Submissions {
    static final Semaphore DONE = new Semaphore(0);

    static class Half extends RecursiveAction {
        int line;
        int size;

        @Override
        protected void compute() {
            ran(line);
            if (size == 0) return;
            Half next = new Half();
            next.size = size - 1;
            next.line = line(); next.fork();
        }
    }

    static class Tick extends TimerTask {
        final int line;

        Tick(int line) {
            this.line = line;
        }

        @Override
        public void run() {
            ran(line);
            cancel();
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        ScheduledExecutorService clock = Executors.newScheduledThreadPool(1);
        ForkJoinPool forks = new ForkJoinPool(2);
        Timer timer = new Timer();
        Queue<Integer> lines = new ConcurrentLinkedQueue<>();
        Runnable shared = () -> ran(lines.remove());

        new Thread(task(line())).start();
        pool.execute(task(line()));
        pool.submit(task(line()));
        lines.add(line()); pool.execute(shared);
        lines.add(line()); pool.execute(shared);
        pool.invokeAll(Arrays.asList(Executors.callable(task(line()))));
        new ExecutorCompletionService<String>(pool).submit(task(line()), "");
        clock.schedule(task(line()), 1, TimeUnit.MILLISECONDS);
        timer.schedule(new Tick(line()), 1);
        forks.execute(task(line()));
        forks.submit(task(line()));
        Half whole = new Half();
        whole.size = 3;
        whole.line = line(); forks.execute(whole);
        DONE.acquire(15);

        CompletableFuture<Void> first = new CompletableFuture<>();
        first.thenRun(task(line()));
        first.thenRunAsync(task(line()));
        first.runAfterBothAsync(first, task(line()), pool);
        CompletableFuture.runAsync(task(line()));
        CompletableFuture.runAsync(task(line()), pool);
        pool.execute(() -> first.complete(null));
        DONE.acquire(5);

        Thread main = Thread.currentThread();
        CountDownLatch helped = new CountDownLatch(1);
        int line = line(); IntStream.range(0, 64).parallel().forEach(n -> help(main, helped, line));
        DONE.drainPermits();

        if (args.length > 0) {
            ExecutorService virtual = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            virtual.submit(task(line()));
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task(line()));
            DONE.acquire(2);
        }
        clock.scheduleAtFixedRate(task(line()), 0, 1, TimeUnit.MILLISECONDS);
        DONE.acquire(3);
        System.exit(0);
    }

    /** The main thread waits until another has had a part of the stream. */
    static void help(Thread main, CountDownLatch helped, int line) {
        if (Thread.currentThread() != main) {
            ran(line);
            helped.countDown();
        }
        try {
            helped.await();
        } catch (InterruptedException never) {
            throw new IllegalStateException(never);
        }
    }

    static Runnable task(int line) {
        return () -> ran(line);
    }

    static int line() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }

    static void ran(int line) {
        DONE.release();
    }
}
