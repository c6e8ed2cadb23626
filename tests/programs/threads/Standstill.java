import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Brings a thread to a standstill in each way, asks the JVM that it has stopped, and then calls {@code look}. */
public class Standstill {
    interface Body {
        void run() throws Exception;
    }

    static class Door {
        synchronized void open() {}

        static synchronized void shut(Body body) throws Exception {
            body.run();
        }
    }

    static class Napper extends Thread {
        @Override
        public void run() {
            try {
                sleep(1_000_000);
            } catch (InterruptedException woken) {
                // It ends.
            }
        }
    }

    static final Door DOOR = new Door();
    static final Door BELL = new Door();
    static final Door CHIME = new Door();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final ReentrantLock OTHER = new ReentrantLock();
    static final Condition READY = OTHER.newCondition();
    static final ReadWriteLock BOOK = new ReentrantReadWriteLock();
    static final ReadWriteLock LEDGER = new ReentrantReadWriteLock();
    static final CountDownLatch LATCH = new CountDownLatch(1);
    static final Semaphore PERMITS = new Semaphore(0);
    static final CyclicBarrier BARRIER = new CyclicBarrier(2);
    static final Phaser PHASER = new Phaser(2);
    static final Exchanger<String> EXCHANGER = new Exchanger<>();
    static final BlockingQueue<String> QUEUE = new ArrayBlockingQueue<>(1);
    static final BlockingQueue<String> HANDOVER = new SynchronousQueue<>();
    static final CompletableFuture<String> PROMISE = new CompletableFuture<>();
    static final FutureTask<String> RESULT = new FutureTask<>(() -> "");
    static final ForkJoinTask<?> PART = ForkJoinTask.adapt(() -> {});
    static final ThreadPoolExecutor POOL = (ThreadPoolExecutor) Executors.newFixedThreadPool(1, task -> new Thread(task, "idle"));
    static final Vector<String> VECTOR = new Vector<>();
    static volatile long turns;

    public static void main(String[] args) throws Exception {
        synchronized (DOOR) {
            LOCK.lock();
            BOOK.readLock().lock();
            LEDGER.writeLock().lock();
            stop("block", () -> { synchronized (DOOR) { turns++; } });
            stop("method", () -> DOOR.open());
            stop("outer", () -> Door.shut(LATCH::await));
            stop("static", () -> Door.shut(null));
            stop("wait", () -> { synchronized (BELL) { synchronized (BELL) { BELL.wait(); } } });
            stop("sleep", () -> Thread.sleep(1_000_000));
            stop("unit", () -> TimeUnit.DAYS.sleep(1));
            Thread napper = new Napper();
            napper.setName("napper");
            napper.start();
            awaitStandstill(napper);
            stop("join", napper::join);
            stop("lock", LOCK::lock);
            stop("timed", () -> LOCK.tryLock(1, TimeUnit.DAYS));
            stop("refused", () -> { if (!LOCK.tryLock()) LockSupport.park(BELL); });
            stop("condition", () -> { OTHER.lock(); READY.await(); });
            stop("writer", () -> BOOK.writeLock().lock());
            stop("queued reader", () -> BOOK.readLock().lock());
            stop("reader", () -> LEDGER.readLock().lock());
            stop("semaphore", PERMITS::acquire);
            stop("barrier", BARRIER::await);
            stop("phaser", PHASER::arriveAndAwaitAdvance);
            stop("exchanger", () -> EXCHANGER.exchange(""));
            stop("take", QUEUE::take);
            stop("put", () -> HANDOVER.put(""));
            stop("promise", PROMISE::join);
            stop("future", RESULT::get);
            stop("part", PART::join);
            stop("thrown", () -> { try { Door.class.cast(leave()); } catch (IllegalStateException left) { LATCH.await(); } });
            stop("interrupted", () -> {
                synchronized (CHIME) {
                    try {
                        Thread.currentThread().interrupt();
                        CHIME.wait();
                    } catch (InterruptedException expected) {
                        LATCH.await();
                    }
                }
            });
            awaitStandstill(POOL.submit(() -> Thread.currentThread()).get());
            Thread spinner = new Thread(() -> { while (true) turns++; }, "spinner");
            spinner.start();
            while (turns == 0) Thread.sleep(1);
            look();
            Runtime.getRuntime().halt(0);
        }
    }

    static void look() {}

    static synchronized Object leave() {
        synchronized (VECTOR) {
            throw new IllegalStateException();
        }
    }

    static void stop(String name, Body body) throws InterruptedException {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception failure) {
                failure.printStackTrace();
            }
        }, name);
        thread.start();
        awaitStandstill(thread);
    }

    /** The agent's own locks, and those of class loaders, are plain objects. */
    static void awaitStandstill(Thread thread) throws InterruptedException {
        while (true) {
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), 1);
            String lock = info.getLockInfo() == null ? "" : info.getLockInfo().getClassName();
            boolean isItsOwn = !lock.equals("java.lang.Object") && !lock.startsWith("java.wavestep") && !lock.equals("[I");
            if (info.getThreadState() != Thread.State.RUNNABLE && isItsOwn) return;
            Thread.sleep(1);
        }
    }
}
