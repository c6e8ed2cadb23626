import java.util.*;
import java.util.concurrent.*;

/** Collections whose keys change, whose entries are collected, or that threads change at once. */
public class Tangled {
    static final class Tag {
        int id;
        Tag(int id) { this.id = id; }
        @Override public int hashCode() { return id; }
        @Override public boolean equals(Object other) { return other instanceof Tag && ((Tag) other).id == id; }
        @Override public String toString() { return "Tag{id: " + id + "}"; }
    }

    public static void main(String[] args) throws Exception {
        mutatedKeys(new HashSet<>());
        mutatedKeys(new LinkedHashSet<>());
        mutatedKeys(ConcurrentHashMap.newKeySet());
        mutatedKeys(new TreeSet<>((one, other) -> one.id - other.id));
        collectedKeys();
        TreeSet<Integer> many = new TreeSet<>((one, other) -> other - one);
        for (int i = 0; i < 300; i++) many.add(i * 7 % 300);
        Expect.shown(many);
        shared(new ConcurrentLinkedQueue<>());
        shared(new ConcurrentLinkedDeque<>());
        shared(new LinkedBlockingQueue<>());
        shared(new LinkedBlockingDeque<>());
        shared(new LinkedTransferQueue<>());
        shared(new ArrayBlockingQueue<>(5000));
        shared(new PriorityBlockingQueue<>());
        shared(new ConcurrentSkipListSet<>());
        shared(ConcurrentHashMap.newKeySet());
        shared(Collections.synchronizedSet(new HashSet<>()));
        races();
    }

    static void mutatedKeys(Set<Tag> tags) {
        Random random = new Random(3);
        Tag[] all = {new Tag(1), new Tag(2), new Tag(3), new Tag(4)};
        for (int round = 0; round < 120; round++) {
            Tag tag = all[random.nextInt(all.length)];
            int choice = random.nextInt(4);
            if (choice == 0) tag.id = random.nextInt(40);
            else if (choice == 1) tags.remove(tag);
            else tags.add(tag);
            Expect.shown(tags);
        }
    }

    static void collectedKeys() {
        Map<Object, Integer> weak = new WeakHashMap<>();
        weak.put("kept", 1);
        Object key = new Tag(5);
        weak.put(key, 2);
        Expect.shown(weak);
        key = null;
        System.gc();
        Expect.shown(weak, "{\"kept\": 1}");
    }

    static void shared(Collection<Integer> all) throws InterruptedException {
        inTwoThreads(() -> {
            Random random = new Random(Thread.currentThread().getId());
            for (int i = 0; i < 1500; i++) {
                int choice = random.nextInt(5);
                if (choice == 0 && all instanceof Queue) ((Queue<Integer>) all).poll();
                else if (choice <= 2) all.remove(random.nextInt(60));
                else all.add(random.nextInt(60));
            }
        });
        Expect.shown(all);
    }

    static void races() throws InterruptedException {
        List<Integer> list = new ArrayList<>(50_000);
        Map<Integer, Integer> map = new HashMap<>(1 << 16);
        inTwoThreads(() -> {
            for (int i = 0; i < 20_000; i++) {
                list.add(i);
                map.put(i, i);
            }
        });
        int listSize = list.size();
        int listHash = list.hashCode();
        int mapSize = map.size();
        int entryCount = count(map.keySet());
        return;
    }

    static int count(Iterable<?> all) {
        int[] count = {0};
        all.forEach(each -> count[0]++);
        return count[0];
    }

    static void inTwoThreads(Runnable job) throws InterruptedException {
        Thread other = new Thread(job);
        other.start();
        job.run();
        other.join();
    }
}
