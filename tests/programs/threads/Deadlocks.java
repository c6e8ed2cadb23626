import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Sets up a deadlock of each kind, and never ends. Each pair of threads is named for its kind. */
public class Deadlocks {
    interface Body {
        void run() throws Exception;
    }

    static class Account {
        synchronized void pay(Account other, CyclicBarrier both) throws Exception {
            both.await();
            other.receive();
        }

        synchronized void receive() {}
    }

    static final Object LEFT = new Object();
    static final Object RIGHT = new Object();
    static final Object PLAIN = new Object();
    static final Lock LOCK = new ReentrantLock();
    static final ReadWriteLock BOOK = new ReentrantReadWriteLock();
    static final Account ALICE = new Account();
    static final Account BOB = new Account();
    static final List<Integer> ODD = new Vector<>(Arrays.asList(1));
    static final List<Integer> EVEN = new Vector<>(Arrays.asList(2));
    static final Object HELD = new Object();

    public static void main(String[] args) throws Exception {
        CyclicBarrier blocks = new CyclicBarrier(2);
        start("block 1", () -> { synchronized (LEFT) { blocks.await(); synchronized (RIGHT) { System.out.println(); } } });
        start("block 2", () -> { synchronized (RIGHT) { blocks.await(); synchronized (LEFT) { System.out.println(); } } });
        CyclicBarrier methods = new CyclicBarrier(2);
        start("method 1", () -> ALICE.pay(BOB, methods));
        start("method 2", () -> BOB.pay(ALICE, methods));
        CyclicBarrier mixed = new CyclicBarrier(2);
        start("mixed 1", () -> { synchronized (PLAIN) { mixed.await(); LOCK.lock(); } });
        start("mixed 2", () -> { LOCK.lock(); mixed.await(); synchronized (PLAIN) { System.out.println(); } });
        start("upgrade", () -> { BOOK.readLock().lock(); BOOK.writeLock().lock(); });
        Phaser library = new Phaser(2);
        start("library 1", () -> ODD.forEach(n -> { library.arriveAndAwaitAdvance(); EVEN.size(); }));
        start("library 2", () -> EVEN.forEach(n -> { library.arriveAndAwaitAdvance(); ODD.size(); }));
        start("onlooker", () -> {
            while (true) {
                Thread.sleep(100);
                look();
            }
        });
        synchronized (HELD) {
            start("joined", () -> { synchronized (HELD) { System.out.println(); } }).join();
        }
    }

    static void look() {}

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception failure) {
                failure.printStackTrace();
            }
        }, name);
        thread.start();
        return thread;
    }
}
