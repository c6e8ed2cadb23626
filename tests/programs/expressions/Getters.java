import java.util.Random;

/** Keeps what each getter gives in a variable of the getter's name. */
public class Getters {
    static class Box {
        int price, count;
        short code;
        double weight;
        boolean isLocked;
        Box next;

        long total() { return (long) price * count; }
        long wrapped() { return price * count; }
        double half() { return price / 2 + count / 2.0; }
        int each() { return price / count; }
        boolean empty() { return count == 0; }
        boolean low() { return !(weight >= 0.5); }
        boolean open() { return !isLocked && (total() > 0L || count < 1); }
        boolean linked() { return next != null; }
        long taxed() { return empty() ? -1 : total() + rate() % 7; }
        short small() { return code; }
        int rate() { return 20; }
    }

    static class Crate extends Box {
        @Override
        int rate() { return price >> 3; }
    }

    public static void main(String[] arguments) {
        Random random = new Random(7);
        for (int round = 0; round < 60; round++) {
            Box box = random.nextBoolean() ? new Box() : new Crate();
            box.price = random.nextInt();
            box.count = random.nextInt(5) - 1;
            box.code = (short) random.nextInt();
            box.weight = round % 5 == 0 ? Double.NaN : random.nextDouble();
            box.isLocked = random.nextBoolean();
            box.next = random.nextBoolean() ? box : null;
            long total = box.total(), wrapped = box.wrapped(), taxed = box.taxed();
            double half = box.half();
            short small = box.small();
            boolean empty = box.empty(), low = box.low(), open = box.open(), linked = box.linked();
            boolean isRead = true;
            isRead = false;
        }
    }
}
